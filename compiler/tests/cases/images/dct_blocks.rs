// expect: ok
// An 8 x 8 transform: rows, then columns, eight blocks of pixels to a thread block.
// mutant data-race: sync_threads(); // the rows are done =>
use warpproof::prelude::*;

#[gpu_kernel(block = (8, 4, 2))]
fn dct(image: &mut [f32], stride: usize) {
    assert!(stride >= grid_dim().x * 32 && grid_dim().z == 1);
    #[shared] let mut tile: [f32; 16 * 33];
    let (lane, bx, by) = (thread_idx().x, thread_idx().y, thread_idx().z);
    let at = (block_idx().y * 16 + by * 8) * stride + block_idx().x * 32 + bx * 8 + lane;
    let corner = by * 8 * 33 + bx * 8;
    for i in 0..8 {
        tile[corner + i * 33 + lane] = image[at + i * stride];
    }
    sync_threads();
    let row = &mut tile[corner + lane * 33..][..8];
    for i in 0..4 {
        (row[i], row[7 - i]) = (row[i] + row[7 - i], row[i] - row[7 - i]);
    }
    sync_threads(); // the rows are done
    for i in 0..8 {
        image[at + i * stride] = tile[corner + i * 33 + lane];
    }
}
