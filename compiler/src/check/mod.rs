//! The checks. They read the IR and either reject it or say what they have proved.

pub(crate) mod arithmetic;
mod flow;
mod proofs;
mod prover;
pub mod ranges;
pub(crate) mod shared;
mod slice;
mod spin;
pub(crate) mod symbolic;
mod table;
mod tiles;
mod uniformity;
mod witness;

pub(crate) use flow::{StatementKey, Target};
pub use proofs::Proofs;
pub use witness::Trial;

use crate::diagnostic::Diagnostic;
use crate::ir::Kernel;
use prover::Agreement;
use symbolic::Group;

/// Checks one instance. `shared_limit` is the most shared memory that any architecture being built gives a block.
pub fn check(kernel: &Kernel, shared_limit: u64) -> Result<Proofs, Vec<Diagnostic>> {
    let mut agreement = Agreement::new(kernel);
    let mut diagnostics = convergence(kernel, &mut agreement);
    diagnostics.extend(shared::check(kernel, shared_limit));
    // The proofs about memory take for granted that barriers are met together.
    if !diagnostics.is_empty() {
        return Err(diagnostics);
    }
    let mut proofs =
        prover::prove(kernel, &|repaired| convergence(repaired, &mut Agreement::new(repaired)).is_empty())?;
    proofs.requirements.extend(agreement.requirements());
    Ok(proofs)
}

/// The faults that can keep threads waiting for each other.
fn convergence(kernel: &Kernel, agreement: &mut Agreement) -> Vec<Diagnostic> {
    let mut diagnostics = uniformity::check(kernel, &mut |test, level| {
        let group = match level {
            uniformity::Level::Grid => Group::Grid,
            uniformity::Level::Block => Group::Block,
            uniformity::Level::Lanes(width) => Group::Lanes(width.0),
        };
        agreement.holds(test, group)
    });
    diagnostics.extend(spin::check(kernel));
    diagnostics.extend(tiles::check(kernel));
    diagnostics
}
