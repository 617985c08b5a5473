// expect: data-race | unwritten-shared
// The neighbour may not have written yet.
use warpproof::prelude::*;

#[gpu_kernel(block = 128)]
fn rotate(data: &mut [i32]) {
    #[shared] let mut local: [i32; 128];
    let t = thread_idx().x;
    let i = global_idx().x;
    local[t] = data[i];
    data[i] = local[(t + 1) % 128];
}
