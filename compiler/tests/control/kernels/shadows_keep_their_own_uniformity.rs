// expect: ok
// Each barrier depends on a uniform binding that only shares its name with a divergent one.
use warpproof::prelude::*;

#[gpu_kernel(block = 48)]
fn rename(out: &mut [usize], limit: usize) {
    let i = global_idx().x;
    let id = thread_idx().x;
    out[i] = id;
    if id % 2 == 0 {
        let mut limit = id;
        limit /= 2;
        out[i] = limit;
    }
    if limit > 2 {
        sync_threads();
    }
    let id = block_idx().x;
    if id % 2 == 0 {
        sync_threads();
    }
}
