//! Writes a checked kernel as CUDA C. This cannot fail.
//!
//! `entries` chooses what each `__global__` function may assume of its launch, `lower` rewrites the body under
//! those assumptions, `write` prints it, and `helpers` adds the functions that it calls.

mod entries;
mod helpers;
mod lower;
mod names;
mod reach;
mod shared;
mod write;

use crate::check::Proofs;
use crate::ir::{Collective, Expr, FloatMode, Kernel, StatementKind, VariableId, walk};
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
}

/// A `__global__` function of the source.
#[derive(Clone, Debug)]
pub struct Entry {
    pub name: String,
    pub condition: Expr,
    /// The run-time checks that remain in it, by their `passed` variable.
    pub checks: BTreeSet<VariableId>,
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
        code += &format!("\n{} {{\n{body}}}\n", unit.signature(&name(variant)));
    }
    let mut options = vec![match kernel.float_mode {
        FloatMode { fast_math: true, .. } => "--use_fast_math".into(),
        FloatMode { fma, .. } => format!("--fmad={fma}"),
    }];
    options.push("--std=c++17".into());
    let mut cooperative = false;
    walk(&kernel.body, &mut |statement| {
        cooperative |= matches!(statement.kind, StatementKind::Collective { op: Collective::SyncGrid, .. });
    });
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
        derived: unit.derived.into_iter().map(|(_, value)| value).collect(),
        dynamic_shared: layout.dynamic,
        least_shared: layout.least,
        cooperative,
    }
}
