//! Untyped memory on either device. Everything here happens in the device's order.

use std::ptr::copy_nonoverlapping;

use super::{ALIGNMENT, Backend, Device, host, pointer};
use crate::Result;
use crate::graph::Command;

/// The address of no bytes.
const DANGLING: u64 = ALIGNMENT as u64;

impl Device {
    /// The content is unspecified, but initialised.
    pub(crate) fn allocate(&self, bytes: usize) -> Result<u64> {
        match self.backend() {
            _ if bytes == 0 => Ok(DANGLING),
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
                Backend::Gpu(gpu) => gpu.recycle(address, bytes),
            }
        }
    }

    /// Zeroed host memory.
    pub(crate) fn allocate_pinned(&self, bytes: usize) -> Result<u64> {
        match self.gpu() {
            Some(gpu) if bytes > 0 => gpu.allocate_pinned(bytes),
            _ => self.allocate(bytes),
        }
    }

    /// # Safety
    /// `address` must come from [`Self::allocate_pinned`] with `bytes`, and not be in use or used again.
    pub(crate) unsafe fn free_pinned(&self, address: u64, bytes: usize) {
        // SAFETY: the caller's promise.
        unsafe {
            match self.gpu() {
                Some(gpu) if bytes > 0 => gpu.free_pinned(address),
                _ => self.free(address, bytes),
            }
        }
    }

    /// # Safety
    /// The caller must have a mutable loan of these bytes.
    pub(crate) unsafe fn clear(&self, address: u64, bytes: usize) -> Result<()> {
        if bytes == 0 || self.record(|| Command::Clear { address, bytes }) {
            return Ok(());
        }
        let _turn = self.turn()?;
        // SAFETY: the caller's promise.
        unsafe {
            match self.backend() {
                Backend::Cpu(_) => pointer(address).write_bytes(0, bytes),
                Backend::Gpu(gpu) => gpu.clear(address, bytes)?,
            }
        }
        Ok(())
    }

    /// # Safety
    /// The caller must have a loan of `from` and a mutable one of `to`, for `bytes`.
    pub(crate) unsafe fn copy(&self, to: u64, from: u64, bytes: usize) -> Result<()> {
        if bytes == 0 || self.record(|| Command::Copy { to, from, bytes }) {
            return Ok(());
        }
        let _turn = self.turn()?;
        // SAFETY: the caller's promise.
        unsafe {
            match self.backend() {
                Backend::Cpu(_) => copy_nonoverlapping(pointer(from), pointer(to), bytes),
                Backend::Gpu(gpu) => gpu.copy(to, from, bytes)?,
            }
        }
        Ok(())
    }

    /// # Safety
    /// The caller must have a mutable loan of `to`, and leave `from` as it is until the device has read it.
    pub(crate) unsafe fn queue_write(&self, to: u64, from: *const u8, bytes: usize) -> Result<()> {
        self.refuse_in_capture("an upload")?;
        let _turn = self.turn()?;
        // SAFETY: the caller's promise.
        unsafe {
            match self.backend() {
                _ if bytes == 0 => {}
                Backend::Cpu(_) => copy_nonoverlapping(from, pointer(to), bytes),
                Backend::Gpu(gpu) => gpu.queue_write(to, from, bytes)?,
            }
        }
        Ok(())
    }

    /// # Safety
    /// The caller must have a loan of `from`, and leave `to` alone until the device has written it.
    pub(crate) unsafe fn queue_read(&self, to: *mut u8, from: u64, bytes: usize) -> Result<()> {
        self.refuse_in_capture("a read-back")?;
        let _turn = self.turn()?;
        // SAFETY: the caller's promise.
        unsafe {
            match self.backend() {
                _ if bytes == 0 => {}
                Backend::Cpu(_) => copy_nonoverlapping(pointer(from), to, bytes),
                Backend::Gpu(gpu) => gpu.queue_read(to, from, bytes)?,
            }
        }
        Ok(())
    }

    /// Waits, but leaves a failed check to the next call.
    ///
    /// # Safety
    /// The caller must have a mutable loan of as many bytes at `to`.
    pub(crate) unsafe fn write(&self, to: u64, from: &[u8]) -> Result<()> {
        // SAFETY: the caller's promise, and `from` is borrowed until the wait ends.
        unsafe { self.queue_write(to, from.as_ptr(), from.len()) }?;
        self.gpu().map_or(Ok(()), |gpu| gpu.wait())
    }

    /// Waits, and reports a failed check.
    ///
    /// # Safety
    /// The caller must have a loan of `from`, and `to` must be writable, for `bytes`.
    pub(crate) unsafe fn read(&self, to: *mut u8, from: u64, bytes: usize) -> Result<()> {
        // SAFETY: the caller's promise, and nothing touches `to` until the wait ends.
        unsafe { self.queue_read(to, from, bytes) }?;
        self.synchronize()
    }
}
