// expect: divergent-barrier
// When the width is no multiple of the block, some threads leave the loop with the barriers one round early.
use warpproof::prelude::*;

#[gpu_kernel(block = 64)]
fn offsets_from_tile_start(input: &[f32], out: &mut [f32], width: usize) {
    #[shared] let mut tile: [f32; 64];
    let t = thread_idx().x;
    let row = block_idx().x;
    for column in block_stride(width) {
        tile[t] = input[row * width + column];
        sync_threads();
        out[row * width + column] = tile[t] - tile[0];
        sync_threads();
    }
}
