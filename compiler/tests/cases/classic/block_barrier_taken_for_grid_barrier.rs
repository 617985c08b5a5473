// expect: data-race
// sync_threads holds one block, not the grid.
use warpproof::prelude::*;

#[gpu_kernel(block = 64)]
fn best_block(input: &[u32], score: &mut [u32], winner: &mut [usize]) {
    let t = thread_idx().x;
    if t == 0 {
        score[block_idx().x] = input[block_idx().x];
    }
    sync_threads();
    let mut best = 0;
    for b in 1..grid_dim().x {
        if score[b] > score[best] {
            best = b;
        }
    }
    winner[global_idx().x] = best;
}
