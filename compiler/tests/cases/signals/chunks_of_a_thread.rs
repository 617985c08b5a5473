// expect: ok
// A running average over a contiguous chunk for each thread.
// mutant data-race: (start + chunk).min(n) => (start + chunk + 1).min(n)
use warpproof::prelude::*;

#[gpu_kernel(block = 64)]
fn smooth(data: &mut [f32]) {
    let n = data.len();
    let chunk = n.div_ceil(grid_dim().x * block_dim().x);
    let start = global_idx().x * chunk;
    let mut level = 0.0;
    for i in start..(start + chunk).min(n) {
        level = 0.9 * level + 0.1 * data[i];
        data[i] = level;
    }
}
