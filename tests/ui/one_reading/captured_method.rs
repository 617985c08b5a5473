//! Traits that rustc would prefer to the methods of std.

use warpproof::prelude::*;

trait Capture {
    fn len(&self) -> usize {
        0
    }
}
impl Capture for [f32; 4] {}

trait Root {
    fn sqrt(&self) -> f32 {
        0.0
    }
}
impl Root for f32 {}

#[gpu_device]
fn length(values: [f32; 4]) -> usize {
    values.len()
}

#[gpu_device]
fn root(x: &f32) -> f32 {
    x.sqrt()
}

fn main() {}
