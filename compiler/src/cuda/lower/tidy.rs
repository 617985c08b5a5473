//! Makes a lowered body read as a person would have written it.

use crate::ir::{Block, ExprKind, Label, Statement, StatementKind, VariableId, any_statement, walk};

/// Calls `visit` on each mention of a variable in a statement's own expressions.
pub(in crate::cuda) fn each_read(statement: &Statement, visit: &mut impl FnMut(VariableId)) {
    for expr in statement.kind.expressions() {
        expr.visit(&mut |node| {
            if let ExprKind::Variable(id) = node.kind() {
                visit(*id);
            }
        });
    }
}

/// How often each variable is mentioned in an expression.
pub(in crate::cuda) fn count_reads(body: &Block, variables: usize) -> Vec<u32> {
    let mut reads = vec![0; variables];
    walk(body, &mut |statement| each_read(statement, &mut |id| reads[id.index()] += 1));
    reads
}

/// Drops the values that nothing reads, such as those that only a proved check did.
pub(super) fn drop_unread(block: &mut Block, reads: &mut [u32]) {
    let mut kept = Vec::with_capacity(block.len());
    while let Some(mut statement) = block.pop() {
        statement.kind.blocks_mut().into_iter().rev().for_each(|nested| drop_unread(nested, reads));
        let is_idle = match &statement.kind {
            StatementKind::Assign { .. } | StatementKind::Load { .. } => {
                statement.kind.results().iter().all(|result| reads[result.index()] == 0)
            }
            StatementKind::If { then, otherwise, .. } => then.is_empty() && otherwise.is_empty(),
            _ => false,
        };
        if is_idle {
            each_read(&statement, &mut |id| reads[id.index()] -= 1);
        } else {
            kept.push(statement);
        }
    }
    block.extend(kept.into_iter().rev());
}

fn is_break(statement: &Statement, label: Label) -> bool {
    matches!(statement.kind, StatementKind::Break(target) if target == label)
}

/// Turns a scope's `if c { ..; break } rest` into `if c { .. } else { rest }`, which needs no `goto`.
/// Says whether any `break` is left.
pub(super) fn remove_breaks(body: &mut Block, label: Label) -> bool {
    let leaves = |side: &Block| side.last().is_some_and(|last| is_break(last, label));
    let splits = |statement: &Statement| matches!(&statement.kind, StatementKind::If { then, otherwise, .. } if leaves(then) || leaves(otherwise));
    if leaves(body) {
        body.pop();
    }
    let rest = body.iter().position(splits).map(|position| body.split_off(position + 1)).unwrap_or_default();
    let mut any_left = false;
    let mut unchanged = body.len();
    if let Some(Statement { kind: StatementKind::If { then, otherwise, .. }, .. }) = body.last_mut() {
        match (leaves(then), leaves(otherwise)) {
            (true, true) => {}
            (true, false) => otherwise.extend(rest),
            (false, _) => then.extend(rest),
        }
        any_left = remove_breaks(then, label) | remove_breaks(otherwise, label);
        unchanged -= 1;
    }
    any_left || any_statement(&body[..unchanged], &mut |statement| is_break(statement, label))
}
