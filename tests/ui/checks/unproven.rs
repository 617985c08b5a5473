use warpproof::prelude::*;

#[gpu_kernel(block = 64)]
fn scramble(x: &[u32], out: &mut [u32]) {
    assert!(grid_dim().x <= 1024);
    let i = global_idx().x;
    out[(i * (2 * i + 1)) % 65536] = x[i];
}

fn main() {}
