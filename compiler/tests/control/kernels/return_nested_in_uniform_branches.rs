// expect: divergent-barrier
// The return sits under two uniform conditions, but the one between them differs by thread.
use warpproof::prelude::*;

#[gpu_kernel(block = 64)]
fn keep_even(input: &[u32], out: &mut [u32], filter: bool, first: usize) {
    let i = global_idx().x;
    let v = input[i];
    if filter {
        if v % 2 == 1 {
            out[i] = 0;
            if block_idx().x >= first {
                return;
            }
        }
    }
    sync_threads();
    out[i] = v;
}
