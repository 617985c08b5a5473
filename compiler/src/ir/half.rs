//! The bits of `f16` and `bf16`. The crate `half` would be built a second time for this, at a cost of seconds.

use super::Scalar;

/// The digits after the point, and the bias of the exponent.
fn format(ty: Scalar) -> (i32, i32) {
    if ty == Scalar::F16 { (10, 15) } else { (7, 127) }
}

fn infinity(digits: i32) -> u16 {
    0x7fff >> digits << digits
}

/// Rounds to the nearest, and a tie to the even one.
pub(super) fn encode(ty: Scalar, value: f32) -> u16 {
    let (digits, bias) = format(ty);
    let magnitude = f64::from(value.abs());
    let exponent = ((magnitude.to_bits() >> 52) as i32 - 1023).max(1 - bias);
    // A carry out of the digits goes into the exponent, as it should.
    let steps = (magnitude * 2f64.powi(digits - exponent)).round_ties_even();
    let bits = (f64::from((exponent + bias - 1) << digits) + steps).min(infinity(digits).into()) as u16;
    u16::from(value.is_sign_negative()) << 15 | bits | u16::from(value.is_nan()) << (digits - 1)
}

pub(super) fn decode(ty: Scalar, bits: u16) -> f64 {
    let (digits, bias) = format(ty);
    let (exponent, fraction) = (i32::from(bits & 0x7fff) >> digits, bits & ((1 << digits) - 1));
    let magnitude = match (bits & infinity(digits) == infinity(digits), fraction) {
        (true, 0) => f64::INFINITY,
        (true, _) => f64::NAN,
        _ => f64::from(fraction | u16::from(exponent > 0) << digits) * 2f64.powi(exponent.max(1) - bias - digits),
    };
    if bits >> 15 == 1 { -magnitude } else { magnitude }
}

#[cfg(test)]
mod tests {
    use super::*;
    use ::half::{bf16, f16};

    #[test]
    fn agrees_with_the_crate_half() {
        let same = |a: f64, b: f64| a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan();
        for bits in 0..=u16::MAX {
            assert!(same(decode(Scalar::F16, bits), f16::from_bits(bits).to_f64()), "{bits:#x}");
            assert!(same(decode(Scalar::Bf16, bits), bf16::from_bits(bits).to_f64()), "{bits:#x}");
            // Each tie of either format, and its neighbours.
            for low in [0, 1, 0x0fff, 0x1000, 0x1001, 0x3000, 0x7fff, 0x8000, 0x8001] {
                let value = f32::from_bits(u32::from(bits) << 16 | low);
                assert!(
                    same(decode(Scalar::F16, encode(Scalar::F16, value)), f16::from_f32(value).to_f64()),
                    "{value}"
                );
                assert!(
                    same(decode(Scalar::Bf16, encode(Scalar::Bf16, value)), bf16::from_f32(value).to_f64()),
                    "{value}"
                );
            }
        }
    }
}
