//! The whole block must multiply together, and name the same tiles.

use warpproof::prelude::*;
use warpproof::tensor::{Accumulator, Ring, Tile};

#[gpu_kernel(block = 256)]
fn one_warpgroup(a: View<f16, 2>) {
    let mut sums = Accumulator::<128, 64>::zero();
    Ring::<(Tile<f16, 128, 64>, Tile<f16, 64, 64>), 2>::run(
        4,
        |k| (a.tile([0, k]), a.tile([k, 0])),
        |_, a, b| {
            if thread_idx().x < 128 {
                sums.add_product(a, b);
            }
        },
    );
}

#[gpu_kernel(block = 128)]
fn a_tile_for_each_warp(a: View<f16, 2>) {
    Ring::<(Tile<f16, 64, 64>, Tile<f16, 64, 64>), 2>::run(4, |k| (a.tile([warp_idx(), k]), a.tile([k, 0])), |_, _, _| {});
}

#[gpu_kernel(block = 128)]
fn a_store_for_each_warp(mut c: ViewMut<f32, 2>) {
    Accumulator::<64, 64>::zero().store(&mut c, [block_idx().x, warp_idx()], |sum, _| sum);
}

#[gpu_kernel(block = 128)]
fn a_vote_for_each_element(mut c: ViewMut<f32, 2>) {
    let sums = Accumulator::<64, 64>::zero();
    sums.store(&mut c, [block_idx().x, 0], |sum, _| sync_threads_count(sum > 0.0) as f32);
}

fn main() {}
