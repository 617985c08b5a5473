//! Resident blocks wait for blocks that cannot start until they end.

use warpproof::prelude::*;

#[gpu_kernel(block = 64)]
fn meet(arrived: &[Atomic<u32>], out: &mut [u32]) {
    if thread_idx().x == 0 {
        arrived[0].fetch_add(1, Release);
        while arrived[0].load(Acquire) < grid_dim().x as u32 {}
    }
    sync_threads();
    out[global_idx().x] = 1;
}

fn main() {}
