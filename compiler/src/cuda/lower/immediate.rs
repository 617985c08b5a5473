//! Splits off the part of an index that is a constant once loops are unrolled.
//!
//! Added to the pointer by itself, that part becomes the offset field of the instruction. Inside a sum of 32 bits it
//! mostly does not, and each copy of the access computes and keeps an address of its own.

use crate::check::ranges::Known;
use crate::ir::{BinaryOp, Expr, ExprKind, VariableId};

/// Two numbers that are not negative and add up to the `usize` `index`. The second reads only `unrolled` counters.
pub(super) fn split(index: &Expr, known: &Known, unrolled: &[VariableId]) -> [Expr; 2] {
    use BinaryOp::*;
    let varies = |node: &Expr| match node.kind() {
        ExprKind::Variable(id) => !unrolled.contains(id),
        other => matches!(other, ExprKind::Argument(_) | ExprKind::Position(..)),
    };
    let small = |side: &Expr| known.of(side).high < 1 << 62;
    match index.kind() {
        _ if !index.any(&mut |node| varies(node)) => [Expr::usize(0), index.clone()],
        ExprKind::Binary(Add, a, b) if small(a) && small(b) => {
            let ([a, a_fixed], [b, b_fixed]) = (split(a, known, unrolled), split(b, known, unrolled));
            [a.binary(Add, b), a_fixed.binary(Add, b_fixed)]
        }
        ExprKind::Binary(Mul, a, by)
            if by.as_integer().is_some_and(|by| known.of(a).high.saturating_mul(by) < 1 << 62) =>
        {
            split(a, known, unrolled).map(|part| part.binary(Mul, by.clone()))
        }
        _ => [index.clone(), Expr::usize(0)],
    }
}
