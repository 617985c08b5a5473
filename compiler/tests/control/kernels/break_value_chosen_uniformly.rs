// expect: ok
// The loop does per-thread work, but both of its exits and their values are uniform.
use warpproof::prelude::*;

#[gpu_kernel(block = 64)]
fn ladder(data: &mut [f32], wanted: u32) {
    let i = global_idx().x;
    let mut size = 1u32;
    let steps = loop {
        sync_threads();
        if size >= wanted {
            break size;
        }
        if data[i] > 2.0 {
            data[i] -= 1.0;
        }
        if size >= 16 {
            break 2;
        }
        size *= 2;
    };
    for _ in 0..steps {
        sync_threads();
        data[i] *= 0.5;
    }
}
