// expect: ok
// Parallel cyclic reduction for a tridiagonal system of up to 128 unknowns.
// mutant data-race: sync_threads(); // all have read =>
use warpproof::prelude::*;

#[gpu_kernel(block = 128)]
fn solve(lower: &[f32], diagonal: &[f32], rhs: &mut [f32], n: usize) {
    assert!(n >= 1 && n <= 128);
    #[shared] let mut a: [f32; 128];
    #[shared] let mut b: [f32; 128];
    #[shared] let mut d: [f32; 128];
    let (t, base) = (thread_idx().x, block_idx().x * n);
    if t < n {
        (a[t], b[t], d[t]) = (lower[base + t], diagonal[base + t], rhs[base + t]);
    }
    sync_threads();
    let mut delta = 1;
    while delta < n {
        let mut new = (0.0, 0.0, 0.0);
        if t < n {
            let (left, right) = (t.saturating_sub(delta), (t + delta).min(n - 1));
            let k = a[t] / b[left];
            new = (-a[left] * k, b[t] - a[right] * k, d[t] - d[left] * k - d[right]);
        }
        sync_threads(); // all have read
        if t < n {
            (a[t], b[t], d[t]) = new;
        }
        sync_threads();
        delta *= 2;
    }
    if t < n {
        rhs[base + t] = d[t] / b[t];
    }
}
