use warpproof::prelude::*;

#[gpu_kernel(block = 64)]
fn shade(levels: &mut [u32]) {
    let palette = [0x000000, 0x555555, 0xaaaaaa, 0xffffff];
    let i = global_idx().x;
    levels[i] = palette[levels[i].min(4) as usize];
}

fn main() {}
