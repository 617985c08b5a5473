//! What the hardware cannot do.

use warpproof::prelude::*;
use warpproof::tensor::{Accumulator, Ring, Tile};

#[gpu_kernel(block = 128)]
fn small_block() {
    Accumulator::<128, 64>::zero();
}

#[gpu_kernel(block = 128)]
fn thin_tile(a: View<f16, 2>) {
    Ring::<(Tile<f16, 64, 16>, Tile<f16, 16, 64>), 2>::run(4, |k| (a.tile([0, k]), a.tile([k, 0])), |_, _, _| {});
}

#[gpu_kernel(block = 128)]
fn single_precision(a: View<f32, 2>) {
    Ring::<(Tile<f32, 64, 64>, Tile<f32, 64, 64>), 2>::run(4, |k| (a.tile([0, k]), a.tile([k, 0])), |_, _, _| {});
}

#[gpu_kernel(block = 128)]
fn replaced(first: bool) {
    let mut sums = Accumulator::<64, 64>::zero();
    if first {
        sums = Accumulator::zero();
    }
    sums.clear();
}

fn main() {}
