// expect: divergent-barrier
// The vote is the same across one block, but other blocks may vote differently and skip the grid barrier.
use warpproof::prelude::*;

#[gpu_kernel(block = 64)]
fn clip(data: &mut [u32], limit: u32) {
    let i = global_idx().x;
    let v = data[i];
    if sync_threads_or(v > limit) {
        sync_grid();
    }
    data[i] = v.min(limit);
}
