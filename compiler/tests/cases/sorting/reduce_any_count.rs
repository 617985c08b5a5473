// expect: ok
// A tree over a count that need not be a power of two, in global memory.
// mutant data-race: if t < count / 2 { => if t <= count / 2 {
use warpproof::prelude::*;

#[gpu_kernel(block = 256)]
fn reduce(data: &mut [f32], n: usize) {
    assert!(n <= 512);
    let (t, base) = (thread_idx().x, block_idx().x * n);
    let mut count = n;
    while count > 1 {
        let half = count.div_ceil(2);
        if t < count / 2 {
            data[base + t] += data[base + t + half];
        }
        sync_threads();
        count = half;
    }
}
