// expect: ok
// A filter of any length, with the window and the taps in shared memory.
// mutant unwritten-shared: block_stride(256 + taps.len() - 1) => block_stride(256)
// mutant out-of-bounds: taps.len() <= 64 => taps.len() <= 66
use warpproof::prelude::*;

#[gpu_kernel(block = 256)]
fn fir(signal: &[f32], taps: &[f32], out: &mut [f32]) {
    assert!(taps.len() >= 1 && taps.len() <= 64);
    #[shared] let mut window: [f32; 256 + 63];
    let (t, base) = (thread_idx().x, block_idx().x * 256);
    for i in block_stride(256 + taps.len() - 1) {
        window[i] = if base + i < signal.len() { signal[base + i] } else { 0.0 };
    }
    sync_threads();
    let mut sum = 0.0;
    for (k, tap) in taps.iter().enumerate() {
        sum += tap * window[t + k];
    }
    if base + t < out.len() {
        out[base + t] = sum;
    }
}
