// expect: data-race
// A fence waits for nobody: block 0 reads sums that other blocks have yet to write.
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
    thread_fence();
    sync_threads();
    if block_idx().x == 0 && t == 0 {
        let mut all = 0;
        for b in 0..grid_dim().x {
            all += partial[b];
        }
        out[0] = all;
    }
}
