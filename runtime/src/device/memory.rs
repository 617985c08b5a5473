//! Untyped memory on either device. Everything here happens in the device's order.

use std::ptr::copy_nonoverlapping;

use super::{ALIGNMENT, Backend, Device, host};
use crate::Result;

impl Device {
    /// The content is unspecified, but initialised.
    pub(crate) fn allocate(&self, bytes: usize) -> Result<u64> {
        match self.backend() {
            _ if bytes == 0 => Ok(ALIGNMENT as u64),
            Backend::Cpu(_) => host::allocate(bytes),
            Backend::Gpu(gpu) => gpu.allocate(bytes),
        }
    }

    /// # Safety
    /// `address` must come from [`Self::allocate`] with `bytes`, and not be used again.
    pub(crate) unsafe fn free(&self, address: u64, bytes: usize) {
        // SAFETY: the caller's promise.
        unsafe {
            match self.backend() {
                _ if bytes == 0 => {}
                Backend::Cpu(_) => host::free(address, bytes),
                Backend::Gpu(gpu) => gpu.free(address),
            }
        }
    }

    /// # Safety
    /// The caller must have exclusive use of these bytes of this device.
    pub(crate) unsafe fn clear(&self, address: u64, bytes: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            match self.backend() {
                _ if bytes == 0 => {}
                Backend::Cpu(_) => host::pointer(address).write_bytes(0, bytes),
                Backend::Gpu(gpu) => gpu.clear(address, bytes)?,
            }
        }
        Ok(())
    }

    /// # Safety
    /// The caller must have exclusive use of as many bytes of this device at `to`.
    pub(crate) unsafe fn write(&self, to: u64, from: &[u8]) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            match self.backend() {
                _ if from.is_empty() => {}
                Backend::Cpu(_) => copy_nonoverlapping(from.as_ptr(), host::pointer(to), from.len()),
                Backend::Gpu(gpu) => gpu.write(to, from)?,
            }
        }
        Ok(())
    }

    /// Waits, and reports a failed check.
    ///
    /// # Safety
    /// `from` must be readable on this device and `to` writable on the host, for `bytes`.
    pub(crate) unsafe fn read(&self, to: *mut u8, from: u64, bytes: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            match self.backend() {
                _ if bytes == 0 => {}
                Backend::Cpu(_) => copy_nonoverlapping(host::pointer(from), to, bytes),
                Backend::Gpu(gpu) => gpu.queue_read(to, from, bytes)?,
            }
        }
        self.synchronize()
    }

    /// # Safety
    /// On this device, `from` must be readable and `to` in the caller's exclusive use, for `bytes`.
    pub(crate) unsafe fn copy(&self, to: u64, from: u64, bytes: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            match self.backend() {
                _ if bytes == 0 => {}
                Backend::Cpu(_) => copy_nonoverlapping(host::pointer(from), host::pointer(to), bytes),
                Backend::Gpu(gpu) => gpu.copy(to, from, bytes)?,
            }
        }
        Ok(())
    }
}
