// expect: ok
// The whole first warp runs the second reduction and its spare lanes add zero.
use warpproof::prelude::*;

#[gpu_device]
fn warp_sum(mut v: f32) -> f32 {
    let mut d = 16;
    while d > 0 {
        v += shuffle_down(v, d);
        d /= 2;
    }
    v
}

#[gpu_kernel(block = 256)]
fn block_sums(input: &[f32], out: &mut [f32]) {
    #[shared] let mut per_warp: [f32; 8];
    let t = thread_idx().x;
    let mut sum = 0.0;
    for i in grid_stride(input.len()) {
        sum += input[i];
    }
    sum = warp_sum(sum);
    if lane_idx() == 0 {
        per_warp[warp_idx()] = sum;
    }
    sync_threads();
    if t < 32 {
        sum = warp_sum(if t < 8 { per_warp[t] } else { 0.0 });
    }
    if t == 0 {
        out[block_idx().x] = sum;
    }
}
