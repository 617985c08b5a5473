// expect: ok
// A block to a channel, over batch and space.
// mutant data-race: (n * channels + c) * area => (n + c) * area
use warpproof::prelude::*;

#[gpu_kernel(block = 128)]
fn normalise(x: &mut [f32], scale: &[f32], batch: usize, channels: usize, area: usize) {
    assert!(grid_dim().x == channels);
    let c = block_idx().x;
    for i in block_stride(batch * area) {
        let (n, p) = (i / area, i % area);
        x[(n * channels + c) * area + p] *= scale[c];
    }
}
