// expect: ok
// Stores a 16 x 16 tile along a Z curve.
// mutant data-race: spread(y) << 1 => spread(y) << 2
use warpproof::prelude::*;

#[gpu_device]
fn spread(v: usize) -> usize {
    let v = (v | (v << 2)) & 0x33;
    (v | (v << 1)) & 0x55
}

#[gpu_kernel(block = (16, 16))]
fn swizzle(image: &[u32], out: &mut [u32], width: usize) {
    let (x, y) = (thread_idx().x, thread_idx().y);
    let tile = block_idx().y * grid_dim().x + block_idx().x;
    out[tile * 256 + (spread(x) | spread(y) << 1)] = image[global_idx().y * width + global_idx().x];
}
