// expect: ok
// One out-of-place pass of a Stockham transform.
// mutant data-race: ((i - k) << 1) + k => (i - k) + k
use warpproof::prelude::*;

#[gpu_kernel(block = 128)]
fn pass(x: &[f32], y: &mut [f32], p: usize) {
    assert!(p.is_power_of_two());
    let (i, half) = (global_idx().x, x.len() / 2);
    if i < half {
        let k = i & (p - 1);
        let j = ((i - k) << 1) + k;
        y[j] = x[i] + x[i + half];
        y[j + p] = x[i] - x[i + half];
    }
}
