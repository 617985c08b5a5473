//! The argument of an `Offsets` parameter.

use std::fmt::Display;
use std::ops::Deref;
use std::sync::Arc;

use bytemuck::Pod;

use crate::{Buffer, Device, Error, Result};

/// The element types of offsets: `u32`, `u64` and `usize`.
pub trait Offset: Pod + Ord + Display + Sealed {}

pub trait Sealed {}

impl Sealed for u32 {}
impl Sealed for u64 {}
impl Sealed for usize {}
impl<T: Pod + Ord + Display + Sealed> Offset for T {}

/// A buffer that is known not to be empty and never to decrease, and that cannot be changed.
/// [`Device::offsets`] makes one.
#[derive(Debug)]
pub struct OffsetsBuffer<T = u32>(Buffer<T>);

impl<T: Offset> OffsetsBuffer<T> {
    /// Takes over offsets that were computed on the device. It reads them back to check them.
    pub fn new(starts: Buffer<T>) -> Result<Self> {
        // A graph that owns the memory too could still write it.
        let starts = if Arc::strong_count(&starts.allocation) > 1 { starts.to_buffer()? } else { starts };
        check(&starts.to_vec()?)?;
        Ok(Self(starts))
    }

    pub(crate) fn upload(device: &Device, starts: &[T]) -> Result<Self> {
        check(starts)?;
        device.upload(starts).map(Self)
    }
}

impl<T> Deref for OffsetsBuffer<T> {
    type Target = Buffer<T>;

    fn deref(&self) -> &Buffer<T> {
        &self.0
    }
}

fn check<T: Offset>(starts: &[T]) -> Result<()> {
    if starts.is_empty() {
        return Err(Error::invalid("n ranges need n + 1 offsets, and there is none; `[0]` is no ranges".into()));
    }
    let Some(before) = starts.windows(2).position(|pair| pair[0] > pair[1]) else { return Ok(()) };
    let after = before + 1;
    Err(Error::invalid(format!(
        "offsets must not decrease, but offset {before} is {} and offset {after} is {}",
        starts[before], starts[after]
    )))
}
