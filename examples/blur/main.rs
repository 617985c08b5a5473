//! Blurs a test picture and writes `blur.png`, with the original on the left. The kernel sees both as 2-D views, so
//! it can write into one half of a wider picture without knowing.

mod kernel;

use std::error::Error;
use std::fs::File;

use kernel::{Pixel, WEIGHTS, blur};
use warpproof::prelude::*;

const WIDTH: usize = 250;
const HEIGHT: usize = 150;

fn main() -> Result<(), Box<dyn Error>> {
    let device = Device::best()?;
    println!("Running on: {device}");

    let image: Vec<Pixel> = (0..HEIGHT * WIDTH).map(|i| chequer(i / WIDTH, i % WIDTH)).collect();
    let twice: Vec<Pixel> = image.chunks(WIDTH).flat_map(|row| row.repeat(2)).collect();
    let (image, mut both) = (device.upload(&image)?, device.upload(&twice)?);

    let mut from_the_middle = both.slice_mut(WIDTH..)?;
    let right_half = BufferViewMut::strided(&mut from_the_middle, [HEIGHT, WIDTH], [2 * WIDTH, 1])?;
    blur::launch(&device, threads((WIDTH, HEIGHT)), image.view([HEIGHT, WIDTH])?, right_half)?;

    let both = both.to_vec()?;
    for (i, &pixel) in both.iter().enumerate() {
        let (y, x) = (i / (2 * WIDTH), i % (2 * WIDTH));
        assert_eq!(pixel, if x < WIDTH { chequer(y, x) } else { reference(y, x - WIDTH) }, "at ({x}, {y})");
    }

    let mut encoder = png::Encoder::new(File::create("blur.png")?, 2 * WIDTH as u32, HEIGHT as u32);
    encoder.set_color(png::ColorType::Rgba);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(cast_slice(&both))?;
    writer.finish()?;
    println!("Wrote blur.png");
    Ok(())
}

fn chequer(y: usize, x: usize) -> Pixel {
    Pixel { rgba: if (x / 10 + y / 10).is_multiple_of(2) { [x as u8, y as u8, 160, 255] } else { [255; 4] } }
}

fn reference(y: usize, x: usize) -> Pixel {
    let near = |centre: usize, size: usize| {
        (-2..=2).map(move |offset| (centre as isize + offset).clamp(0, size as isize - 1) as usize).zip(WEIGHTS)
    };
    let average = |channel: usize| {
        let of_row = |y| near(x, WIDTH).map(|(x, weight)| weight * u32::from(chequer(y, x).rgba[channel])).sum::<u32>();
        let sum: u32 = near(y, HEIGHT).map(|(y, weight)| weight * of_row(y)).sum();
        (f64::from(sum) / 256.0).round() as u8
    };
    Pixel { rgba: std::array::from_fn(average) }
}
