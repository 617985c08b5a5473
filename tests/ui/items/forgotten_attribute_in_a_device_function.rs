//! A device function names a plain one.

use warpproof::prelude::*;

fn square(x: f32) -> f32 {
    x * x
}

#[gpu_device]
fn cube(x: f32) -> f32 {
    square(x) * x
}

#[gpu_kernel(block = 32)]
fn apply(data: &mut [f32]) {
    data[global_idx().x] = cube(2.0);
}

fn main() {}
