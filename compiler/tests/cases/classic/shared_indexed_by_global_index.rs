// expect: out-of-bounds
// Every block has its own copy of a shared array, so the global index runs past it in block 1.
use warpproof::prelude::*;

#[gpu_kernel(block = 128)]
fn stage(data: &mut [f32]) {
    #[shared] let mut tile: [f32; 128];
    let i = global_idx().x;
    tile[i] = data[i];
    sync_threads();
    data[i] = tile[127 - thread_idx().x];
}
