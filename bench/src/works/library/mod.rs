//! The kernel library against CUB, cuBLAS, PyTorch and a plain copy, and the CPU device against rayon.

mod arrays;
mod cpu;
mod data;
#[cfg(feature = "gemm")]
mod gemm;
mod matrices;
mod torch;

use std::ffi::c_int;
use std::fmt::Display;

use anyhow::Result;
use warpproof::Buffer;
use warpproof::cudarc::driver::sys::CUstream;

use super::Work;
use crate::harness::{Bench, Row};
use crate::peer::{Peer, Source, succeeded};

macro_rules! peer {
    ($name:literal $(, $argument:literal)*) => {
        Source::Library(
            concat!(
                include_str!("../../../peers/library/call.cu"),
                include_str!(concat!("../../../peers/library/", $name, ".cu")),
            ),
            &[$($argument),*],
        )
    };
}

pub const WORKS: &[Work] = &[
    Work { name: "reduce", peer: peer!("reduce", "-lcublas"), run: arrays::reduce },
    Work { name: "scan", peer: peer!("scan"), run: arrays::scan },
    Work { name: "histogram", peer: peer!("histogram"), run: arrays::histogram },
    Work { name: "sort", peer: peer!("sort"), run: arrays::sort },
    Work { name: "rows", peer: Source::None, run: matrices::rows },
    Work { name: "matmul_f32", peer: peer!("matmul", "-lcublas"), run: matrices::matmul },
    #[cfg(feature = "gemm")]
    Work { name: "gemm", peer: peer!("gemm", "-lcublas"), run: gemm::cublas },
    #[cfg(feature = "gemm")]
    Work { name: "linear_gelu", peer: Source::None, run: gemm::fused },
    Work { name: "cpu", peer: Source::None, run: cpu::run },
    Work { name: "torch", peer: Source::None, run: torch::run },
];

/// As in call.cu.
#[repr(C)]
#[derive(Clone, Copy)]
struct Call {
    stream: CUstream,
    scratch: u64,
    scratch_bytes: usize,
    buffers: [u64; 4],
    sizes: [c_int; 3],
}

/// The functions of one peer's source.
struct Rival<'a> {
    bench: &'a mut Bench,
    peer: &'a Peer,
    name: &'static str,
    scratch: Buffer<u8>,
}

impl<'a> Rival<'a> {
    fn new(bench: &'a mut Bench, peer: &'a Peer, name: &'static str) -> Result<Self> {
        Ok(Self { scratch: bench.device.scratch(3 << 30)?, bench, peer, name })
    }

    /// Times `ours` against the peer's `function`.
    ///
    /// # Safety
    /// The buffers, two inputs and two outputs, must be alive and of the types and sizes that `function` takes.
    unsafe fn compare(
        &mut self,
        (work, size): (&str, &dyn Display),
        (function, buffers, sizes): (&str, [u64; 4], [usize; 3]),
        ours: impl FnMut() -> warpproof::Result<()>,
    ) -> Result<()> {
        let (stream, scratch, scratch_bytes) = (self.bench.stream, self.scratch.address(), self.scratch.len());
        let call = Call { stream, scratch, scratch_bytes, buffers, sizes: sizes.map(|size| size as c_int) };
        // SAFETY: every function of these peers has this type.
        let function = unsafe { self.peer.function::<unsafe extern "C" fn(Call) -> c_int>(function) }?;
        // SAFETY: the caller's promise.
        self.bench.compare(Row { work, size, peer: self.name }, ours, || succeeded(unsafe { function(call) }))
    }
}
