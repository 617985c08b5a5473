// expect: ok
// A warp to a vertex sums the ranks of its in-neighbours.
// mutant data-race: if lane_idx() == 0 { => if lane_idx() < 2 {
use warpproof::prelude::*;

#[gpu_kernel(block = 256)]
fn pull(starts: &[u32], sources: &[u32], share: &[f32], rank: &mut [f32], n: u32) {
    let vertex = (global_idx().x / 32) as u32;
    if vertex >= n {
        return;
    }
    let mut sum = 0.0;
    let mut e = starts[vertex as usize] + lane_idx() as u32;
    while e < starts[vertex as usize + 1] {
        sum += share[sources[e as usize] as usize];
        e += 32;
    }
    for d in [16, 8, 4, 2, 1] {
        sum += shuffle_xor(sum, d);
    }
    if lane_idx() == 0 {
        rank[vertex as usize] = 0.15 / n as f32 + 0.85 * sum;
    }
}
