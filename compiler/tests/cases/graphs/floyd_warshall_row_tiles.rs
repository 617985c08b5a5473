// expect: ok
// The second phase of blocked Floyd-Warshall: the tiles in the pivot's row.
// mutant data-race: if block_idx().x == round { => if false {
use warpproof::prelude::*;

#[gpu_kernel(block = (16, 16))]
fn pivot_row(dist: &mut [i32], n: usize, round: usize) {
    assert!(n % 16 == 0 && round < n / 16 && grid_dim().x <= n / 16 && grid_dim().y == 1);
    #[shared] let mut pivot: [[i32; 16]; 16];
    #[shared] let mut own: [[i32; 16]; 16];
    if block_idx().x == round {
        return;
    }
    let (x, y) = (thread_idx().x, thread_idx().y);
    let row = round * 16 + y;
    pivot[y][x] = dist[row * n + round * 16 + x];
    own[y][x] = dist[row * n + block_idx().x * 16 + x];
    sync_threads();
    for k in 0..16 {
        let through = pivot[y][k] + own[k][x];
        sync_threads();
        if through < own[y][x] {
            own[y][x] = through;
        }
        sync_threads();
    }
    dist[row * n + block_idx().x * 16 + x] = own[y][x];
}
