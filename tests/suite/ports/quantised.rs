//! `y = W x`, where each run of 32 weights is stored as one scale and 32 codes of 4 bits: `scale * (code - 8)`.

use warpproof::Result;
use warpproof::collectives::warp_sum;
use warpproof::prelude::*;

use super::{assert_close, noise};

warpproof_suite::on_both_devices!(products_match_the_unpacked_matrix);

/// Byte `i` holds code `i` in its low half, and code `i + 16` in its high one.
#[gpu_device]
#[derive(Clone, Copy)]
struct Run {
    scale: f16,
    codes: [u8; 16],
}

/// A warp takes a row, and each of its lanes every 32nd run.
#[gpu_kernel(block = (32, 4), fma)]
fn multiply(weights: &[Run], x: &[f32], y: &mut [f32]) {
    let runs = x.len() / 32;
    assert!(x.len().is_multiple_of(32) && weights.len() == y.len() * runs);
    let row = block_idx().x * 4 + thread_idx().y;
    if row >= y.len() {
        return;
    }

    let mut sum = 0.0;
    for index in block_stride(runs) {
        let (run, x) = (&weights[row * runs + index], x.load::<32>(index * 32));
        let mut of_run = 0.0;
        for (i, &byte) in run.codes.iter().enumerate() {
            of_run += (f32::from(byte & 15) - 8.0) * x[i] + (f32::from(byte >> 4) - 8.0) * x[i + 16];
        }
        sum += run.scale.to_f32() * of_run;
    }
    let sum = warp_sum(sum);
    if lane_idx() == 0 {
        y[row] = sum;
    }
}

fn products_match_the_unpacked_matrix(device: &Device) -> Result<()> {
    let code = |i: usize| (noise(i) * 8.0 + 8.0) as u8;
    let scale = |run: usize| f16::from_f32(noise(run + 5) / 8.0);
    for (rows, columns) in [(1, 32), (7, 32 * 45), (16, 4096)] {
        let pack = |run: usize| Run {
            scale: scale(run),
            codes: std::array::from_fn(|i| code(run * 32 + i) | code(run * 32 + i + 16) << 4),
        };
        let weights = device.upload(&(0..rows * columns / 32).map(pack).collect::<Vec<_>>())?;
        let (x, mut y) = ((0..columns).map(|i| noise(7 * i + 3)).collect::<Vec<_>>(), device.zeros(rows)?);
        multiply::launch(device, blocks(rows.div_ceil(4)), &weights, &device.upload(&x)?, &mut y)?;

        let weight = |i: usize| scale(i / 32).to_f64() * (f64::from(code(i)) - 8.0);
        let product = |row: usize| (0..columns).map(|i| weight(row * columns + i) * f64::from(x[i])).sum();
        assert_close(&y.to_vec()?, &(0..rows).map(product).collect::<Vec<_>>(), 1e-4);
    }
    Ok(())
}
