//! Device memory seen with elements of another type.

use std::marker::PhantomData;

use bytemuck::Pod;

use super::access::{Lend, LendMut, Loan};
use crate::{Device, Readable, Result, Writable};

/// Lends the elements `A` of some device memory as `B`, so that one kernel serves all types of a size.
///
/// ```
/// use warpproof::{Cast, Device};
///
/// let device = Device::cpu();
/// let (floats, mut bits) = (device.upload(&[1.0f32])?, device.zeros::<u32>(1)?);
/// bits.copy_from_buffer(&Cast::new(&floats)?)?;
/// assert_eq!(bits.to_vec()?, [0x3f80_0000]);
/// # Ok::<(), warpproof::Error>(())
/// ```
pub struct Cast<M, A, B>(M, PhantomData<(A, B)>);

impl<M: Readable<A>, A: Pod, B: Pod> Cast<M, A, B> {
    /// `B` must have the size of `A`, and need no more alignment. A mutable borrow can be written through.
    pub fn new(memory: M) -> Result<Self> {
        if size_of::<A>() == size_of::<B>() && align_of::<A>() >= align_of::<B>() {
            return Ok(Self(memory, PhantomData));
        }
        let [from, to] = [std::any::type_name::<A>(), std::any::type_name::<B>()];
        Err(crate::Error::invalid(format!("`{from}` cannot be cast to `{to}`: it has another size, or less alignment")))
    }
}

impl<M: Readable<A>, A, B> Lend<B> for Cast<M, A, B> {
    fn lend<'a>(&'a self, device: &'a Device) -> Result<Loan<'a>> {
        self.0.lend(device)
    }
}

impl<M: Readable<A>, A, B> Readable<B> for Cast<M, A, B> {
    fn len(&self) -> usize {
        self.0.len()
    }
}

impl<M: Writable<A>, A, B> LendMut<B> for Cast<M, A, B> {
    fn lend_mut<'a>(&'a mut self, device: &'a Device) -> Result<Loan<'a>> {
        self.0.lend_mut(device)
    }
}

impl<M: Writable<A>, A, B> Writable<B> for Cast<M, A, B> {}
