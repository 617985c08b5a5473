// expect: ok
// A barrier at the loop's end keeps each step's weights until all threads have used them.
use warpproof::prelude::*;

#[gpu_kernel(block = 64)]
fn recurrence(input: &[f32], weights: &[f32], out: &mut [f32], steps: usize) {
    #[shared] let mut staged: [f32; 16];
    let t = thread_idx().x;
    let channel = global_idx().x;
    let channels = grid_dim().x * 64;
    let mut state = [0.0f32; 16];
    for step in 0..steps {
        if t < 16 {
            staged[t] = weights[step * 16 + t];
        }
        sync_threads();
        let x = input[step * channels + channel];
        let mut y = 0.0;
        for k in 0..16 {
            state[k] = 0.5 * state[k] + staged[k] * x;
            y += state[k];
        }
        out[step * channels + channel] = y;
        sync_threads();
    }
}
