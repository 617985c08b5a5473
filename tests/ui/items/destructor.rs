//! No device would run it.

use warpproof::prelude::*;

#[gpu_device]
struct Guard<T>(T);

impl<T> Drop for Guard<T> {
    fn drop(&mut self) {}
}

fn main() {}
