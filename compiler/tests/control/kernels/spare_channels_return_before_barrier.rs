// expect: divergent-barrier
// Threads past the last channel return while the rest of their block waits at the barrier.
use warpproof::prelude::*;

#[gpu_kernel(block = (32, 4))]
fn channel_sums(grad: &[f32], sums: &mut [f32], rows: usize, channels: usize) {
    #[shared] let mut part: [[f32; 32]; 4];
    let x = thread_idx().x;
    let y = thread_idx().y;
    let channel = block_idx().x * 32 + x;
    if channel >= channels {
        return;
    }
    let mut sum = 0.0;
    let mut row = y;
    while row < rows {
        sum += grad[row * channels + channel];
        row += 4;
    }
    part[y][x] = sum;
    sync_threads();
    if y == 0 {
        sums[channel] = part[0][x] + part[1][x] + part[2][x] + part[3][x];
    }
}
