// expect: ok
// Threads past the last channel skip the loads and the store but stay for the barrier.
use warpproof::prelude::*;

#[gpu_kernel(block = (32, 4))]
fn channel_sums(grad: &[f32], sums: &mut [f32], rows: usize, channels: usize) {
    #[shared] let mut part: [[f32; 32]; 4];
    let x = thread_idx().x;
    let y = thread_idx().y;
    let channel = block_idx().x * 32 + x;
    let active = channel < channels;
    let mut sum = 0.0;
    let mut row = y;
    while active && row < rows {
        sum += grad[row * channels + channel];
        row += 4;
    }
    part[y][x] = sum;
    sync_threads();
    if active && y == 0 {
        sums[channel] = part[0][x] + part[1][x] + part[2][x] + part[3][x];
    }
}
