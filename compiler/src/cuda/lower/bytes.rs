//! Finds the bytes that are put back into words. NVRTC drops such a round trip only if both ways are shifts.

use crate::ir::{BinaryOp, Expr, ExprKind, Kernel, Space, Statement, StatementKind, VariableId, walk};
use std::collections::BTreeSet;

/// The variables that are stored as they are beside others, or shifted left as `bit_cast` does.
pub(super) fn rejoined(kernel: &Kernel, body: &[Statement]) -> BTreeSet<VariableId> {
    let mut found = BTreeSet::new();
    walk(body, &mut |statement| {
        if let StatementKind::Store { access, values } = &statement.kind
            && values.len() > 1
            && !matches!(kernel.memories[access.memory].space, Space::Local)
        {
            found.extend(values.iter().filter_map(|(value, _)| variable(value)));
        }
        for expr in statement.kind.expressions() {
            expr.visit(&mut |node| {
                if let ExprKind::Binary(BinaryOp::Shl, shifted, _) = node.kind() {
                    found.extend(variable(shifted));
                }
            });
        }
    });
    found
}

fn variable(expr: &Expr) -> Option<VariableId> {
    match expr.kind() {
        ExprKind::Variable(id) => Some(*id),
        ExprKind::Cast(inner) | ExprKind::Bitcast(inner) => variable(inner),
        _ => None,
    }
}
