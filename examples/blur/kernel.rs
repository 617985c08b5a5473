//! The device's side of the blur.

use warpproof::prelude::*;

/// A struct of plain data can be the element of a buffer. Aligned like this, it moves in one access.
#[gpu_device]
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C, align(4))]
pub struct Pixel {
    pub rgba: [u8; 4],
}

/// A bell curve. The weights of a pixel's 5 x 5 neighbours are products of two of these, and add up to 256.
#[gpu_device]
pub const WEIGHTS: [u32; 5] = [1, 4, 6, 4, 1];

/// Past the edge of the image, the nearest pixel stands in.
#[gpu_kernel(block = (32, 8))]
pub fn blur(image: View<Pixel, 2>, mut blurred: ViewMut<Pixel, 2>) {
    let [height, width] = image.shape();
    assert!(blurred.shape()[0] == height && blurred.shape()[1] == width);
    let (x, y) = (global_idx().x, global_idx().y);
    if x >= width || y >= height {
        return;
    }

    let mut sums = [0; 4];
    for dy in 0..5 {
        for dx in 0..5 {
            let row = (y + dy).saturating_sub(2).min(height - 1);
            let column = (x + dx).saturating_sub(2).min(width - 1);
            let pixel = image[[row, column]];
            for channel in 0..4 {
                sums[channel] += WEIGHTS[dy] * WEIGHTS[dx] * pixel.rgba[channel] as u32;
            }
        }
    }
    blurred[[y, x]] = Pixel { rgba: sums.map(|sum| ((sum + 128) / 256) as u8) };
}
