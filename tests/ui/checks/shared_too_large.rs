//! No GPU has 4 MiB of shared memory for a block.

use warpproof::prelude::*;

#[gpu_kernel(block = 128)]
fn rotate(data: &mut [i32]) {
    #[shared] let mut local: [i32; 1 << 20];
    let t = thread_idx().x;
    let i = global_idx().x;
    local[t] = data[i];
    sync_threads();
    data[i] = local[(t + 1) % 128];
}

fn main() {}
