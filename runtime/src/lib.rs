//! CUDA kernels in stable Rust, checked at build time.
//!
//! `#[gpu_kernel]` on a function `name` gives `name::launch(&device, grid, arguments...)`. A [`Device`] is a
//! stream of a GPU, or the CPU; it makes [`Buffer`]s; [`blocks`] and [`threads`] give the grid.

#![warn(missing_docs)]

mod buffer;
mod cpu;
mod cuda;
mod device;
mod error;
mod failure;
mod grid;
#[allow(missing_docs, reason = "only generated code names these items")]
mod launch;

pub use buffer::{Buffer, BufferView, BufferViewMut, Offset, OffsetsBuffer, Readable, Slice, SliceMut, Writable};
/// The version of cudarc whose streams and slices warpproof takes.
pub use cudarc;
pub use device::Device;
pub use error::{Error, ErrorKind, Result};
pub use failure::{Failure, Fault};
pub use grid::{Extent, Grid, GridOfRank, blocks, threads};

/// What generated code calls. It is not part of the interface, and can change in any release.
#[doc(hidden)]
pub mod __private {
    pub use crate::launch::{Check, CheckKind, Code, Kernel, Launch, Plan, Print, Refusal, Slots};
}
