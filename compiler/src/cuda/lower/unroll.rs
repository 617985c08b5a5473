//! Finds the short loops that are sure to gain from unrolling, which NVRTC may judge too long by their text.

use crate::ir::{Counter, Expr, ExprKind, Kernel, Space, Statement, StatementKind, walk};

/// The most statements that a loop may grow to.
const LONGEST: u64 = 2048;

/// Whether the counter indexes a local array or a table. Only at constant indices do those stay out of memory.
pub(super) fn pays(kernel: &Kernel, counter: &Counter, body: &[Statement]) -> bool {
    if trips(counter).is_none_or(|trips| trips.saturating_mul(unrolled_size(body)) > LONGEST) {
        return false;
    }
    let mut is_counter = |expr: &Expr| *expr.kind() == ExprKind::Variable(counter.variable);
    let mut found = false;
    walk(body, &mut |statement| {
        found |= statement.kind.access().is_some_and(|access| {
            matches!(kernel.memories[access.memory].space, Space::Local | Space::Constant(_))
                && access.terms.iter().any(|term| term.index.any(&mut is_counter))
        });
    });
    found
}

fn trips(counter: &Counter) -> Option<u64> {
    let span = counter.end.as_integer()? + i128::from(counter.inclusive) - counter.start.as_integer()?;
    Some(u64::try_from(span).ok()?.div_ceil(u64::try_from(counter.step.as_integer()?).ok()?.max(1)))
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
