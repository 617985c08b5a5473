// expect: ok
// Whole blocks return before the barrier, and single threads only after it.
use warpproof::prelude::*;

#[gpu_kernel(block = 64)]
fn scale_tiles(tiles: &[f32], data: &mut [f32], trim: bool, n: usize) {
    let b = block_idx().x;
    if b >= tiles.len() {
        return;
    }
    if trim {
        let last = grid_dim().x - 1;
        if b == 0 || b == last {
            return;
        }
    }
    sync_threads();
    let i = global_idx().x;
    if i >= n {
        return;
    }
    data[i] *= tiles[b];
}
