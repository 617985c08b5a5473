// expect: ok
// The whole matrix is loaded into a tile, and a barrier passed, before any element is stored.
use warpproof::prelude::*;

#[gpu_kernel(block = (16, 16))]
fn transpose_each(matrices: &mut [f32], n: usize) {
    assert!(n <= 16);
    #[shared] let mut tile: [[f32; 17]; 16];
    let x = thread_idx().x;
    let y = thread_idx().y;
    let base = block_idx().x * n * n;
    if x < n && y < n {
        tile[y][x] = matrices[base + y * n + x];
    }
    sync_threads();
    if x < n && y < n {
        matrices[base + y * n + x] = tile[x][y];
    }
}
