//! cudarc's slices and views as arguments.

use cudarc::driver::{CudaSlice, CudaStream, CudaView, CudaViewMut, DevicePtr, DevicePtrMut, DeviceSlice};

use super::MAX_BUFFER_BYTES;
use super::access::{Lend, LendMut, Loan};
use crate::{Device, Error, Readable, Result, Writable};

/// The stream of `device`, if work on it is ordered with all other uses of `slice`.
fn ordered_stream<'a, T>(slice: &impl DeviceSlice<T>, device: &'a Device) -> Result<&'a CudaStream> {
    device.refuse_in_capture("a cudarc slice, which it could not own,")?;
    let (theirs, ours) = (slice.stream(), device.stream());
    let tracked = |stream: &CudaStream| stream.context().is_managing_stream_synchronization();
    let problem = match ours {
        _ if slice.len() > MAX_BUFFER_BYTES => "has too many elements",
        None => "is on a GPU, and the device is the CPU",
        Some(ours) if ours.context() != theirs.context() => "belongs to another GPU or CUDA context",
        Some(ours) if ours == theirs || (tracked(ours) && tracked(theirs)) => return Ok(ours),
        Some(_) => "belongs to another stream, and cudarc is not tracking events to order the two",
    };
    Err(Error::invalid(format!("the cudarc slice {problem}; use `Device::from_stream` on the slice's stream")))
}

macro_rules! readable {
    ($($slice:ty),+) => {$(
        impl<T> Lend<T> for $slice {
            fn lend<'a>(&'a self, device: &'a Device) -> Result<Loan<'a>> {
                let (address, order) = self.device_ptr(ordered_stream(self, device)?);
                Ok(Loan { address, order: Some(order) })
            }
        }

        impl<T> Readable<T> for $slice {
            fn len(&self) -> usize {
                DeviceSlice::len(self)
            }
        }
    )+};
}

macro_rules! writable {
    ($($slice:ty),+) => {$(
        impl<T> LendMut<T> for $slice {
            fn lend_mut<'a>(&'a mut self, device: &'a Device) -> Result<Loan<'a>> {
                let stream = ordered_stream(self, device)?;
                let (address, order) = self.device_ptr_mut(stream);
                Ok(Loan { address, order: Some(order) })
            }
        }

        impl<T> Writable<T> for $slice {}
    )+};
}

readable!(CudaSlice<T>, CudaView<'_, T>, CudaViewMut<'_, T>);
writable!(CudaSlice<T>, CudaViewMut<'_, T>);
