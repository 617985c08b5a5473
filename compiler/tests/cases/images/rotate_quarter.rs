// expect: ok
// Turns an image of any number of channels by ninety degrees.
// mutant data-race: x * h + (h - 1 - y) => x * w + (h - 1 - y)
use warpproof::prelude::*;

#[gpu_kernel(block = 256)]
fn rotate(input: &[u8], output: &mut [u8], w: usize, h: usize, channels: usize) {
    for i in grid_stride(w * h) {
        let (y, x) = (i / w, i % w);
        for c in 0..channels {
            output[(x * h + (h - 1 - y)) * channels + c] = input[i * channels + c];
        }
    }
}
