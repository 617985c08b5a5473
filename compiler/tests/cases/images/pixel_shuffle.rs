// expect: ok
// Depth to space: r * r channels become an r x r square of pixels.
// mutant data-race: x * r + c % r => x * r + c / r
use warpproof::prelude::*;

#[gpu_kernel(block = 256)]
fn depth_to_space(input: &[f32], output: &mut [f32], channels: usize, h: usize, w: usize, r: usize) {
    assert!(r > 0 && h > 0 && w > 0);
    let i = global_idx().x;
    if i >= channels * r * r * h * w {
        return;
    }
    let (x, y, c) = (i % w, (i / w) % h, i / (w * h));
    let plane = c / (r * r);
    output[(plane * h * r + y * r + (c / r) % r) * w * r + x * r + c % r] = input[i];
}
