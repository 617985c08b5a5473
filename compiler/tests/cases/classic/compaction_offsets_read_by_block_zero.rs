// expect: data-race
// Block 0 uses offsets that the last block has yet to compute.
use warpproof::prelude::*;

#[gpu_kernel(block = 64)]
fn offsets(input: &[u32], kept: &mut [usize], offset: &mut [usize], place: &mut [usize]) {
    let t = thread_idx().x;
    let b = block_idx().x;
    let count = sync_threads_count(input[global_idx().x] != 0);
    if t == 0 {
        kept[b] = count;
    }
    if last_block() {
        if t == 0 {
            let mut before = 0;
            for k in 0..grid_dim().x {
                offset[k] = before;
                before += kept[k];
            }
        }
        sync_threads();
    }
    if b == 0 {
        for k in block_stride(grid_dim().x) {
            place[k] = offset[k] + kept[k];
        }
    }
}
