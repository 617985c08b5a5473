// expect: ok
// One pivot of Floyd-Warshall in place. The pivot's row and column are read by all and written by none.
// mutant data-race: i == k || j == k => i == k
use warpproof::prelude::*;

#[gpu_kernel(block = (16, 16))]
fn relax(dist: &mut [f32], n: usize, k: usize) {
    assert!(k < n && dist.len() >= n * n);
    let (i, j) = (global_idx().y, global_idx().x);
    if i >= n || j >= n || i == k || j == k {
        return;
    }
    let through = dist[i * n + k] + dist[k * n + j];
    dist[i * n + j] = through.min(dist[i * n + j]);
}
