// expect: divergent-barrier
// A constant assigned under a divergent condition makes the count divergent, and the uniform shadow ends with its scope.
use warpproof::prelude::*;

#[gpu_kernel(block = 64)]
fn refine(data: &mut [f32], extra: u32) {
    let i = global_idx().x;
    let mut passes = 1u32;
    if data[i] > 10.0 {
        passes = 3;
    }
    {
        let passes = extra;
        data[i] += passes as f32;
    }
    for _ in 0..passes {
        data[i] *= 0.5;
        sync_threads();
    }
}
