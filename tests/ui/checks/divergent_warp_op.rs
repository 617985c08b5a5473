//! Every thread reaches the shuffle, but the block's second warp has only sixteen lanes.

use warpproof::prelude::*;

#[gpu_device]
fn pair_sum(v: f32) -> f32 {
    v + shuffle_xor(v, 1)
}

#[gpu_kernel(block = 48)]
fn pairs(data: &mut [f32]) {
    let i = global_idx().x;
    data[i] = pair_sum(data[i]);
}

#[gpu_kernel(block = 32)]
fn in_another_crate(data: &mut [f32]) {
    for i in grid_stride(data.len()) {
        data[i] = warpproof::collectives::warp_sum(data[i]);
    }
}

fn main() {}
