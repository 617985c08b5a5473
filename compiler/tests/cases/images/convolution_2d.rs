// expect: ok
// A 5 x 5 filter whose tile is loaded by a flat loop, with signed coordinates clamped at the border.
// mutant unwritten-shared: while i < 20 * 20 { => while i < 16 * 20 {
// mutant out-of-bounds: for dy in -2i32..=2 { => for dy in -2i32..=3 {
use warpproof::prelude::*;

#[gpu_kernel(block = (16, 16))]
fn convolve(image: &[f32], out: &mut [f32], weights: [f32; 25], w: i32, h: i32) {
    assert!(w > 0 && h > 0);
    #[shared] let mut tile: [[f32; 20]; 20];
    let (tx, ty) = (thread_idx().x as i32, thread_idx().y as i32);
    let (x0, y0) = (block_idx().x as i32 * 16, block_idx().y as i32 * 16);
    let mut i = ty * 16 + tx;
    while i < 20 * 20 {
        let (x, y) = ((x0 + i % 20 - 2).clamp(0, w - 1), (y0 + i / 20 - 2).clamp(0, h - 1));
        tile[(i / 20) as usize][(i % 20) as usize] = image[(y * w + x) as usize];
        i += 256;
    }
    sync_threads();
    let mut sum = 0.0;
    for dy in -2i32..=2 {
        for dx in -2i32..=2 {
            sum += tile[(ty + 2 + dy) as usize][(tx + 2 + dx) as usize] * weights[((dy + 2) * 5 + dx + 2) as usize % 25];
        }
    }
    if x0 + tx < w && y0 + ty < h {
        out[((y0 + ty) * w + x0 + tx) as usize] = sum;
    }
}
