// expect: ok
// The threads above the diagonal swap with the cells below it.
// mutant data-race: y < x => y != x && y < n
use warpproof::prelude::*;

#[gpu_kernel(block = (16, 16))]
fn transpose(m: &mut [f32], n: usize) {
    let (x, y) = (global_idx().x, global_idx().y);
    if x < n && y < x {
        (m[y * n + x], m[x * n + y]) = (m[x * n + y], m[y * n + x]);
    }
}
