// expect: divergent-barrier
// Block 0 skips the grid barrier.
use warpproof::prelude::*;

#[gpu_kernel(block = 64)]
fn best_block(input: &[u32], score: &mut [u32], winner: &mut [usize]) {
    let t = thread_idx().x;
    if t == 0 {
        score[block_idx().x] = input[block_idx().x];
    }
    if block_idx().x > 0 {
        sync_grid();
    }
    let mut best = 0;
    for b in 1..grid_dim().x {
        if score[b] > score[best] {
            best = b;
        }
    }
    winner[global_idx().x] = best;
}
