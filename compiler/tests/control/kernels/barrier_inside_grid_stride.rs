// expect: divergent-barrier
// The length is uniform, but threads make different numbers of trips when it is not a multiple of the block.
use warpproof::prelude::*;

#[gpu_kernel(block = 64)]
fn square(data: &mut [f32]) {
    for i in grid_stride(data.len()) {
        let v = data[i];
        sync_threads();
        data[i] = v * v;
    }
}
