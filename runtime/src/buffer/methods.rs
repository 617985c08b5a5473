//! The methods that a buffer shares with its parts. Each of them has a `region()`.

use std::fmt;
use std::ops::RangeBounds;

use bytemuck::Pod;

use super::access::{Lend, LendMut, Loan};
use super::region::expect_same_len;
use super::{Slice, SliceMut};
use crate::device::out_of_memory;
use crate::{Buffer, BufferView, BufferViewMut, Device, Readable, Result, Writable};

macro_rules! readable {
    ($($holder:ty),+) => {$(
        impl<T> $holder {
            /// The number of elements.
            pub fn len(&self) -> usize {
                self.region().len
            }

            /// Whether there are no elements.
            pub fn is_empty(&self) -> bool {
                self.len() == 0
            }

            /// The device that holds the elements.
            pub fn device(&self) -> &Device {
                self.region().device()
            }

            /// The address of the first element on its device, for other CUDA libraries.
            pub fn address(&self) -> u64 {
                self.region().address
            }

            /// The elements in `range`.
            pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<Slice<'_, T>> {
                self.region().part(range).map(Slice)
            }

            /// The first elements as a dense array whose last axis is contiguous: the argument of a `View`.
            pub fn view<const R: usize>(&self, shape: [usize; R]) -> Result<BufferView<'_, T, R>> {
                BufferView::new(self, shape)
            }
        }

        impl<T: Pod> $holder {
            /// Waits for the device and reads the elements back. Returns a failed check instead, if there was one.
            pub fn to_vec(&self) -> Result<Vec<T>> {
                let region = self.region();
                let mut data = Vec::<T>::new();
                data.try_reserve_exact(region.len).map_err(|_| out_of_memory(region.bytes()))?;
                // SAFETY: the vector has room for the region, which fills it with plain data.
                unsafe {
                    region.device().read(data.as_mut_ptr().cast(), region.address, region.bytes())?;
                    data.set_len(region.len);
                }
                Ok(data)
            }

            /// Like [`Self::to_vec`], into a slice of the same length.
            pub fn copy_to(&self, data: &mut [T]) -> Result<()> {
                let region = self.region();
                expect_same_len(region.len, data.len())?;
                // SAFETY: the lengths are equal, and any bytes are a `T`.
                unsafe { region.device().read(data.as_mut_ptr().cast(), region.address, region.bytes()) }
            }

            /// A new buffer on the same device with a copy of the elements.
            pub fn to_buffer(&self) -> Result<Buffer<T>> {
                let mut copy = Buffer::new(self.device(), self.len())?;
                copy.copy_from_buffer(self)?;
                Ok(copy)
            }
        }

        impl<T> Lend<T> for $holder {
            #[inline]
            fn lend<'a>(&'a self, device: &'a Device) -> Result<Loan<'a>> {
                self.region().lend(device)
            }
        }

        impl<T> Readable<T> for $holder {
            #[inline]
            fn len(&self) -> usize {
                self.region().len
            }
        }

        impl<T> fmt::Debug for $holder {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                write!(f, "[{}; {}] on {}", std::any::type_name::<T>(), self.len(), self.device())
            }
        }
    )+};
}

macro_rules! writable {
    ($($holder:ty),+) => {$(
        impl<T> $holder {
            /// The elements in `range`, to be written.
            pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> Result<SliceMut<'_, T>> {
                self.region().part(range).map(SliceMut::new)
            }

            /// The elements before `middle` and the rest, which one launch can take as two arguments.
            pub fn split_at_mut(&mut self, middle: usize) -> Result<(SliceMut<'_, T>, SliceMut<'_, T>)> {
                let region = self.region();
                Ok((SliceMut::new(region.part(..middle)?), SliceMut::new(region.part(middle..)?)))
            }

            /// Like [`Self::view`], the argument of a `ViewMut`.
            pub fn view_mut<const R: usize>(&mut self, shape: [usize; R]) -> Result<BufferViewMut<'_, T, R>> {
                BufferViewMut::new(self, shape)
            }
        }

        impl<T: Pod> $holder {
            /// Overwrites the elements with as many from the host, and waits until they have been read.
            pub fn copy_from(&mut self, data: &[T]) -> Result<()> {
                let region = self.region();
                expect_same_len(region.len, data.len())?;
                // SAFETY: the region is borrowed exclusively, and the lengths are equal.
                unsafe { region.device().write(region.address, bytemuck::cast_slice(data)) }
            }

            /// Overwrites the elements with as many on the same device, without waiting.
            pub fn copy_from_buffer(&mut self, source: &dyn Readable<T>) -> Result<()> {
                let region = self.region();
                expect_same_len(region.len, source.len())?;
                let (from, to) = (source.lend(region.device())?, region.lend(region.device())?);
                // SAFETY: the region is borrowed exclusively, and the source is as long and on its device.
                unsafe { region.device().copy(to.address, from.address, region.bytes()) }
            }

            /// Sets every element to zero, without waiting.
            pub fn fill_zero(&mut self) -> Result<()> {
                let region = self.region();
                // SAFETY: the region is borrowed exclusively.
                unsafe { region.device().clear(region.lend(region.device())?.address, region.bytes()) }
            }
        }

        impl<T> LendMut<T> for $holder {
            #[inline]
            fn lend_mut<'a>(&'a mut self, device: &'a Device) -> Result<Loan<'a>> {
                self.region().lend(device)
            }
        }

        impl<T> Writable<T> for $holder {}
    )+};
}

readable!(Buffer<T>, Slice<'_, T>, SliceMut<'_, T>);
writable!(Buffer<T>, SliceMut<'_, T>);
