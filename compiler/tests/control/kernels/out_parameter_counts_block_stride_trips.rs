// expect: divergent-barrier
// The helper gets only uniform arguments, but leaves each thread's own trip count in its out-parameter.
use warpproof::prelude::*;

#[gpu_device]
fn count_trips(n: usize, trips: &mut usize) {
    for _ in block_stride(n) {
        *trips += 1;
    }
}

#[gpu_kernel(block = 64)]
fn pace(out: &mut [usize], n: usize) {
    let mut trips = 0;
    count_trips(n, &mut trips);
    for _ in 0..trips {
        sync_threads();
    }
    out[global_idx().x] = trips;
}
