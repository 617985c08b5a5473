//! The softmax of each row of a matrix, from one generic kernel for `f32` and `bf16`. Every listed instance is checked
//! and compiled with the program, and generic host code can launch them.

use warpproof::collectives::{block_max, block_sum};
use warpproof::prelude::*;
use warpproof::{Instance, Result};

/// A block takes a row. The arithmetic is in `f32`, whatever is stored.
#[gpu_kernel(block = 256, instances(T = [f32, bf16]), fma)]
pub fn softmax<T: Float>(input: &[T], output: &mut [T], columns: usize) {
    assert!(input.len() == grid_dim().x * columns && output.len() == input.len());
    let start = block_idx().x * columns;
    let (input, output) = (&input[start..start + columns], &mut output[start..start + columns]);

    // With the largest value taken away, no exponential can overflow.
    let largest = block_max(block_stride(columns).fold(f32::NEG_INFINITY, |most, i| most.max(input[i].to_f32())));
    let weight = |i: usize| (input[i].to_f32() - largest).exp();
    let scale = 1.0 / block_sum(block_stride(columns).map(weight).sum::<f32>());
    for i in block_stride(columns) {
        output[i] = T::from_f32(weight(i) * scale);
    }
}

const ROWS: usize = 20;
const COLUMNS: usize = 1000;

fn run<T: Float>(device: &Device, tolerance: f64) -> Result<()>
where
    softmax: Instance<T>,
{
    let input: Vec<T> = (0..ROWS * COLUMNS).map(|i| T::from_f32(100.0 + 4.0 * (i as f32).sin())).collect();
    let mut output = device.zeros(input.len())?;
    softmax::launch::<T>(device, blocks(ROWS), &device.upload(&input)?, &mut output, COLUMNS)?;
    let output = output.to_vec()?;
    println!("{}: {:?}...", std::any::type_name::<T>(), &output[..3]);

    for (got, row) in output.chunks(COLUMNS).zip(input.chunks(COLUMNS)) {
        let total: f64 = row.iter().map(|x| x.to_f64().exp()).sum();
        assert!(got.iter().zip(row).all(|(got, x)| (got.to_f64() * total / x.to_f64().exp() - 1.0).abs() < tolerance));
    }
    Ok(())
}

fn main() -> Result<()> {
    let device = Device::best()?;
    println!("Running on: {device}");
    run::<f32>(&device, 1e-5)?;
    run::<bf16>(&device, 5e-3)
}
