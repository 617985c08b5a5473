// expect: ok
// A right-looking factorisation of one small matrix to a block.
// mutant data-race: sync_threads(); // the column is scaled =>
use warpproof::prelude::*;

#[gpu_kernel(block = (16, 16))]
fn cholesky(matrices: &mut [f32]) {
    #[shared] let mut a: [[f32; 17]; 16];
    let (x, y) = (thread_idx().x, thread_idx().y);
    let at = block_idx().x * 256 + y * 16 + x;
    assert!(grid_dim().y == 1);
    a[y][x] = matrices[at];
    for k in 0..16 {
        sync_threads();
        if x == k && y == k {
            a[k][k] = a[k][k].sqrt();
        }
        sync_threads();
        if x == k && y > k {
            a[y][k] /= a[k][k];
        }
        sync_threads(); // the column is scaled
        if x > k && y >= x {
            a[y][x] -= a[y][k] * a[x][k];
        }
    }
    matrices[at] = if y >= x { a[y][x] } else { 0.0 };
}
