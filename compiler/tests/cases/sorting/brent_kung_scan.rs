// expect: ok
// An inclusive scan of 512 elements.
// mutant out-of-bounds: if index + stride < 512 { => if index < 512 {
use warpproof::prelude::*;

#[gpu_kernel(block = 256)]
fn scan(data: &mut [f32]) {
    #[shared] let mut s: [f32; 512];
    let t = thread_idx().x;
    let i = 2 * block_idx().x * block_dim().x + t;
    s[t] = if i < data.len() { data[i] } else { 0.0 };
    s[t + 256] = if i + 256 < data.len() { data[i + 256] } else { 0.0 };
    let mut stride = 1;
    while stride <= 256 {
        sync_threads();
        let index = (t + 1) * 2 * stride - 1;
        if index < 512 {
            s[index] += s[index - stride];
        }
        stride *= 2;
    }
    stride = 128;
    while stride > 0 {
        sync_threads();
        let index = (t + 1) * stride * 2 - 1;
        if index + stride < 512 {
            s[index + stride] += s[index];
        }
        stride /= 2;
    }
    sync_threads();
    if i < data.len() {
        data[i] = s[t];
    }
    if i + 256 < data.len() {
        data[i + 256] = s[t + 256];
    }
}
