// expect: divergent-barrier
// A ballot is the same across one warp, not across the block.
use warpproof::prelude::*;

#[gpu_kernel(block = 64)]
fn flag_warps(data: &mut [u32], limit: u32) {
    let i = global_idx().x;
    let over = ballot(data[i] > limit);
    if over != 0 {
        sync_threads();
    }
    data[i] = over;
}
