//! The three ways to run a kernel.

use crate::gpu::Gpu;
use crate::rustc::Rustc;
use crate::soundness::describe;
use anyhow::{Result, bail, ensure};
use std::collections::BTreeMap;
use warpproof_compiler::check::Proofs;
use warpproof_compiler::interpreter::{self, Launch, Simulation};
use warpproof_compiler::ir::{Constant, Kernel, MemoryId, Scalar};

/// The bytes of each global memory.
pub type Buffers = BTreeMap<MemoryId, Vec<u8>>;

/// What runs a kernel.
pub enum Target {
    /// Tests the front end.
    Interpreter,
    /// Tests the attributes and the CPU device.
    Cpu(Rustc),
    /// Tests the emitter.
    Gpu(Gpu),
}

impl Target {
    /// What each build of the kernel leaves, or `None` if it fails a check.
    pub fn run(
        &self,
        text: &str,
        kernel: &Kernel,
        proofs: &Proofs,
        launch: &Launch,
        before: &Buffers,
    ) -> Result<Vec<Option<Buffers>>> {
        match self {
            Self::Interpreter => Ok(vec![Some(interpret(kernel, launch, before)?)]),
            Self::Cpu(rustc) => Ok(vec![rustc.run(text, kernel, launch, before)?]),
            Self::Gpu(gpu) => gpu.run(kernel, proofs, launch, before),
        }
    }
}

/// The buffers after the stores that the interpreter has made.
pub fn stored(mut buffers: Buffers, stores: &[(MemoryId, u64, Constant)]) -> Buffers {
    for (memory, offset, value) in stores {
        let (size, bytes) = (value.ty.size() as usize, buffers.entry(*memory).or_default());
        bytes[*offset as usize..][..size].copy_from_slice(&value.value.to_le_bytes()[..size]);
    }
    buffers
}

fn interpret(kernel: &Kernel, launch: &Launch, buffers: &Buffers) -> Result<Buffers> {
    let contents = |memory: MemoryId, offset: u64, ty: Scalar| {
        let bytes = &buffers[&memory][offset as usize..][..ty.size() as usize];
        Constant::new(ty, bytes.iter().rev().fold(0, |value, byte| value << 8 | i128::from(*byte)))
    };
    let blocks = launch.blocks().collect();
    let simulation =
        Simulation { launch, contents: &contents, blocks, first_thread: 0, most_steps: 1 << 32, stops: &|_| true };
    let report = interpreter::run(kernel, &simulation);
    if let Some(fault) = report.faults.first() {
        bail!(describe(kernel, fault));
    }
    ensure!(report.finished, "the interpreter cannot go on");
    Ok(stored(buffers.clone(), &report.stores))
}
