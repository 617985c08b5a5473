//! Device code in a crate that is as unlike the test suite as a user's can be. It imports no prelude.

#![forbid(unsafe_code)]
#![warn(missing_docs, missing_debug_implementations, unreachable_pub, unused_qualifications, clippy::pedantic)]

/// A pixel.
#[gpu::gpu_device]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Colour {
    /// Red, green and blue.
    pub channels: [u8; 3],
    alpha: u8,
}

/// The colour without transparency.
#[gpu::gpu_device]
#[must_use]
pub fn opaque(channels: [u8; 3]) -> Colour {
    Colour { channels, alpha: OPAQUE }
}

#[gpu::gpu_device]
const OPAQUE: u8 = u8::MAX;

/// The entry of `table` that `index` names, as a grey.
#[gpu::gpu_device]
#[must_use]
pub fn shade(table: &[u8], index: usize) -> Colour {
    opaque([table[index]; 3])
}

/// The line on which `shade` reads its table.
pub const SHADE_LINE: u32 = line!() - 4;

/// Inverts each channel of the pixels that are opaque.
#[gpu::gpu_kernel(block = N, instances(N = [32, 64]))]
pub fn invert<const N: usize>(pixels: &mut [Colour], mask: Option<&[u8]>) {
    for i in gpu::grid_stride(pixels.len()) {
        let bits = if let Some(&bits) = mask.and_then(|mask| mask.first()) { bits } else { OPAQUE };
        if pixels[i].alpha == OPAQUE {
            for channel in &mut pixels[i].channels {
                *channel ^= bits;
            }
        }
    }
}
