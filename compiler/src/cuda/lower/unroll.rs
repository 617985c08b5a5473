//! Finds the loops that are sure to gain from unrolling, and that NVRTC would unroll badly or not at all.

use crate::check::ranges::Known;
use crate::ir::{Counter, Expr, ExprKind, Kernel, Space, Statement, StatementKind, Unroll, any_statement};

/// The most statements that a loop may grow to.
const LONGEST: u64 = 2048;

/// Whether the counter indexes a local array or a table. Only at constant indices do those stay out of memory.
pub(super) fn pays(kernel: &Kernel, counter: &Counter, body: &[Statement]) -> bool {
    if trips(counter).is_none_or(|trips| trips.saturating_mul(unrolled_size(body)) > LONGEST) {
        return false;
    }
    let mut is_counter = |expr: &Expr| *expr.kind() == ExprKind::Variable(counter.variable);
    any_statement(body, &mut |statement| {
        statement.kind.access().is_some_and(|access| {
            matches!(kernel.memories[access.memory].space, Space::Local | Space::Constant(_))
                && access.terms.iter().any(|term| term.index.any(&mut is_counter))
        })
    })
}

/// Why a loop counts its trips down instead of testing its counter.
#[derive(Clone, Copy)]
pub(in crate::cuda) enum Countdown {
    /// They are as many wherever it starts, as in `block_stride(2048)`. NVRTC does not see that, and would unroll it by
    /// four, with a second loop for the rest.
    Fixed(u64),
    /// It asks to be unrolled, and its step is no constant. NVRTC would test after each trip, so that each load would
    /// wait for the last.
    Divided,
}

/// The counter must not overflow when it steps past the end.
pub(super) fn countdown(counter: &Counter, unroll: Unroll, known: &Known) -> Option<Countdown> {
    let (start, end, step) = (known.of(&counter.start), known.of(&counter.end), known.of(&counter.step));
    let Some(step) = step.single() else {
        return (step.low > 0 && matches!(unroll, Unroll::By(2..))).then_some(Countdown::Divided);
    };
    let fewest = trips_between(start.high, end.low, step, counter.inclusive)?;
    let is_fixed = Some(fewest) == trips_between(start.low, end.high, step, counter.inclusive);
    (is_fixed && counter.start.as_constant().is_none()).then_some(Countdown::Fixed(fewest))
}

fn trips(counter: &Counter) -> Option<u64> {
    trips_between(counter.start.as_integer()?, counter.end.as_integer()?, counter.step.as_integer()?, counter.inclusive)
}

fn trips_between(start: i128, end: i128, step: i128, inclusive: bool) -> Option<u64> {
    let span = u64::try_from(end + i128::from(inclusive) - start).ok()?;
    Some(span.div_ceil(u64::try_from(step).ok()?.max(1)))
}

fn unrolled_size(block: &[Statement]) -> u64 {
    let size = |statement: &Statement| match &statement.kind {
        StatementKind::Loop { counter: Some(counter), body, .. } => {
            trips(counter).unwrap_or(1).saturating_mul(unrolled_size(body))
        }
        other => other.blocks().into_iter().map(|block| unrolled_size(block)).fold(1, u64::saturating_add),
    };
    block.iter().map(size).fold(0, u64::saturating_add)
}
