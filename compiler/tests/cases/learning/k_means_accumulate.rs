// expect: ok
// Sums for the clusters gather in shared memory of a size given at launch.
// mutant unordered-atomics: sync_threads(); // all are counted =>
use warpproof::prelude::*;

#[gpu_kernel(block = 128)]
fn accumulate(points: &[f32], cluster: &[u32], sums: &[Atomic<f32>], k: usize, dims: usize) {
    #[shared(len = k * dims)] let mut local: [Atomic<f32>];
    for i in block_stride(k * dims) {
        local[i].store(0.0, Relaxed);
    }
    sync_threads();
    for p in grid_stride(cluster.len()) {
        for d in 0..dims {
            local[cluster[p] as usize * dims + d].fetch_add(points[p * dims + d], Relaxed);
        }
    }
    sync_threads(); // all are counted
    for i in block_stride(k * dims) {
        sums[i].fetch_add(local[i].load(Relaxed), Relaxed);
    }
}
