// expect: ok
// Both loads are read-only and their indices are the same across the block.
use warpproof::prelude::*;

#[gpu_kernel(block = 64)]
fn per_kind(kind: &[u32], passes: &[u32], data: &mut [f32]) {
    let i = global_idx().x;
    let k = kind[block_idx().x] as usize;
    if k < passes.len() {
        for _ in 0..passes[k] {
            data[i] *= 0.5;
            sync_threads();
        }
    }
}
