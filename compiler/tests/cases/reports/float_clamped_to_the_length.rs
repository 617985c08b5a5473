// expect: out-of-bounds
// The last index is the array's length.
use warpproof::prelude::*;
#[gpu_kernel(block = 64)]
fn f_oob_float(a: &[f32], o: &[Atomic<u32>]) {
    #[shared] let mut s: [Atomic<u32>; 64];
    s[thread_idx().x].store(0, Relaxed); sync_threads();
    for i in grid_stride(a.len()) { s[(a[i].clamp(0.0, 1.0) * 64.0) as usize].fetch_add(1, Relaxed); }
    sync_threads();
    o[thread_idx().x].fetch_add(s[thread_idx().x].load(Relaxed), Relaxed);
}
