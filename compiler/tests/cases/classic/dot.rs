// expect: ok
// A dot product with a halving tree.
use warpproof::prelude::*;

#[gpu_kernel(block = 256)]
fn dot(a: &[f32], b: &[f32], partial: &mut [f32]) {
    assert!(a.len() == b.len());
    #[shared] let mut cache: [f32; 256];
    let t = thread_idx().x;
    let mut sum = 0.0;
    for i in grid_stride(a.len()) {
        sum += a[i] * b[i];
    }
    cache[t] = sum;
    sync_threads();
    let mut half = block_dim().x / 2;
    while half > 0 {
        if t < half {
            cache[t] += cache[t + half];
        }
        sync_threads();
        half /= 2;
    }
    if t == 0 {
        partial[block_idx().x] = cache[0];
    }
}
