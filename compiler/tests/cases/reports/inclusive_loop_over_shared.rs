// expect: out-of-bounds
// The last index is the array's length.
use warpproof::prelude::*;
#[gpu_kernel(block = 256)]
fn oob_shared(a: &mut [f32]) {
    #[shared] let mut s: [f32; 256];
    s[thread_idx().x] = a[global_idx().x]; sync_threads();
    let mut v = 0.0;
    for j in 0..=256 { v += s[j]; }
    a[global_idx().x] = v;
}
