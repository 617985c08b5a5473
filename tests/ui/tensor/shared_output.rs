//! Two blocks store one tile, and a block reads a tile that its neighbour stores.

use warpproof::prelude::*;
use warpproof::tensor::Accumulator;

#[gpu_kernel(block = 128)]
fn twice(mut c: ViewMut<f32, 2>) {
    Accumulator::<64, 64>::zero().store(&mut c, [block_idx().x / 2, 0], |sum, _| sum);
}

#[gpu_kernel(block = 128)]
fn peeks(mut c: ViewMut<f32, 2>) {
    let corner = c[[0, 0]];
    Accumulator::<64, 64>::zero().store(&mut c, [block_idx().x, 0], |sum, _| sum + corner);
}

fn main() {}
