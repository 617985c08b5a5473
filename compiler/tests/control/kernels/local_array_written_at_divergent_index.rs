// expect: divergent-barrier
// A constant stored at a thread-dependent index makes every cell divergent, also after passing through a tuple.
use warpproof::prelude::*;

#[gpu_kernel(block = 64)]
fn one_hot(out: &mut [u32], bias: u32) {
    let mut hot = [0u32; 4];
    hot[thread_idx().x % 4] = 1;
    hot[0] = 0;
    let pair = (bias, hot[2]);
    let (base, third) = pair;
    if third == 0 {
        sync_threads();
    }
    out[global_idx().x] = base ^ third;
}
