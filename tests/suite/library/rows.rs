use warpproof::Result;
use warpproof::prelude::*;
use warpproof_kernels::{self as kernels, Real};

use super::{assert_close, assert_refused, at_both_alignments, fractions};

const EPSILON: f64 = 1e-3;

fn mean(row: impl ExactSizeIterator<Item = f64>) -> f64 {
    let len = row.len() as f64;
    row.sum::<f64>() / len
}

fn centred(row: &[f64]) -> Vec<f64> {
    let mean = mean(row.iter().copied());
    row.iter().map(|x| x - mean).collect()
}

fn softmax(row: &[f64]) -> Vec<f64> {
    let sum: f64 = row.iter().map(|x| x.exp()).sum();
    row.iter().map(|x| x.exp() / sum).collect()
}

fn normed<T: Scalar>(row: &[f64], weight: &[T], bias: &[T]) -> Vec<f64> {
    let root = (mean(row.iter().map(|x| x * x)) + EPSILON).sqrt();
    row.iter().zip(weight).zip(bias).map(|((x, weight), bias)| x / root * weight.to_f64() + bias.to_f64()).collect()
}

fn agree<T: Real>(device: &Device, rows: usize, width: usize, tolerance: f64) -> Result<()> {
    let data = Vec::from_iter(fractions::<f64>(rows * width).iter().map(|x| T::from_f64(4.0 * x + 1.0)));
    let (exact, both) = (Vec::from_iter(data.iter().map(|x| x.to_f64())), fractions::<T>(2 * width));
    let (weights, biases) = both.split_at(width);
    let (x, weight, bias) = (device.upload(&data)?, device.upload(weights)?, device.upload(biases)?);
    let expect = |out: &SliceMut<T>, name: &str, reference: &dyn Fn(&[f64]) -> Vec<f64>| {
        let expected = Vec::from_iter(exact.chunks(width).flat_map(reference));
        // A softmax is small in a wide row.
        let tolerance = if name == "softmax" { tolerance * (100.0 / width as f64).min(1.0) } else { tolerance };
        out.to_vec().map(|got| assert_close(&got, &expected, tolerance, &format!("{name} of {rows}x{width}")))
    };
    at_both_alignments(device, &data, |out| {
        kernels::centre(device, &x, out, width)?;
        expect(out, "centre", &centred)?;
        kernels::softmax(device, &x, out, width)?;
        expect(out, "softmax", &softmax)?;
        kernels::layer_norm(device, &x, out, width, Some(&weight), Some(&bias), EPSILON)?;
        expect(out, "layer_norm", &|row| normed(&centred(row), weights, biases))?;
        kernels::rms_norm(device, &x, out, width, None, EPSILON)?;
        expect(out, "rms_norm", &|row| normed(row, &vec![T::ONE; width], &vec![T::ZERO; width]))
    })
}

fn rows_of_every_width(device: &Device) -> Result<()> {
    for (rows, width) in
        [(0, 4), (70, 1), (3, 32), (17, 33), (5, 128), (5, 500), (2, 513), (2, 4096), (1, 8193), (2, 32_769)]
    {
        agree::<f32>(device, rows, width, 1e-5)?;
    }
    if device.is_gpu() {
        agree::<f32>(device, 3, 32_768, 1e-5)?;
        agree::<f64>(device, 3, 32_768, 1e-12)?;
    }
    agree::<f64>(device, 3, 100, 1e-12)?;
    agree::<f16>(device, 2, 1000, 2e-3)?;
    agree::<bf16>(device, 3, 77, 1e-2)
}

fn softmax_takes_large_and_masked_elements(device: &Device) -> Result<()> {
    let (x, mut out) = (device.upload(&[1e30f32, f32::NEG_INFINITY, 1e30])?, device.zeros(3)?);
    kernels::softmax(device, &x, &mut out, 3)?;
    assert_eq!(out.to_vec()?, [0.5, 0.0, 0.5]);
    Ok(())
}

fn bad_shapes_are_refused(device: &Device) -> Result<()> {
    let (x, mut out) = (device.zeros::<f32>(6)?, device.zeros(6)?);
    assert_refused(kernels::softmax(device, &x, &mut out, 4), "rows of 4");
    assert_refused(kernels::centre(device, &x, &mut out, 0), "rows of 0");
    assert_refused(kernels::rms_norm(device, &x, &mut out, 3, Some(&x), EPSILON), "weight or bias of 6");
    Ok(())
}

warpproof_suite::on_both_devices!(unsanitized: rows_of_every_width, softmax_takes_large_and_masked_elements, bad_shapes_are_refused);
