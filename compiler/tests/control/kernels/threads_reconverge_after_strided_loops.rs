// expect: ok
// Trip counts and branches differ by thread, but each barrier stands after the construct has ended.
use warpproof::prelude::*;

#[gpu_kernel(block = 64)]
fn gather(input: &[f32], weights: &[f32], out: &mut [f32]) {
    let mut sum = 0.0;
    for i in grid_stride(input.len()) {
        if input[i] > 6.0 {
            break;
        }
        sum += input[i];
    }
    sync_threads();
    for k in block_stride(weights.len()) {
        sum += weights[k];
    }
    sync_threads();
    if sum > 4.0 {
        sum = 4.0;
    } else {
        sum *= 2.0;
    }
    sync_threads();
    out[global_idx().x] = sum;
}
