//! The 6-tap Daubechies filters, which both wavelet examples use.

use warpproof::prelude::*;

/// The low-pass filter. The high-pass one is its mirror image, with every other sign turned.
#[gpu_device]
const LOW: [f32; 6] = [0.332_670_55, 0.806_891_5, 0.459_877_5, -0.135_011_02, -0.085_441_27, 0.035_226_29];

/// Smooth value and detail number `i` of a signal that repeats. `i` is below half its length.
#[gpu_device]
pub fn filter(signal: &[f32], i: usize) -> (f32, f32) {
    let (mut smooth, mut detail) = (0.0, 0.0);
    for tap in 0..6 {
        let at = 2 * i + tap;
        let sample = signal[if at < signal.len() { at } else { at - signal.len() }];
        smooth += LOW[tap] * sample;
        detail += if tap % 2 == 0 { LOW[5 - tap] } else { -LOW[5 - tap] } * sample;
    }
    (smooth, detail)
}

/// One level in plain Rust, with the filters from their closed form: the smooth half, and then the details.
pub fn reference(signal: &[f32]) -> Vec<f32> {
    let a = 10f64.sqrt();
    let b = (5.0 + 2.0 * a).sqrt();
    let low =
        [1.0 + a + b, 5.0 + a + 3.0 * b, 10.0 - 2.0 * (a - b), 10.0 - 2.0 * (a + b), 5.0 + a - 3.0 * b, 1.0 + a - b];
    let high = [low[5], -low[4], low[3], -low[2], low[1], -low[0]];
    let apply = |taps: [f64; 6], start: usize| {
        let terms = (0..6).map(|tap| taps[tap] * f64::from(signal[(start + tap) % signal.len()]));
        (terms.sum::<f64>() / (16.0 * 2f64.sqrt())) as f32
    };
    [low, high].into_iter().flat_map(|taps| (0..signal.len()).step_by(2).map(move |start| apply(taps, start))).collect()
}
