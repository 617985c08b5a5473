//! How host code names the instances of a generic kernel.
//!
//! `#[gpu_kernel]` implements [`Instance`] for each one that `instances(...)` lists. Its argument is the kernel's
//! generic argument, or a tuple of several, with [`Const`] or one of its siblings around each constant:
//!
//! ```
//! use warpproof::instance::Const;
//! use warpproof::prelude::*;
//! use warpproof::{Instance, Result};
//!
//! #[gpu_kernel(block = N, instances(T = [f32, f16], N = [64, 128]))]
//! fn fill<T: Scalar, const N: usize>(out: &mut [T], value: T) {
//!     for i in grid_stride(out.len()) {
//!         out[i] = value;
//!     }
//! }
//!
//! fn ones<T: Scalar>(device: &Device, len: usize) -> Result<Buffer<T>>
//! where
//!     fill: Instance<(T, Const<128>)>,
//! {
//!     let mut out = device.zeros(len)?;
//!     fill::launch::<T, 128>(device, threads(len), &mut out, T::ONE)?;
//!     Ok(out)
//! }
//!
//! let device = Device::cpu();
//! let mut out = ones::<f32>(&device, 3)?;
//! assert_eq!(out.to_vec()?, [1.0; 3]);
//!
//! // Constants can also be chosen at run time.
//! assert_eq!(fill::instances::<f32>(), [64, 128]);
//! fill::launch_with(64, &device, blocks(1), &mut out, 2.0)?;
//! assert!(fill::launch_with(100, &device, blocks(1), &mut out, 3.0).is_err());
//! assert_eq!(out.to_vec()?, [2.0; 3]);
//! # Ok::<(), warpproof::Error>(())
//! ```

use crate::launch::Kernel;
use crate::{Error, Result};
use std::fmt::Debug;

/// The kernel `Self` has been built for these generic arguments. Its `launch` needs this.
///
/// # Safety
///
/// Only `#[gpu_kernel]` may implement it.
#[diagnostic::on_unimplemented(
    message = "the kernel `{Self}` has no instance for `{Arguments}`",
    label = "not listed in `instances(...)`",
    note = "list it in the kernel's attribute, or in generic code write `where {Self}: warpproof::Instance<{Arguments}>`"
)]
pub unsafe trait Instance<Arguments> {
    #[doc(hidden)]
    const KERNEL: &'static Kernel;
}

/// The kernel `Self` has been built for these types, with some `Constants`. Its `launch_with` needs this.
///
/// Each of the two is a tuple, unless the kernel has exactly one such parameter.
///
/// # Safety
///
/// Only `#[gpu_kernel]` may implement it.
#[diagnostic::on_unimplemented(
    message = "the kernel `{Self}` has no instance for `{Types}`",
    label = "not listed in `instances(...)`",
    note = "list it in the kernel's attribute, or in generic code write `where {Self}: warpproof::Instances<{Types}, {Constants}>`"
)]
pub unsafe trait Instances<Types, Constants: 'static = usize> {
    #[doc(hidden)]
    const KERNELS: &'static [(Constants, &'static Kernel)];
}

macro_rules! constants {
    ($($name:ident: $ty:ty),*) => {$(
        #[doc = concat!("A constant generic argument of type `", stringify!($ty), "`, as a type.")]
        #[derive(Debug)]
        pub enum $name<const VALUE: $ty> {}
    )*};
}
constants!(Const: usize, ConstBool: bool, ConstIsize: isize);
constants!(ConstU8: u8, ConstU16: u16, ConstU32: u32, ConstU64: u64);
constants!(ConstI8: i8, ConstI16: i16, ConstI32: i32, ConstI64: i64);

#[doc(hidden)]
pub fn listed_constants<C: Copy>(kernels: &[(C, &Kernel)]) -> Vec<C> {
    kernels.iter().map(|(constants, _)| *constants).collect()
}

#[doc(hidden)]
pub fn choose_instance<C>(name: &str, kernels: &[(C, &'static Kernel)], wanted: C) -> Result<&'static Kernel>
where
    C: Copy + Debug + PartialEq,
{
    let found = kernels.iter().find(|(constants, _)| *constants == wanted);
    found.map(|(_, kernel)| *kernel).ok_or_else(|| {
        let listed = listed_constants(kernels);
        Error::invalid(format!("`{name}` has no instance for {wanted:?}: its `instances(...)` lists {listed:?}"))
    })
}

/// Stands for a kernel that has a compile error, or that only an editor has expanded. It is never launched.
#[doc(hidden)]
pub static PLACEHOLDER: Kernel = Kernel {
    name: "",
    block: [1; 3],
    grid_rank: 1,
    code: Err("it has not been built"),
    entries: &[],
    cooperative: false,
    starts_early: false,
    tile_words: None,
    least_shared: 0,
    uses_tensor_cores: false,
    pairs_blocks: false,
    tensor_maps: &[],
    checks: &[],
    print: None,
    plan: |_, _| unreachable!("a kernel that has not been built is never launched"),
    cpu: |_, _, _| unreachable!("a kernel that has not been built is never launched"),
};
