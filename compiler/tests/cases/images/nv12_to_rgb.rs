// expect: ok
// Each thread converts a square of four pixels into rows with a pitch.
// mutant data-race: pitch >= 3 * width => pitch >= width
use warpproof::prelude::*;

#[gpu_kernel(block = (32, 8))]
fn convert(luma: &[u8], chroma: &[u8], rgb: &mut [u8], width: u32, height: u32, pitch: u32) {
    assert!(pitch >= 3 * width);
    let (x, y) = (2 * global_idx().x as u32, 2 * global_idx().y as u32);
    if x + 1 >= width || y + 1 >= height {
        return;
    }
    let u = chroma[(y / 2 * width + x) as usize] as i32 - 128;
    for dy in 0..2 {
        for dx in 0..2 {
            let l = luma[((y + dy) * width + x + dx) as usize] as i32;
            let at = ((y + dy) * pitch + (x + dx) * 3) as usize;
            rgb[at] = (l + u).clamp(0, 255) as u8;
            rgb[at + 1] = l as u8;
            rgb[at + 2] = (l - u).clamp(0, 255) as u8;
        }
    }
}
