//! Buffers as arguments of cudarc's calls.

use std::marker::PhantomData;
use std::sync::Arc;

use cudarc::driver::sys::CUdeviceptr;
use cudarc::driver::{CudaStream, DevicePtr, DevicePtrMut, DeviceSlice, SyncOnDrop};

use super::Region;
use crate::{Buffer, Error, Result, SliceMut};

/// A buffer that is lent to what takes cudarc's `DevicePtr` or `DevicePtrMut`, such as NCCL and cuBLAS.
///
/// A call on the device's own stream is in order with its launches. For any other stream the host waits, before the
/// call and after it.
pub struct Lent<'a, T> {
    stream: &'a Arc<CudaStream>,
    address: u64,
    len: usize,
    /// It stays on its thread, since a per-thread stream does.
    borrow: PhantomData<(&'a mut [T], *mut T)>,
}

impl<T> Buffer<T> {
    /// Lends it to cudarc's calls, without a copy. An error on the CPU and in a capture.
    pub fn as_cudarc(&mut self) -> Result<Lent<'_, T>> {
        Lent::new(self.region())
    }
}

impl<T> SliceMut<'_, T> {
    /// Lends it to cudarc's calls, without a copy. An error on the CPU and in a capture.
    pub fn as_cudarc(&mut self) -> Result<Lent<'_, T>> {
        Lent::new(self.region())
    }
}

impl<'a, T> Lent<'a, T> {
    fn new(region: Region<'a, T>) -> Result<Self> {
        let device = region.device();
        device.refuse_in_capture("a call of cudarc's")?;
        let on_cpu = || Error::invalid("cudarc cannot reach a buffer of the CPU; make it on `Device::cuda`".into());
        let gpu = device.gpu().ok_or_else(on_cpu)?;
        gpu.own_stream()?;
        Ok(Self { stream: gpu.stream(), address: region.address, len: region.len, borrow: PhantomData })
    }
}

impl<T> DeviceSlice<T> for Lent<'_, T> {
    fn len(&self) -> usize {
        self.len
    }

    fn stream(&self) -> &Arc<CudaStream> {
        self.stream
    }
}

impl<T> DevicePtr<T> for Lent<'_, T> {
    fn device_ptr<'a>(&'a self, stream: &'a CudaStream) -> (CUdeviceptr, SyncOnDrop<'a>) {
        let foreign = Some(stream).filter(|stream| *stream != &**self.stream);
        if foreign.is_some() {
            stream.context().record_err(self.stream.synchronize());
        }
        (self.address, SyncOnDrop::Sync(foreign))
    }
}

impl<T> DevicePtrMut<T> for Lent<'_, T> {
    fn device_ptr_mut<'a>(&'a mut self, stream: &'a CudaStream) -> (CUdeviceptr, SyncOnDrop<'a>) {
        self.device_ptr(stream)
    }
}
