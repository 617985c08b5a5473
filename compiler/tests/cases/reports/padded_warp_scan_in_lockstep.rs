// expect: data-race | unwritten-shared
// Each warp scans through shared memory as if its lanes moved in lock-step.
use warpproof::prelude::*;

#[gpu_kernel(block = 128)]
fn warp_prefix_sums(values: &mut [f32]) {
    #[shared] let mut lines: [[f32; 48]; 4];
    let lane = lane_idx();
    let warp = warp_idx();
    if lane < 16 {
        lines[warp][lane] = 0.0;
    }
    sync_threads();
    let mut sum = values[global_idx().x];
    let mut d = 1;
    while d < 32 {
        lines[warp][16 + lane] = sum;
        sum += lines[warp][16 + lane - d];
        d *= 2;
    }
    values[global_idx().x] = sum;
}
