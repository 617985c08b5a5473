// expect: out-of-bounds
// `<=` lets thread 32 read the 65th of 64 cells.
use warpproof::prelude::*;

#[gpu_kernel(block = 128)]
fn fold(input: &[f32], out: &mut [f32]) {
    #[shared] let mut sums: [f32; 64];
    let t = thread_idx().x;
    if t < 64 {
        sums[t] = input[block_idx().x * 64 + t];
    }
    sync_threads();
    if t <= 32 {
        out[global_idx().x] = sums[t] + sums[t + 32];
    }
}
