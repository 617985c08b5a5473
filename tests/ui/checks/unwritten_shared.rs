use warpproof::prelude::*;

#[gpu_kernel(block = 64)]
fn add_next(x: &mut [f32]) {
    #[shared]
    let mut tile: [f32; 65];
    let (i, t) = (global_idx().x, thread_idx().x);
    tile[t] = x[i];
    sync_threads();
    x[i] += tile[t + 1];
}

fn main() {}
