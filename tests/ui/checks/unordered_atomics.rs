use warpproof::prelude::*;

#[gpu_kernel(block = 64)]
fn normalise(x: &mut [f32], total: &[Atomic<f32>]) {
    let i = global_idx().x;
    total[0].fetch_add(x[i], Relaxed);
    thread_fence();
    x[i] /= total[0].load(Relaxed);
}

fn main() {}
