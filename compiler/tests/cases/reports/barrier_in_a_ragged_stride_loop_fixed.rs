// expect: ok
// The loop counts whole tiles, and threads past the row's end only skip their loads and stores.
use warpproof::prelude::*;

#[gpu_kernel(block = 64)]
fn offsets_from_tile_start(input: &[f32], out: &mut [f32], width: usize) {
    #[shared] let mut tile: [f32; 64];
    let t = thread_idx().x;
    let row = block_idx().x;
    for round in 0..width.div_ceil(64) {
        let column = round * 64 + t;
        if column < width {
            tile[t] = input[row * width + column];
        }
        sync_threads();
        if column < width {
            out[row * width + column] = tile[t] - tile[0];
        }
        sync_threads();
    }
}
