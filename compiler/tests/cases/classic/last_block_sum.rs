// expect: ok
// The block that finishes last adds up the partial sums.
use warpproof::prelude::*;

#[gpu_kernel(block = 64)]
fn total(input: &[u32], partial: &mut [u32], out: &mut [u32]) {
    #[shared] let mut sum: Atomic<u32>;
    let t = thread_idx().x;
    if t == 0 {
        sum.store(0, Relaxed);
    }
    sync_threads();
    for i in grid_stride(input.len()) {
        sum.fetch_add(input[i], Relaxed);
    }
    sync_threads();
    if t == 0 {
        partial[block_idx().x] = sum.load(Relaxed);
    }
    if last_block() && t == 0 {
        let mut all = 0;
        for b in 0..grid_dim().x {
            all += partial[b];
        }
        out[0] = all;
    }
}
