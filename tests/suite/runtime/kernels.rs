//! Kernels that several of these tests launch.

use warpproof::prelude::*;

#[gpu_kernel(block = 128)]
pub fn add(amount: u32, x: &mut [u32]) {
    for i in grid_stride(x.len()) {
        x[i] += amount;
    }
}

/// Fails a check where an index is past the end of `x`.
#[gpu_kernel(block = 128)]
pub fn gather(x: &[u32], indices: &[u32], out: &mut [u32]) {
    assert!(indices.len() == out.len());
    let i = global_idx().x;
    if i < out.len() {
        out[i] = x[indices[i] as usize];
    }
}

pub const GATHER_LINE: u32 = line!() - 4;

/// Like `gather`, for one index a block, and the last block adds them up.
#[gpu_kernel(block = 64)]
pub fn gather_and_sum(x: &[u32], indices: &[u32], partial: &mut [u32], total: &mut [u32]) {
    assert!(indices.len() == grid_dim().x && partial.len() == grid_dim().x && total.len() == 1);
    if thread_idx().x == 0 {
        partial[block_idx().x] = x[indices[block_idx().x] as usize];
    }
    let last = last_block();
    if last && thread_idx().x == 0 {
        let mut sum = 0;
        for i in 0..partial.len() {
            sum += partial[i];
        }
        total[0] = sum;
    }
}

/// Like `gather`, for one index a block, and the blocks then reverse their results.
#[gpu_kernel(block = 64)]
pub fn gather_and_reverse(x: &[u32], indices: &[u32], scratch: &mut [u32], out: &mut [u32]) {
    assert!(indices.len() == grid_dim().x && scratch.len() == grid_dim().x && out.len() == grid_dim().x);
    let block = block_idx().x;
    if thread_idx().x == 0 {
        scratch[block] = x[indices[block] as usize];
    }
    sync_grid();
    if thread_idx().x == 0 {
        out[block] = scratch[grid_dim().x - 1 - block];
    }
}
