//! What generic kernels know of every number.

use bytemuck::Pod;
use half::{bf16, f16};
use std::fmt::{Debug, Display};
use std::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Sub, SubAssign};

/// Keeps other types out: a kernel could not see their implementation.
pub trait Sealed {}

/// Every integer up to 64 bits and every float.
///
/// Conversions do what `as` does. Those of `f16` and `bf16` go by way of `f32`, but for `from_f64`, which is `half`'s.
pub trait Scalar:
    Sealed
    + Pod
    + Send
    + Sync
    + PartialOrd
    + Debug
    + Display
    + Default
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + AddAssign
    + SubAssign
    + MulAssign
    + DivAssign
{
    /// Zero.
    const ZERO: Self;
    /// One.
    const ONE: Self;
    /// What no value is below: `MIN`, or negative infinity.
    const LOWEST: Self;
    /// What no value is above: `MAX`, or infinity.
    const HIGHEST: Self;

    /// `value as Self`.
    fn from_f32(value: f32) -> Self;
    /// `self as f32`.
    fn to_f32(self) -> f32;
    /// `value as Self`.
    fn from_f64(value: f64) -> Self;
    /// `self as f64`.
    fn to_f64(self) -> f64;
    /// `value as Self`.
    fn from_usize(value: usize) -> Self;
    /// `min`, under a name that does not clash with [`Ord`]'s. Of a NaN and a number it is the number.
    fn lesser(self, other: Self) -> Self;
    /// `max`, under a name that does not clash with [`Ord`]'s. Of a NaN and a number it is the number.
    fn greater(self, other: Self) -> Self;
}

macro_rules! scalars {
    ($lowest:ident, $highest:ident: $($ty:ty)*) => {$(
        impl Sealed for $ty {}
        impl Scalar for $ty {
            const ZERO: Self = 0 as Self;
            const ONE: Self = 1 as Self;
            const LOWEST: Self = Self::$lowest;
            const HIGHEST: Self = Self::$highest;

            #[inline] fn from_f32(value: f32) -> Self { value as Self }
            #[inline] fn to_f32(self) -> f32 { self as f32 }
            #[inline] fn from_f64(value: f64) -> Self { value as Self }
            #[inline] fn to_f64(self) -> f64 { self as f64 }
            #[inline] fn from_usize(value: usize) -> Self { value as Self }
            #[inline] fn lesser(self, other: Self) -> Self { self.min(other) }
            #[inline] fn greater(self, other: Self) -> Self { self.max(other) }
        }
    )*};
}
scalars!(MIN, MAX: u8 u16 u32 u64 usize i8 i16 i32 i64 isize);
scalars!(NEG_INFINITY, INFINITY: f32 f64);

macro_rules! halves {
    ($($ty:ty)*) => {$(
        impl Sealed for $ty {}
        impl Scalar for $ty {
            const ZERO: Self = Self::ZERO;
            const ONE: Self = Self::ONE;
            const LOWEST: Self = Self::NEG_INFINITY;
            const HIGHEST: Self = Self::INFINITY;

            #[inline] fn from_f32(value: f32) -> Self { Self::from_f32(value) }
            #[inline] fn to_f32(self) -> f32 { self.to_f32() }
            #[inline] fn from_f64(value: f64) -> Self { Self::from_f64(value) }
            #[inline] fn to_f64(self) -> f64 { self.to_f64() }
            #[inline] fn from_usize(value: usize) -> Self { Self::from_f32(value as f32) }
            #[inline] fn lesser(self, other: Self) -> Self { Self::from_f32(self.to_f32().min(other.to_f32())) }
            #[inline] fn greater(self, other: Self) -> Self { Self::from_f32(self.to_f32().max(other.to_f32())) }
        }
    )*};
}
halves!(f16 bf16);
