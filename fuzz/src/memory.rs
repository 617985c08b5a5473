//! Runs accepted kernels on a device too. They are full of indices and checks, which the emitter rewrites most.

use crate::campaign::Tally;
use crate::cpu::ENDLESS;
use crate::launches::Trial;
use crate::soundness::conditions;
use crate::target::{Target, buffers, stored};
use crate::{Verdict, judge};
use anyhow::{Result, ensure};
use fastrand::Rng;
use warpproof_compiler::interpreter::Fault;
use warpproof_compiler::ir::{Collective, Kernel, StatementKind, any_statement};

const MOST_BYTES: u64 = 1 << 18;
const LAUNCHES: usize = 12;

/// The target must leave what the interpreter leaves, or fail a check if that does. For generated kernels only.
pub fn compare(text: &str, seed: u64, target: &Target, tally: &mut Tally) -> Result<()> {
    let Verdict::Accepted(kernel, proofs) = judge(text) else { return Ok(()) };
    let (mut rng, conditions) = (Rng::with_seed(seed), conditions(&kernel, &proofs.requirements));
    // What such a kernel leaves cannot be foretold, but the sanitizing device can still judge it.
    let is_open = depends_on_order(&kernel);
    if is_open && !matches!(target, Target::Cpu(_)) {
        return Ok(());
    }
    let mut built = None;
    for round in 0..LAUNCHES {
        let Some(trial) = Trial::new(&kernel, &conditions, round % 2 == 0, &mut rng) else { continue };
        let content = |memory, offset, ty| trial.content(memory, offset, ty);
        let Some(before) = buffers(&kernel, &trial.launch, MOST_BYTES, content) else { continue };
        let report = trial.run(2_000_000, &|_| false);
        if !report.finished || trial.blocks.len() as u64 != trial.launch.block_count() {
            continue;
        }
        let fails = report.faults.iter().any(|fault| matches!(fault, Fault::FailedCheck { .. }));
        let reads_zeros = report.faults.iter().any(|fault| matches!(fault, Fault::Unwritten { .. }));
        if built.is_none() {
            built = Some(target.build(text, &kernel, &proofs)?);
            tally.count("kernels run");
        }
        let expected = stored(before.clone(), &report.stores);
        for outcome in built.as_ref().expect("it has been built")(&trial.launch, &before)? {
            let agrees = match &outcome {
                Ok(left) => is_open || (!fails && *left == expected),
                Err(report) if report.contains("[data-race]") || report.contains("[divergent-") => false,
                Err(report) if report.contains("[unwritten-shared]") => is_open || reads_zeros,
                Err(report) => is_open || (fails && report != ENDLESS),
            };
            let failure = outcome.err();
            ensure!(agrees, "it differs (it fails: {failure:?}, should: {fails}) with {trial}\n{text}");
        }
        tally.count(match (is_open, fails) {
            (true, _) => "launches whose result depends on the order",
            (_, true) => "launches that fail a check on both",
            _ => "launches that leave the same on both",
        });
    }
    Ok(())
}

/// Whether what it leaves can depend on the order of its threads.
pub(crate) fn depends_on_order(kernel: &Kernel) -> bool {
    any_statement(&kernel.body, &mut |statement| {
        matches!(
            statement.kind,
            StatementKind::Atomic { .. }
                | StatementKind::Collective { op: Collective::LastBlock | Collective::SyncGrid, .. }
        )
    })
}
