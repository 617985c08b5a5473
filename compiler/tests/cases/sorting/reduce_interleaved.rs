// expect: ok
// The first reduction of the textbooks, by remainders, over a length given at launch.
// mutant data-race: t % (2 * s) == 0 => t % s == 0
use warpproof::prelude::*;

#[gpu_kernel(block = 256)]
fn reduce(input: &[f32], out: &mut [f32], n: usize) {
    assert!(n >= 1 && n <= 256);
    #[shared] let mut cache: [f32; 256];
    let t = thread_idx().x;
    cache[t] = if t < n { input[block_idx().x * n + t] } else { 0.0 };
    sync_threads();
    let mut s = 1;
    while s < n {
        if t % (2 * s) == 0 && t + s < n {
            cache[t] += cache[t + s];
        }
        sync_threads();
        s *= 2;
    }
    if t == 0 {
        out[block_idx().x] = cache[0];
    }
}
