//! `y = x / sqrt(mean(x^2) + epsilon) * weight` for each row, in `bf16` with 128-bit accesses.

use warpproof::Result;
use warpproof::collectives::block_sum;
use warpproof::prelude::*;

use super::{assert_close, noise};

warpproof_suite::on_both_devices!(rows_are_normalised_at_any_alignment);

#[gpu_kernel(block = 128, fma)]
fn rms_norm(x: &[bf16], weight: &[bf16], y: &mut [bf16], epsilon: f32) {
    let width = weight.len();
    assert!(width.is_multiple_of(8) && x.len() == grid_dim().x * width && y.len() == x.len());
    let row = block_idx().x * width;

    let mut squares = 0.0;
    for group in block_stride(width / 8) {
        for value in x.load::<8>(row + group * 8) {
            squares += value.to_f32() * value.to_f32();
        }
    }
    let scale = rsqrt(block_sum(squares) / width as f32 + epsilon);

    for group in block_stride(width / 8) {
        let (values, weights) = (x.load::<8>(row + group * 8), weight.load::<8>(group * 8));
        let scaled = std::array::from_fn(|i| bf16::from_f32(values[i].to_f32() * scale * weights[i].to_f32()));
        y.store::<8>(row + group * 8, scaled);
    }
}

fn rows_are_normalised_at_any_alignment(device: &Device) -> Result<()> {
    for (rows, width, skip) in [(1, 8, 0), (5, 1024, 0), (3, 2056, 0), (3, 2056, 1)] {
        let x: Vec<bf16> =
            (0..skip + rows * width).map(|i| bf16::from_f32(noise(i) * (1 + i / width) as f32)).collect();
        let weight: Vec<bf16> = (0..width).map(|i| bf16::from_f32(2.0 + noise(i + 99))).collect();
        let (input, mut y) = (device.upload(&x)?, device.zeros(x.len())?);
        let (input, mut y) = (input.slice(skip..)?, y.slice_mut(skip..)?);
        rms_norm::launch(device, blocks(rows), &input, &device.upload(&weight)?, &mut y, 0.25)?;

        let mut expected = Vec::new();
        for row in x[skip..].chunks(width) {
            let root = (row.iter().map(|x| x.to_f64().powi(2)).sum::<f64>() / width as f64 + 0.25).sqrt();
            expected.extend(row.iter().zip(&weight).map(|(x, weight)| x.to_f64() / root * weight.to_f64()));
        }
        assert_close(&y.to_vec()?, &expected, 4e-3);
    }
    Ok(())
}
