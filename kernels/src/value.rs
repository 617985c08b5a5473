//! A result that is still on its device.

use std::ops::Deref;

use warpproof::{Buffer, Device, Result, Scalar};

/// One number that a kernel leaves on its device. [`get`](Self::get) waits for it; `&*value` is a buffer of one
/// element, which another kernel can read without the host's waiting.
#[derive(Debug)]
pub struct Value<T>(Buffer<T>);

impl<T: Scalar> Value<T> {
    /// The value that `launch` queues a write of, into a buffer of one element.
    pub fn written_by(device: &Device, launch: impl FnOnce(&mut Buffer<T>) -> Result<()>) -> Result<Self> {
        let mut cell = device.scratch(1)?;
        launch(&mut cell).map(|()| Self(cell))
    }

    /// Waits for the device and reads the number back.
    pub fn get(&self) -> Result<T> {
        let mut value = [T::ZERO];
        self.0.copy_to(&mut value).map(|()| value[0])
    }
}

impl<T> Deref for Value<T> {
    type Target = Buffer<T>;

    fn deref(&self) -> &Buffer<T> {
        &self.0
    }
}
