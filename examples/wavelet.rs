//! One level of a 6-tap Daubechies wavelet transform, with a thread for each pair of outputs. The filter is a
//! `#[gpu_device]` function of another module.

mod daubechies;

use warpproof::prelude::*;

/// Splits `signal` into a smooth half and the details that this leaves out.
#[gpu_kernel(block = 256, fma)]
pub fn wavelet(signal: &[f32], smooth: &mut [f32], detail: &mut [f32]) {
    assert!(signal.len() >= 4 && signal.len() == 2 * smooth.len() && smooth.len() == detail.len());
    let i = global_idx().x;
    if i < smooth.len() {
        (smooth[i], detail[i]) = daubechies::filter(signal, i);
    }
}

const LEN: usize = 10_000;

fn main() -> warpproof::Result<()> {
    let device = Device::best()?;
    println!("Running on: {device}");

    // A slow wave, with one click in it.
    let mut signal: Vec<f32> = (0..LEN).map(|i| (i as f32 / LEN as f32 * std::f32::consts::TAU).sin()).collect();
    signal[6000] += 1.0;

    let mut output = device.zeros(LEN)?;
    let (mut smooth, mut detail) = output.split_at_mut(LEN / 2)?;
    wavelet::launch(&device, threads(LEN / 2), &device.upload(&signal)?, &mut smooth, &mut detail)?;
    let output = output.to_vec()?;

    let clicks: Vec<usize> = (0..LEN / 2).filter(|i| output[LEN / 2 + i].abs() > 0.01).map(|i| 2 * i).collect();
    println!("The details are near zero, but for the windows that start at {clicks:?}");
    assert!(output.iter().zip(daubechies::reference(&signal)).all(|(got, expected)| (got - expected).abs() < 1e-5));
    Ok(())
}
