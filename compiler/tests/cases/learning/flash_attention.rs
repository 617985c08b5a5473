// expect: ok
// Tiled attention with running maxima, and one dynamic allocation cut into parts.
// mutant data-race: sync_threads(); // the keys are used up =>
use warpproof::prelude::*;

#[gpu_kernel(block = 32)]
fn attend(q: &[f32], k: &[f32], out: &mut [f32], maxima: &mut [f32], n: usize, d: usize) {
    assert!(n % 32 == 0 && d <= 128);
    #[shared(len = 2 * 32 * d + 32 * 32)] let mut sram: [f32];
    let t = thread_idx().x;
    let head = block_idx().x * grid_dim().y + block_idx().y;
    let (queries, rest) = sram.split_at_mut(32 * d);
    let (keys, scores) = rest.split_at_mut(32 * d);
    for j in 0..n / 32 {
        for x in 0..d {
            keys[t * d + x] = k[head * n * d + 32 * d * j + t * d + x];
        }
        sync_threads();
        for i in 0..n / 32 {
            for x in 0..d {
                queries[t * d + x] = q[head * n * d + 32 * d * i + t * d + x];
            }
            let mut largest = maxima[head * n + 32 * i + t];
            for y in 0..32 {
                let mut sum = 0.0;
                for x in 0..d {
                    sum += queries[t * d + x] * keys[y * d + x];
                }
                scores[32 * t + y] = sum;
                largest = largest.max(sum);
            }
            for x in 0..d {
                out[head * n * d + 32 * d * i + t * d + x] += (scores[32 * t + x % 32] - largest).exp();
            }
            maxima[head * n + 32 * i + t] = largest;
        }
        sync_threads(); // the keys are used up
    }
}
