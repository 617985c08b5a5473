// expect: unproven
// It is right, but the prover cannot show that.
// Blocks visit the tiles of a matrix in groups of eight rows.
// mutant data-race: first + within % rows => first + within % 4
use warpproof::prelude::*;

#[gpu_kernel(block = (16, 16))]
fn fill(c: &mut [f32], tiles_m: usize, tiles_n: usize) {
    assert!(tiles_n > 0 && grid_dim().x == tiles_m * tiles_n && grid_dim().y == 1);
    let id = block_idx().x;
    let (first, within) = (id / (8 * tiles_n) * 8, id % (8 * tiles_n));
    let rows = (tiles_m - first).min(8);
    let (tile_m, tile_n) = (first + within % rows, within / rows);
    c[(tile_m * 16 + thread_idx().y) * tiles_n * 16 + tile_n * 16 + thread_idx().x] = 1.0;
}
