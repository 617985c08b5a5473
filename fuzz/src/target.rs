//! The three ways to run a kernel.

use crate::cpu;
use crate::gpu::Gpu;
use crate::rustc::Rustc;
use crate::soundness::describe;
use anyhow::{Result, bail, ensure};
use std::collections::BTreeMap;
use warpproof_compiler::check::Proofs;
use warpproof_compiler::interpreter::{self, Launch, Simulation};
use warpproof_compiler::ir::{Constant, Kernel, MemoryId, Scalar, Space};

/// The bytes of each global memory.
pub type Buffers = BTreeMap<MemoryId, Vec<u8>>;

/// What runs a kernel.
pub enum Target {
    /// Tests the front end.
    Interpreter,
    /// Tests the attributes, and runs on the CPU device and then on the sanitizing one.
    Cpu(Rustc),
    /// Tests the emitter.
    Gpu(Gpu),
}

/// What a launch leaves, or the report of its failure.
pub type Outcome = Result<Buffers, String>;
/// Runs a launch on these buffers, once for each entry or device that takes it.
pub type Built<'a> = Box<dyn Fn(&Launch, &Buffers) -> Result<Vec<Outcome>> + 'a>;

impl Target {
    /// Builds the kernel of a file.
    pub fn build<'a>(&'a self, text: &str, kernel: &'a Kernel, proofs: &Proofs) -> Result<Built<'a>> {
        match self {
            Self::Interpreter => Ok(Box::new(|launch, before| Ok(vec![Ok(interpret(kernel, launch, before)?)]))),
            Self::Cpu(rustc) => cpu::build(rustc, text, kernel),
            Self::Gpu(gpu) => gpu.build(kernel, proofs),
        }
    }
}

/// The buffers of a launch, whose elements have 4 bytes. `None` if one has more than `most_bytes`.
pub fn buffers(
    kernel: &Kernel,
    launch: &Launch,
    most_bytes: u64,
    content: impl Fn(MemoryId, u64, Scalar) -> Constant,
) -> Option<Buffers> {
    let mut buffers = Buffers::new();
    for (id, memory) in kernel.memories.iter() {
        let Space::Global { view, .. } = &memory.space else { continue };
        let len = match view {
            Some(view) => view.shape.iter().map(|extent| launch.arguments[extent.index()].value).product(),
            None => launch.evaluate(&memory.len)?.value,
        };
        let bytes = Some(len as u64 * memory.element_size).filter(|bytes| *bytes <= most_bytes)?;
        let word = |offset| (content(id, offset, Scalar::U32).value as u32).to_le_bytes();
        buffers.insert(id, (0..bytes).step_by(4).flat_map(word).collect());
    }
    Some(buffers)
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
        Constant::from_bytes(ty, &buffers[&memory][offset as usize..][..ty.size() as usize])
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
