// expect: ok
// Moves the zero frequency to the middle of an image.
// mutant data-race: (x + w / 2) % w => (x + w / 2) % h
use warpproof::prelude::*;

#[gpu_kernel(block = (16, 16))]
fn shift(input: &[f32], output: &mut [f32], w: usize, h: usize) {
    let (x, y) = (global_idx().x, global_idx().y);
    if x < w && y < h {
        output[(y + h / 2) % h * w + (x + w / 2) % w] = input[y * w + x];
    }
}
