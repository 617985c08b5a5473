// expect: ok
// One tridiagonal system to a thread, stored interleaved.
// mutant data-race: if s >= systems { => if s > systems {
use warpproof::prelude::*;

#[gpu_kernel(block = 64)]
fn thomas(a: &[f32], c: &mut [f32], d: &mut [f32], n: usize, systems: usize) {
    assert!(n >= 2);
    let s = global_idx().x;
    if s >= systems {
        return;
    }
    let mut at = s;
    for _ in 1..n {
        at += systems;
        let m = 1.0 / (1.0 - a[at] * c[at - systems]);
        c[at] *= m;
        d[at] = (d[at] - a[at] * d[at - systems]) * m;
    }
    for i in (0..n - 1).rev() {
        d[i * systems + s] -= c[i * systems + s] * d[(i + 1) * systems + s];
    }
}
