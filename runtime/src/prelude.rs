//! The whole kernel language, and what host code needs to launch a kernel: `use warpproof::prelude::*;`.

pub use crate::language::items::*;
pub use crate::{
    Buffer, BufferView, BufferViewMut, Device, OffsetsBuffer, Readable, Slice, SliceMut, Writable, blocks, threads,
};
pub use std::sync::atomic::Ordering::{self, AcqRel, Acquire, Relaxed, Release, SeqCst};
