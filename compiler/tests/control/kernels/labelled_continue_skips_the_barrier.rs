// expect: divergent-barrier
// A continue from the inner loop takes some threads past the barrier at the end of the outer one.
use warpproof::prelude::*;

#[gpu_kernel(block = 64)]
fn count_misses(keys: &[u32], table: &[u32], out: &mut [u32]) {
    let i = global_idx().x;
    let key = keys[i];
    let mut misses = 0;
    'pages: for page in 0..3 {
        for slot in 0..8 {
            if table[page * 8 + slot] == key {
                continue 'pages;
            }
        }
        misses += 1;
        sync_threads();
    }
    out[i] = misses;
}
