// expect: ok
// Folds a binomial tree in shared memory, with two buffers that change places.
// mutant data-race: value[1 - cur][i] = => value[cur][i] =
use warpproof::prelude::*;

#[gpu_kernel(block = 128)]
fn price(leaves: &[f32], out: &mut [f32], steps: usize) {
    assert!(steps < 512);
    #[shared] let mut value: [[f32; 512]; 2];
    for i in block_stride(steps + 1) {
        value[0][i] = leaves[block_idx().x * (steps + 1) + i];
    }
    let mut cur = 0;
    for level in (1..=steps).rev() {
        sync_threads();
        for i in block_stride(level) {
            value[1 - cur][i] = 0.5 * (value[cur][i] + value[cur][i + 1]);
        }
        cur = 1 - cur;
    }
    if thread_idx().x == 0 {
        out[block_idx().x] = value[cur][0];
    }
}
