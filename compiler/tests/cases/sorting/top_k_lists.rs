// expect: ok
// Each thread keeps its k nearest in a list of its own, and counts how many it has.
// mutant data-race: if found < k { => if found <= k {
use warpproof::prelude::*;

#[gpu_kernel(block = 64)]
fn neighbours(points: &[f32], lists: &mut [u32], counts: &mut [u32], k: usize, radius: f32) {
    let i = global_idx().x;
    if i >= points.len() {
        return;
    }
    let mut found = 0;
    for j in 0..points.len() {
        if (points[j] - points[i]).abs() < radius {
            if found < k {
                lists[i * k + found] = j as u32;
                found += 1;
            }
        }
    }
    counts[i] = found as u32;
}
