//! Single instructions of the GPU that Rust has no name for.

use super::float::Float;
use super::intrinsic::{BytePermute, Dp4a, FastExp2};
use bytemuck::Pod;

/// `1 / sqrt(x)`. A GPU approximates it, so the last bits may differ between devices.
#[inline]
pub fn rsqrt<T: Float>(x: T) -> T {
    x.rsqrt()
}

/// `2` to the power `x`. A GPU approximates it in one instruction, so the last bits may differ between devices.
#[inline]
pub fn fast_exp2(x: f32) -> f32 {
    x.fast_exp2()
}

/// `c` plus the dot product of the four bytes of `a` and `b`, wrapping. Bytes of an `i32` are signed, of a `u32` not.
///
/// ```
/// assert_eq!(warpproof::dp4a(0x01_02_03_ff, 0x01_01_01_02, 10), 14);
/// assert_eq!(warpproof::dp4a(0x01_02_03_ffu32, 0x01_01_01_02, 10), 526);
/// ```
#[inline]
pub fn dp4a<T: Dp4a>(a: T, b: T, c: T) -> T {
    a.dp4a(b, c)
}

/// Picks four of the eight bytes of `a` (0 to 3) and `b` (4 to 7): CUDA's `__byte_perm`. The low three bits of
/// each of the four lowest hexadecimal digits of `selector` name one byte of the result.
///
/// ```
/// assert_eq!(warpproof::byte_permute(0x33_22_11_00, 0x77_66_55_44, 0x0527), 0x00_55_22_77);
/// ```
#[inline]
pub fn byte_permute(a: u32, b: u32, selector: u32) -> u32 {
    a.byte_permute(b, selector)
}

/// The bits of plain data as other plain data of the same size.
#[inline]
pub fn bit_cast<A: Pod, B: Pod>(value: A) -> B {
    bytemuck::cast(value)
}
