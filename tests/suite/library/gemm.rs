//! The products on the tensor cores, against f64.

use super::{assert_close, assert_refused, fractions};
use warpproof::Result;
use warpproof::prelude::*;
use warpproof_kernels::gemm::Half;
use warpproof_kernels::{gemm, gemm_batched, linear_gelu};

/// The count, `m`, `k` and `n`. On an H100 the large ones take each shape of tile, in parts and in pairs of blocks too.
fn shapes(device: &Device) -> Vec<[usize; 4]> {
    let large = [
        [1, 16, 1096, 520],
        [3, 60, 4100, 61],
        [1, 1000, 328, 1016],
        [1, 500, 8200, 510],
        [1, 1280, 136, 1270],
        [1, 1530, 200, 1536],
        [1, 2100, 4200, 9],
        [1, 4090, 520, 4096],
        [3, 2100, 333, 1901],
        [1, 3001, 1001, 3001],
        [300, 120, 136, 250],
    ];
    let small = [[1, 0, 3, 5], [1, 3, 0, 5], [1, 9, 13, 1], [1, 1, 1, 3], [2, 67, 70, 9]];
    let count = if device.is_gpu() { warpproof_suite::size(large.len(), 3) } else { 0 };
    small.into_iter().chain(large.into_iter().take(count)).collect()
}

/// A batch over dense data, which is stored by columns if `transposed`.
fn batch<T: Half>(
    data: &Buffer<T>,
    [count, rows, columns]: [usize; 3],
    transposed: bool,
) -> Result<BufferView<'_, T, 3>> {
    match transposed {
        true => Ok(BufferView::new(data, [count, columns, rows])?.each_transposed()),
        false => BufferView::new(data, [count, rows, columns]),
    }
}

/// Compares up to about 5000 elements from all over `got` with `finish` of their exact sum and their column.
fn check<T: Half>(got: &[T], factors: [(&[T], BufferView<T, 3>); 2], finish: impl Fn(f64, usize) -> f64) {
    let ([_, m, k], n) = (factors[0].1.shape(), factors[1].1.shape()[2]);
    let element = |(data, view): (&[T], BufferView<T, 3>), [matrix, row, column]: [usize; 3]| {
        let [next, down, across] = view.strides();
        data[matrix * next + row * down + column * across].to_f64()
    };
    let exact = |at: usize| {
        let (matrix, row, column) = (at / n / m, at / n % m, at % n);
        let term = |depth| element(factors[0], [matrix, row, depth]) * element(factors[1], [matrix, depth, column]);
        finish((0..k).map(term).sum(), column)
    };
    let places = (0..got.len()).rev().step_by(got.len() / 10_000 * 2 + 1);
    let (got, expected): (Vec<T>, Vec<f64>) = places.map(|at| (got[at], exact(at))).unzip();
    assert_close(&got, &expected, 1.0 / 256.0, &format!("{:?} by {:?}", factors[0].1, factors[1].1));
}

fn products_of<T: Half>(device: &Device, orders: &[[bool; 2]]) -> Result<()> {
    for [count, m, k, n] in shapes(device) {
        let (a, b) = (fractions::<T>(count * m * k), fractions::<T>(count * k * n));
        let (a_there, b_there) = (device.upload(&a)?, device.upload(&b)?);
        for [a_transposed, b_transposed] in orders {
            let (left, right) =
                (batch(&a_there, [count, m, k], *a_transposed)?, batch(&b_there, [count, k, n], *b_transposed)?);
            let mut c = device.upload(&vec![T::HIGHEST; count * m * n])?;
            gemm_batched(device, left, right, BufferViewMut::new(&mut c, [count, m, n])?)?;
            check(&c.to_vec()?, [(&a, left), (&b, right)], |sum, _| sum);
        }
    }
    Ok(())
}

fn products(device: &Device) -> Result<()> {
    products_of::<bf16>(device, &[[false, false], [false, true], [true, false], [true, true]])?;
    products_of::<f16>(device, &[[false, false], [true, true]])
}

fn in_a_graph(device: &Device) -> Result<()> {
    for [count, m, k, n] in shapes(device) {
        let (a, b) = (fractions::<bf16>(count * m * k), fractions::<bf16>(count * k * n));
        let (a_there, b_there, mut c) = (device.upload(&a)?, device.upload(&b)?, device.zeros(count * m * n)?);
        let (left, right) = (batch(&a_there, [count, m, k], false)?, batch(&b_there, [count, k, n], true)?);
        device.capture(|| gemm_batched(device, left, right, BufferViewMut::new(&mut c, [count, m, n])?))?.replay()?;
        check(&c.to_vec()?, [(&a, left), (&b, right)], |sum, _| sum);
    }
    Ok(())
}

fn fused_bias_and_gelu(device: &Device) -> Result<()> {
    let gelu = |x: f64| x / 2.0 * (1.0 + ((2.0 / std::f64::consts::PI).sqrt() * (x + 0.044715 * x.powi(3))).tanh());
    for [_, m, k, n] in shapes(device) {
        let [x, weight, bias] = [m * k, n * k, n].map(fractions::<bf16>);
        let (x_there, weight_there, bias_there) = (device.upload(&x)?, device.upload(&weight)?, device.upload(&bias)?);
        let (left, right) = (BufferView::new(&x_there, [m, k])?, BufferView::new(&weight_there, [n, k])?);
        let mut out = device.upload(&vec![bf16::NAN; m * n])?;
        linear_gelu(device, left, right, &bias_there, BufferViewMut::new(&mut out, [m, n])?)?;
        let factors = [(&x[..], left.batched()), (&weight[..], right.transposed().batched())];
        check(&out.to_vec()?, factors, |sum, column| gelu(sum + bias[column].to_f64()));
    }
    Ok(())
}

/// With a `k` so long that the sum is made in parts, on every device.
fn a_shifted_factor_a_repeated_one_and_a_transposed_product(device: &Device) -> Result<()> {
    let [count, m, k, n] = [2, 5, 1096, 7];
    let (a, b) = (fractions::<f16>(1 + count * m * k), fractions::<f16>(k * n));
    let (a_all, b_there, mut c) = (device.upload(&a)?, device.upload(&b)?, device.zeros(count * m * n)?);
    let shifted = a_all.slice(1..)?;
    let (left, right) =
        (BufferView::new(&shifted, [count, m, k])?, BufferView::strided(&b_there, [count, k, n], [0, n, 1])?);
    gemm_batched(device, left, right, BufferViewMut::new(&mut c, [count, n, m])?.each_transposed())?;
    check(&c.to_vec()?, [(&b, right.each_transposed()), (&a[1..], left.each_transposed())], |sum, _| sum);
    Ok(())
}

fn shapes_must_match(device: &Device) -> Result<()> {
    let (data, mut out) = (device.zeros::<f16>(6)?, device.zeros(6)?);
    let a = BufferView::new(&data, [2, 3])?;
    assert_refused(gemm(device, a, a, BufferViewMut::new(&mut out, [2, 3])?), "do not match");
    assert_refused(gemm(device, a, a.transposed(), BufferViewMut::new(&mut out, [2, 3])?), "another shape");
    assert_refused(linear_gelu(device, a, a, &data, BufferViewMut::new(&mut out, [2, 2])?), "the bias");
    Ok(())
}

warpproof_suite::on_both_devices!(unsanitized: products, in_a_graph, fused_bias_and_gelu, a_shifted_factor_a_repeated_one_and_a_transposed_product, shapes_must_match);
