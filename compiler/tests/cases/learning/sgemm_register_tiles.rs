// expect: ok
// A matrix product with 8 x 8 results to a thread, slices advanced as pointers would be.
// mutant data-race: thread_col * 8 + j] => thread_col * 4 + j]
use warpproof::prelude::*;

#[gpu_kernel(block = 256)]
fn sgemm(a: &[f32], b: &[f32], c: &mut [f32], n: usize, k: usize) {
    assert!(k % 8 == 0 && grid_dim().x * 128 == n);
    #[shared] let mut sa: [f32; 128 * 8];
    #[shared] let mut sb: [f32; 8 * 128];
    let t = thread_idx().x;
    let (thread_row, thread_col) = (t / 16, t % 16);
    let c = &mut c[block_idx().y * 128 * n + block_idx().x * 128..];
    let (mut at_a, mut at_b) = (block_idx().y * 128 * k, block_idx().x * 128);
    let mut sums = [0.0f32; 64];
    for _ in (0..k).step_by(8) {
        let quad = a.load::<4>(at_a + t / 2 * k + t % 2 * 4);
        for i in 0..4 {
            sa[(t % 2 * 4 + i) * 128 + t / 2] = quad[i];
        }
        sb.store(t / 32 * 128 + t % 32 * 4, b.load::<4>(at_b + t / 32 * n + t % 32 * 4));
        sync_threads();
        at_a += 8;
        at_b += 8 * n;
        for dot in 0..8 {
            for i in 0..8 {
                for j in 0..8 {
                    sums[i * 8 + j] += sa[dot * 128 + thread_row * 8 + i] * sb[dot * 128 + j + thread_col * 8];
                }
            }
        }
        sync_threads();
    }
    for i in 0..8 {
        for j in 0..8 {
            c[(thread_row * 8 + i) * n + thread_col * 8 + j] = sums[i * 8 + j];
        }
    }
}
