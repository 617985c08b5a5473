//! Typed memory on a device.

mod access;
mod interop;
mod methods;
mod offsets;
mod region;
mod view;

use std::marker::PhantomData;

pub(crate) use access::{Loan, Order};
pub use access::{Readable, Writable};
pub use offsets::{Offset, OffsetsBuffer};
use region::Region;
pub use view::{BufferView, BufferViewMut};

use crate::device::ALIGNMENT;
use crate::{Device, Error, ErrorKind, Result};

/// The proofs assume that no buffer, length, extent or stride is larger.
const MAX_BUFFER_BYTES: usize = 1 << 48;

/// An array on a [`Device`], aligned to 256 bytes. It may be dropped while kernels still use it: it is
/// freed after them.
pub struct Buffer<T> {
    device: Device,
    address: u64,
    len: usize,
    elements: PhantomData<T>,
}

/// A part of a [`Buffer`].
#[derive(Clone, Copy)]
pub struct Slice<'a, T>(Region<'a, T>);

/// A part of a [`Buffer`] that can be written.
pub struct SliceMut<'a, T>(Region<'a, T>, PhantomData<&'a mut [T]>);

impl<T> Buffer<T> {
    /// The content is unspecified.
    pub(crate) fn new(device: &Device, len: usize) -> Result<Self> {
        const { assert!(align_of::<T>() <= ALIGNMENT, "a buffer's elements can be aligned to 256 bytes at most") };
        if len > MAX_BUFFER_BYTES / size_of::<T>().max(1) {
            let message =
                format!("out of memory: {len} elements are more than the {MAX_BUFFER_BYTES} bytes of a buffer");
            return Err(Error::new(ErrorKind::OutOfMemory, message));
        }
        let address = device.allocate(len * size_of::<T>())?;
        Ok(Self { device: device.clone(), address, len, elements: PhantomData })
    }

    fn region(&self) -> Region<'_, T> {
        Region { device: &self.device, address: self.address, len: self.len, elements: PhantomData }
    }
}

impl<T> Drop for Buffer<T> {
    fn drop(&mut self) {
        // SAFETY: the buffer owns this allocation.
        unsafe { self.device.free(self.address, self.region().bytes()) }
    }
}

impl<T> Slice<'_, T> {
    fn region(&self) -> Region<'_, T> {
        self.0
    }
}

impl<'a, T> SliceMut<'a, T> {
    fn new(region: Region<'a, T>) -> Self {
        Self(region, PhantomData)
    }

    fn region(&self) -> Region<'_, T> {
        self.0
    }
}
