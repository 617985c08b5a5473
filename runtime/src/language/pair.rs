//! Two halves in one register.

use super::float::Float;
use super::scalar::Scalar;
use bytemuck::{Pod, Zeroable};
use half::{bf16, f16};
use std::ops::{Add, AddAssign, Mul, MulAssign, Neg, Sub, SubAssign};

macro_rules! pair {
    ($pair:ident of $half:ident) => {
        #[doc = concat!("Two [`", stringify!($half), "`](struct@", stringify!($half), ") in 32 bits.")]
        /// A GPU works on both in one instruction.
        #[allow(non_camel_case_types)]
        #[derive(Clone, Copy, Debug, Default, PartialEq)]
        #[repr(C, align(4))]
        pub struct $pair($half, $half);

        // SAFETY: zero bits are two valid halves.
        unsafe impl Zeroable for $pair {}
        // SAFETY: the two halves fill its four bytes, and any bits are a valid half.
        unsafe impl Pod for $pair {}

        impl $pair {
            /// The pair of `low`, which comes first in memory, and `high`.
            #[inline]
            pub const fn new(low: $half, high: $half) -> Self {
                Self(low, high)
            }

            /// The pair that holds `value` twice.
            #[inline]
            pub const fn splat(value: $half) -> Self {
                Self(value, value)
            }

            /// The first half.
            #[inline]
            pub const fn low(self) -> $half {
                self.0
            }

            /// The second half.
            #[inline]
            pub const fn high(self) -> $half {
                self.1
            }

            /// `self * factor + addend` for each half, rounded once.
            #[inline]
            pub fn mul_add(self, factor: Self, addend: Self) -> Self {
                Self(self.0.mul_add(factor.0, addend.0), self.1.mul_add(factor.1, addend.1))
            }

            /// The lesser of each two halves, as [`f32::min`].
            #[inline]
            pub fn min(self, other: Self) -> Self {
                Self(self.0.lesser(other.0), self.1.lesser(other.1))
            }

            /// The greater of each two halves, as [`f32::max`].
            #[inline]
            pub fn max(self, other: Self) -> Self {
                Self(self.0.greater(other.0), self.1.greater(other.1))
            }

            /// The pair whose first half is the low 16 bits.
            #[inline]
            pub const fn from_bits(bits: u32) -> Self {
                Self($half::from_bits(bits as u16), $half::from_bits((bits >> 16) as u16))
            }

            /// The bits of both halves, the first in the low 16.
            #[inline]
            pub const fn to_bits(self) -> u32 {
                self.0.to_bits() as u32 | (self.1.to_bits() as u32) << 16
            }
        }

        impl Neg for $pair {
            type Output = Self;

            #[inline]
            fn neg(self) -> Self {
                Self(-self.0, -self.1)
            }
        }

        pair!($pair: Add add AddAssign add_assign, Sub sub SubAssign sub_assign, Mul mul MulAssign mul_assign);
    };
    ($pair:ident: $($Op:ident $op:ident $Assign:ident $assign:ident),*) => {$(
        impl $Op for $pair {
            type Output = Self;

            #[inline]
            fn $op(self, other: Self) -> Self {
                Self(self.0.$op(other.0), self.1.$op(other.1))
            }
        }

        impl $Assign for $pair {
            #[inline]
            fn $assign(&mut self, other: Self) {
                *self = self.$op(other);
            }
        }
    )*};
}
pair!(f16x2 of f16);
pair!(bf16x2 of bf16);
