//! Writes a checked kernel as CUDA C. This cannot fail.

use crate::check::Proofs;
use crate::ir::{Expr, Kernel};

/// CUDA C for one instance, and what its launcher must know.
#[derive(Clone, Debug)]
pub struct Emitted {
    /// Needs no header.
    pub source: String,
    /// NVRTC options beside the architecture.
    pub options: Vec<String>,
    /// The launcher takes the first whose condition is true and does not overflow. The last always is.
    pub entries: Vec<Entry>,
    /// `u64` launch values that cannot overflow. An entry takes the kernel's slots, then these, then the context.
    pub derived: Vec<Expr>,
    /// A `usize` launch value: the bytes of dynamic shared memory. If it overflows the launch is refused.
    pub dynamic_shared: Expr,
    /// The bytes of shared memory, static and dynamic, that every launch needs at least.
    pub least_shared: u64,
    /// Whether it needs a cooperative launch.
    pub cooperative: bool,
}

/// A `__global__` function of the source.
#[derive(Clone, Debug)]
pub struct Entry {
    pub name: String,
    pub condition: Expr,
}

pub fn emit(_kernel: &Kernel, _proofs: &Proofs) -> Emitted {
    unimplemented!()
}
