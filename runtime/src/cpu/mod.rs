//! Runs a kernel's Rust body.

use crate::Failure;
use crate::launch::{Kernel, Slots};

/// A kernel's body.
pub type Entry = unsafe fn(&Slots);

/// How many blocks can be resident at once.
pub(crate) fn max_blocks(_kernel: &Kernel) -> usize {
    unimplemented!()
}

/// Runs a launch to its end, and returns the first failure.
pub(crate) unsafe fn run(_kernel: &'static Kernel, _grid: [u32; 3], _slots: &Slots) -> Result<(), Failure> {
    unimplemented!()
}
