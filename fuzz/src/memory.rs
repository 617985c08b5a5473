//! Runs accepted kernels on a device too. They are full of indices and checks, which the emitter rewrites most.

use crate::campaign::Tally;
use crate::launches::Trial;
use crate::soundness::conditions;
use crate::target::{Buffers, Target, stored};
use crate::{Verdict, judge};
use anyhow::{Result, ensure};
use fastrand::Rng;
use warpproof_compiler::interpreter::Fault;
use warpproof_compiler::ir::{Collective, Kernel, Scalar, Space, StatementKind, walk};

const MOST_BYTES: u64 = 1 << 18;

/// The target must leave what the interpreter leaves, or fail a check if that does. For generated kernels only.
pub fn compare(text: &str, seed: u64, target: &Target, tally: &mut Tally) -> Result<()> {
    let Verdict::Accepted(kernel, proofs) = judge(text) else { return Ok(()) };
    let (mut rng, conditions) = (Rng::with_seed(seed), conditions(&kernel, &proofs.requirements));
    let needs_more_than_slices = ["Offsets", "ViewMut"].iter().any(|ty| text.contains(ty));
    if depends_on_order(&kernel) || (needs_more_than_slices && matches!(target, Target::Cpu(_))) {
        return Ok(());
    }
    for round in 0..8 {
        let Some(trial) = Trial::new(&kernel, &conditions, round < 3, &mut rng) else { continue };
        let Some(before) = buffers(&kernel, &trial) else { continue };
        let report = trial.run(2_000_000, &|_| false);
        let fails = report.faults.iter().any(|fault| matches!(fault, Fault::FailedCheck { .. }));
        if !report.finished || trial.blocks.len() as u64 != trial.launch.block_count() || (fails && round < 6) {
            continue;
        }
        let expected = (!fails).then(|| stored(before.clone(), &report.stores));
        for result in target.run(text, &kernel, &proofs, &trial.launch, &before)? {
            ensure!(
                result == expected,
                "it differs (it fails: {}, should: {fails}) with {trial}\n{text}",
                result.is_none()
            );
        }
        tally.count(if fails { "kernels that fail a check on both" } else { "kernels that leave the same on both" });
        break;
    }
    Ok(())
}

fn depends_on_order(kernel: &Kernel) -> bool {
    let mut found = false;
    walk(&kernel.body, &mut |statement| {
        found |= matches!(
            statement.kind,
            StatementKind::Atomic { .. }
                | StatementKind::Collective { op: Collective::LastBlock | Collective::SyncGrid, .. }
        );
    });
    found
}

/// `None` if one is too large.
fn buffers(kernel: &Kernel, trial: &Trial) -> Option<Buffers> {
    let mut buffers = Buffers::new();
    for (id, memory) in kernel.memories.iter() {
        let Space::Global { view, .. } = &memory.space else { continue };
        let len = match view {
            Some(view) => view.shape.iter().map(|extent| trial.launch.arguments[extent.index()].value).product(),
            None => trial.launch.evaluate(&memory.len)?.value,
        };
        let bytes = Some(len as u64 * memory.element_size).filter(|bytes| *bytes <= MOST_BYTES)?;
        let word = |offset| (trial.content(id, offset, Scalar::U32).value as u32).to_le_bytes();
        buffers.insert(id, (0..bytes).step_by(4).flat_map(word).collect());
    }
    Some(buffers)
}
