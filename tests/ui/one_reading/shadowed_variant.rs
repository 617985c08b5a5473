//! A `Some` that is a function.

use warpproof::prelude::*;

#[allow(non_snake_case)]
fn Some(_: u32) -> Option<u32> {
    None
}

#[gpu_device]
fn one() -> Option<u32> {
    Some(1)
}

fn main() {}
