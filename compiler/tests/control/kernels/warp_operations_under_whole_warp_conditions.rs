// expect: ok
// Every condition, the return included, takes or leaves whole warps.
use warpproof::prelude::*;

#[gpu_kernel(block = 128)]
fn by_warp(data: &mut [f32], active: usize) {
    let t = thread_idx().x;
    let i = global_idx().x;
    let mut v = data[i];
    if t < 32 {
        v += shuffle_down(v, 1);
    } else {
        v += shuffle_up(v, 1);
    }
    for _ in 0..t / 32 {
        v += shuffle_xor(v, 2);
    }
    sync_threads();
    if warp_idx() >= active {
        return;
    }
    data[i] = shuffle_xor(v, 16);
}
