// expect: data-race
// A thread stores its transposed element before the mirror thread has loaded the old one.
use warpproof::prelude::*;

#[gpu_kernel(block = (16, 16))]
fn transpose_each(matrices: &mut [f32], n: usize) {
    assert!(n <= 16);
    let x = thread_idx().x;
    let y = thread_idx().y;
    let base = block_idx().x * n * n;
    if x < n && y < n {
        matrices[base + y * n + x] = matrices[base + x * n + y];
    }
}
