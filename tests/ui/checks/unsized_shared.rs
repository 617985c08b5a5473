//! A shared array sized by a run-time value.

use warpproof::prelude::*;

#[gpu_kernel(block = 128)]
fn rotate(data: &mut [i32], n: usize) {
    #[shared] let mut local: [i32; n];
    let t = thread_idx().x;
    let i = global_idx().x;
    local[t] = data[i];
    sync_threads();
    data[i] = local[(t + 1) % 128];
}

fn main() {}
