// expect: ok
// last_block gives one answer to the whole block, so the block that stays is complete.
use warpproof::prelude::*;

#[gpu_kernel(block = 64)]
fn finish(input: &[u32], out: &mut [usize]) {
    let i = global_idx().x;
    out[i] = 0;
    if !last_block() {
        return;
    }
    let nonzero = sync_threads_count(input[i] != 0);
    out[i] = shuffle_xor(nonzero, 1);
}
