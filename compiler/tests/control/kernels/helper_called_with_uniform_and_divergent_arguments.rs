// expect: ok
// One helper serves a per-thread and a uniform call, and only the uniform result decides a barrier.
use warpproof::prelude::*;

#[gpu_device]
fn capped(n: u32) -> u32 {
    if n > 4 {
        return 4;
    }
    n
}

#[gpu_device]
fn relax(v: f32, passes: u32) -> f32 {
    if passes == 0 {
        return v;
    }
    let mut result = v;
    for _ in 0..passes {
        result *= 0.5;
        sync_threads();
    }
    result
}

#[gpu_kernel(block = 64)]
fn smooth(input: &[u32], out: &mut [f32], n: u32) {
    let i = global_idx().x;
    let mine = capped(input[i]);
    out[i] = relax(mine as f32, capped(n));
}
