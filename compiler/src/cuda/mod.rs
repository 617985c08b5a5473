//! Writes a checked kernel as CUDA C. This cannot fail.
//!
//! `entries` chooses what each `__global__` function may assume of its launch, `lower` rewrites the body under
//! those assumptions, `write` prints it, and `helpers` adds the functions that it calls.

mod entries;
mod helpers;
mod lower;
mod maps;
mod names;
mod reach;
mod shared;
mod write;

pub use maps::TensorMap;

use crate::check::Proofs;
use crate::ir::{Expr, FloatMode, Kernel, VariableId};
use maps::tensor_maps;
use std::collections::BTreeSet;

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
    /// Whether its code for sm_90 and later first waits for earlier work, so that it may be started before that ends.
    pub starts_early: bool,
    /// After the context, an entry takes a `CUtensorMap` for each, and then for each a `u32`: the lines of its
    /// copies, or 0 if it is not valid.
    pub tensor_maps: Vec<TensorMap>,
    /// Whether it needs sm_80 or later, and has code for sm_90a.
    pub uses_tensor_cores: bool,
    /// Whether its code for sm_90a gains from clusters of two blocks along x. It is right without them too.
    pub pairs_blocks: bool,
}

/// A `__global__` function of the source.
#[derive(Clone, Debug)]
pub struct Entry {
    pub name: String,
    pub condition: Expr,
    /// The run-time checks that remain in it, by their `passed` variable.
    pub checks: BTreeSet<VariableId>,
}

/// The body of each entry as it is printed, as a kernel that the interpreter can run. For testing the rewriting.
pub fn rewritten(kernel: &Kernel, proofs: &Proofs) -> Vec<Kernel> {
    let as_kernel = |entries::Variant { lowered, .. }| {
        let mut kernel = Kernel { body: lowered.body, ..kernel.clone() };
        lowered.types.into_iter().enumerate().for_each(|(id, ty)| kernel.variables[VariableId::new(id)].ty = ty);
        kernel
    };
    entries::variants(kernel, proofs).into_iter().map(as_kernel).collect()
}

/// Writes one instance. The checks that `proofs` covers are left out.
pub fn emit(kernel: &Kernel, proofs: &Proofs) -> Emitted {
    let layout = shared::Layout::of(kernel);
    let variants = entries::variants(kernel, proofs);
    let stem = names::identifier(&kernel.name);
    let name = |variant: &entries::Variant| format!("{stem}_{}", variant.suffix);
    let mut unit = write::Unit::new(kernel, proofs, &layout);
    let bodies: Vec<String> = variants.iter().map(|variant| unit.body(&variant.lowered)).collect();
    let mut code = unit.tables();
    for (variant, body) in variants.iter().zip(bodies) {
        code += &format!("\n{} {{\n{body}}}\n", unit.signature(&name(variant), &variant.lowered));
    }
    let mut options = vec![match kernel.float_mode {
        FloatMode { fast_math: true, .. } => "--use_fast_math".into(),
        FloatMode { fma, .. } => format!("--fmad={fma}"),
    }];
    options.push("--std=c++17".into());
    // NVRTC takes a producer's generic lambda for the host's.
    options.extend((!kernel.tensors.rings.is_empty()).then(|| "--device-as-default-execution-space".into()));
    Emitted {
        source: helpers::preamble(&code, &unit.generated) + &code,
        options,
        entries: variants
            .iter()
            .map(|variant| Entry {
                name: name(variant),
                condition: variant.condition.clone(),
                checks: variant.lowered.checks.clone(),
            })
            .collect(),
        starts_early: unit.starts_early(),
        derived: unit.derived.into_iter().map(|(_, value)| value).collect(),
        dynamic_shared: layout.dynamic,
        least_shared: layout.least,
        cooperative: kernel.is_cooperative(),
        tensor_maps: tensor_maps(kernel),
        pairs_blocks: variants.iter().any(|variant| !variant.lowered.common_tiles.is_empty()),
        uses_tensor_cores: !kernel.tensors.is_empty(),
    }
}
