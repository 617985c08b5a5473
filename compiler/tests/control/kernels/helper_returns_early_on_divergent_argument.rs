// expect: divergent-barrier
// The first call is uniform, but the second passes a per-thread flag down to a return that precedes a barrier.
use warpproof::prelude::*;

#[gpu_device]
fn wait_unless(skip: bool) {
    if skip {
        return;
    }
    sync_threads();
}

#[gpu_device]
fn halve(v: f32, skip: bool) -> f32 {
    wait_unless(skip);
    v * 0.5
}

#[gpu_kernel(block = 64)]
fn quarter(data: &mut [f32], quick: bool) {
    let i = global_idx().x;
    let half = halve(data[i], quick);
    data[i] = halve(half, half < 4.0);
}
