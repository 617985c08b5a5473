use warpproof::prelude::*;

#[gpu_kernel(block = 128)]
fn reverse_tiles(x: &mut [f32]) {
    let (start, t) = (block_idx().x * 128, thread_idx().x);
    x[start + t] = x[start + 127 - t];
}

fn main() {}
