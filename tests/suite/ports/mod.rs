//! Kernels that working programs have, written from their mathematical definitions.

mod quantised;
mod rms_norm;
mod rotary;
mod sparse;

/// Scattered over -1 to 1, and the same on every run.
fn noise(i: usize) -> f32 {
    let scrambled = (i as u32).wrapping_mul(2_654_435_761);
    f32::from(((scrambled ^ scrambled >> 15).wrapping_mul(2_246_822_519) >> 16) as i16) / 32_768.0
}

/// The `tolerance` is absolute below 1, and relative above.
#[track_caller]
fn assert_close<T: warpproof::Scalar>(got: &[T], expected: &[f64], tolerance: f64) {
    assert_eq!(got.len(), expected.len());
    for (i, (got, expected)) in got.iter().zip(expected).enumerate() {
        let error = (got.to_f64() - expected).abs();
        assert!(error <= tolerance * expected.abs().max(1.0), "element {i} is {got}, not {expected}");
    }
}
