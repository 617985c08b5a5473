//! What generic kernels know of every float.

use super::scalar::Scalar;
use half::{bf16, f16};
use std::ops::Neg;

/// Defines the trait and its implementations from the list of the functions that std has for one argument.
macro_rules! floats {
    ($($name:ident)*) => {
        /// `f16`, `bf16`, `f32` and `f64`.
        ///
        /// For the halves each function is computed in `f32` and then rounded, but `mul_add`, which rounds once.
        pub trait Float: Scalar + Neg<Output = Self> {
            /// Infinity.
            const INFINITY: Self;
            /// Negative infinity.
            const NEG_INFINITY: Self;
            /// Not a number.
            const NAN: Self;
            /// The distance from 1 to the next greater number.
            const EPSILON: Self;

            $(
                #[doc = concat!("As [`f32::", stringify!($name), "`].")]
                fn $name(self) -> Self;
            )*
            /// `1 / sqrt(self)`, which a GPU approximates in one instruction.
            fn rsqrt(self) -> Self;
            /// As [`f32::powf`].
            fn powf(self, exponent: Self) -> Self;
            /// `self * factor + addend`, rounded once.
            fn mul_add(self, factor: Self, addend: Self) -> Self;
            /// As [`f32::min`].
            #[inline]
            fn min(self, other: Self) -> Self {
                self.lesser(other)
            }
            /// As [`f32::max`].
            #[inline]
            fn max(self, other: Self) -> Self {
                self.greater(other)
            }
            /// As [`f32::is_nan`].
            #[inline]
            fn is_nan(self) -> bool {
                self.to_f64().is_nan()
            }
            /// As [`f32::is_finite`].
            #[inline]
            fn is_finite(self) -> bool {
                self.to_f64().is_finite()
            }
        }

        floats!(f32, to_f32, from_f32, f32::mul_add; $($name)*);
        floats!(f64, to_f64, from_f64, f64::mul_add; $($name)*);
        floats!(f16, to_f32, from_f32, mul_add_of_halves; $($name)*);
        floats!(bf16, to_f32, from_f32, mul_add_of_halves; $($name)*);
    };
    ($ty:ty, $widen:ident, $round:ident, $mul_add:path; $($name:ident)*) => {
        impl Float for $ty {
            const INFINITY: Self = Self::INFINITY;
            const NEG_INFINITY: Self = Self::NEG_INFINITY;
            const NAN: Self = Self::NAN;
            const EPSILON: Self = Self::EPSILON;

            $(#[inline] fn $name(self) -> Self { Self::$round(self.$widen().$name()) })*
            #[inline] fn rsqrt(self) -> Self { Self::$round(self.$widen().sqrt().recip()) }
            #[inline] fn powf(self, exponent: Self) -> Self { Self::$round(self.$widen().powf(exponent.$widen())) }
            #[inline] fn mul_add(self, factor: Self, addend: Self) -> Self { $mul_add(self, factor, addend) }
        }
    };
}
floats!(abs sqrt recip exp exp2 ln log2 sin cos tanh floor ceil round);

/// Rounds the exact result to an `f32` whose last bit is set if anything was lost. The second rounding, to far fewer
/// digits, then gives what a single one would.
fn mul_add_of_halves<T: Scalar>(a: T, b: T, c: T) -> T {
    let (product, addend) = (a.to_f64() * b.to_f64(), c.to_f64());
    let sum = product + addend;
    let rounded = sum as f32;
    // The product is exact, and Knuth's two-sum gives what the sum lost.
    let addend_kept = sum - product;
    let lost = (sum - f64::from(rounded)) + ((product - (sum - addend_kept)) + (addend - addend_kept));
    T::from_f32(match lost {
        _ if !rounded.is_finite() || rounded.to_bits() & 1 == 1 || lost == 0.0 => rounded,
        0.0.. => rounded.next_up(),
        _ => rounded.next_down(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mul_add_of_halves_rounds_once() {
        // The product lies exactly between two values, so an addend that even `f64` loses decides.
        let (a, b) = (bf16::from_f32(1.0625), bf16::from_f32(1.0625));
        let tiny = bf16::from_f32(1e-30);
        assert_eq!(a.mul_add(b, bf16::ZERO).to_f32(), 1.125);
        assert_eq!(a.mul_add(b, tiny).to_f32(), 1.125 + 1.0 / 128.0);
        assert_eq!(a.mul_add(b, -tiny).to_f32(), 1.125);
        assert_eq!(f16::MAX.mul_add(f16::MAX, f16::ONE), f16::INFINITY);
    }
}
