// expect: ok
// As many phases as there are keys.
// mutant data-race: 2 * t + (phase & 1) => t + (phase & 1)
use warpproof::prelude::*;

#[gpu_kernel(block = 128)]
fn sort(keys: &mut [i32], n: usize) {
    assert!(n <= 256 && grid_dim().x == 1);
    let t = thread_idx().x;
    for phase in 0..n {
        let i = 2 * t + (phase & 1);
        if i + 1 < n && keys[i] > keys[i + 1] {
            (keys[i], keys[i + 1]) = (keys[i + 1], keys[i]);
        }
        sync_threads();
    }
}
