// expect: ok
// Blocks publish their own totals, pass a grid barrier and then add up the earlier ones.
use warpproof::prelude::*;

#[gpu_kernel(block = 64)]
fn running_sum(values: &mut [u32], totals: &mut [u32]) {
    #[shared] let mut tile: [u32; 64];
    let t = thread_idx().x;
    let b = block_idx().x;
    tile[t] = values[global_idx().x];
    sync_threads();
    let mut sum = 0;
    for k in 0..=t {
        sum += tile[k];
    }
    if t == 63 {
        totals[b] = sum;
    }
    sync_grid();
    for earlier in 0..b {
        sum += totals[earlier];
    }
    values[global_idx().x] = sum;
}
