//! All the glue between candle and warpproof. Copy this file into your program.

use candle_core::cuda::CudaDType;
use candle_core::{CudaDevice, Error, Layout, Result, Shape, Storage, StorageRef, Tensor, bail, op::BackpropOp};
use warpproof::cudarc::driver::{CudaSlice, CudaView, DeviceRepr};

/// One stream, as each of the two sees it. candle's `Device::new_cuda` takes CUDA's per-thread stream, so with that
/// one each thread needs its own `Bridge`.
pub struct Bridge {
    pub device: warpproof::Device,
    candle: CudaDevice,
}

impl Bridge {
    pub fn new(device: &candle_core::Device) -> Result<Self> {
        let candle = device.as_cuda_device()?.clone();
        Ok(Self { device: warpproof::Device::from_stream(candle.cuda_stream()).map_err(Error::wrap)?, candle })
    }

    /// A new tensor, all of whose elements `launch` must write. It has no gradient.
    pub fn output<T: CudaDType + DeviceRepr>(
        &self,
        shape: impl Into<Shape>,
        launch: impl FnOnce(&mut CudaSlice<T>) -> warpproof::Result<()>,
    ) -> Result<Tensor> {
        let shape = shape.into();
        // SAFETY: candle's element types are numbers, for which any bits are a value.
        let mut elements = unsafe { self.candle.alloc(shape.elem_count()) }?;
        launch(&mut elements).map_err(Error::wrap)?;
        let storage = Storage::Cuda(T::wrap_cuda_slice(elements, self.candle.clone()));
        Ok(Tensor::from_storage(storage, shape, BackpropOp::none(), false))
    }
}

/// Keeps others from writing a tensor while a launch borrows it.
pub struct Input<'a>(StorageRef<'a>, &'a Layout);

impl<'a> Input<'a> {
    pub fn new(tensor: &'a Tensor) -> Self {
        let (storage, layout) = tensor.storage_and_layout();
        Self(storage, layout)
    }

    /// The elements, where they lie.
    pub fn view<T: CudaDType>(&self) -> warpproof::Result<CudaView<'_, T>> {
        let view = || match (&*self.0, self.1.contiguous_offsets()) {
            (Storage::Cuda(storage), Some((start, end))) => Ok(storage.as_cuda_slice()?.slice(start..end)),
            _ => bail!("the tensor must be on the GPU and contiguous"),
        };
        view().map_err(|error: Error| warpproof::Error::invalid(error.to_string()))
    }
}
