use warpproof::prelude::*;

#[gpu_kernel(block = 64)]
fn smooth(x: &mut [f32]) {
    let weights = vec![0.25, 0.5, 0.25];
    x[global_idx().x] *= weights[thread_idx().x % 3];
}

fn main() {}
