//! Makes and compares data on the GPU, where gigabytes take no time.

use anyhow::{Result, ensure};
use warpproof::Instance;
use warpproof::prelude::*;

const GRID: usize = 1024;

/// A bijection that mixes well.
#[gpu_device]
pub fn scramble(mut word: u32) -> u32 {
    for _ in 0..3 {
        word = (word ^ word >> 15).wrapping_mul(0x2c1b_3c6d);
    }
    word
}

#[gpu_kernel(block = 256, instances(T = [u8, u32, u64]))]
pub fn fill_words<T: Scalar>(seed: usize, mask: u64, out: &mut [T]) {
    for i in grid_stride(out.len()) {
        let low = scramble(seed.wrapping_add(i) as u32);
        out[i] = T::from_usize(((u64::from(scramble(low)) << 32 | u64::from(low)) & mask) as usize);
    }
}

#[gpu_kernel(block = 256, instances(T = [f16, f32, f64]))]
pub fn fill_fractions<T: Scalar>(seed: usize, out: &mut [T]) {
    for i in grid_stride(out.len()) {
        out[i] = T::from_f32((scramble(seed.wrapping_add(i) as u32) >> 8) as f32 / 16_777_216.0);
    }
}

#[gpu_kernel(block = 256, instances(T = [u32, u64, f32, f64]))]
pub fn count_differences<T: Scalar>(a: &[T], b: &[T], tolerance: f64, count: &[Atomic<u32>]) {
    assert!(a.len() == b.len());
    for i in grid_stride(a.len()) {
        let close = (a[i].to_f64() - b[i].to_f64()).abs() < tolerance * b[i].to_f64().abs();
        if a[i] != b[i] && !close {
            count[0].fetch_add(1, Relaxed);
        }
    }
}

/// Random in the bits of `mask`, and else zero.
pub fn words<T: Scalar>(device: &Device, len: usize, seed: usize, mask: u64) -> Result<Buffer<T>>
where
    fill_words: Instance<T>,
{
    let mut out = device.scratch(len)?;
    fill_words::launch::<T>(device, blocks(GRID), seed, mask, &mut out)?;
    Ok(out)
}

/// From 0 to 1.
pub fn fractions<T: Scalar>(device: &Device, len: usize, seed: usize) -> Result<Buffer<T>>
where
    fill_fractions: Instance<T>,
{
    let mut out = device.scratch(len)?;
    fill_fractions::launch::<T>(device, blocks(GRID), seed, &mut out)?;
    Ok(out)
}

/// Fails unless each of ours is the peer's, within this part of it.
pub fn agree<T: Scalar>(device: &Device, ours: &dyn Readable<T>, peers: &dyn Readable<T>, tolerance: f64) -> Result<()>
where
    count_differences: Instance<T>,
{
    let mut count = device.zeros(1)?;
    count_differences::launch::<T>(device, blocks(GRID), ours, peers, tolerance, &mut count)?;
    let count = count.to_vec()?[0];
    ensure!(count == 0, "{count} of {} results differ from the peer's", ours.len());
    Ok(())
}
