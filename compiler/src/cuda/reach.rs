//! Estimates how far a kernel's indices move from one block to the next. It only chooses which grids the fast entry
//! takes, so a wrong estimate costs time and nothing else.

use crate::ir::{BinaryOp, Expr, ExprKind, Kernel, Position, Space, StatementKind, walk};

/// A larger factor is more likely a hash than a layout.
const MOST_FOR_A_THREAD: u64 = 256;

/// The largest constant factor of `block_idx().x` in an index of global memory, and at least the block's width.
pub(super) fn elements_of_a_block(kernel: &Kernel) -> u64 {
    let threads = u64::from(kernel.block[0].max(1));
    let (mut of_variable, mut largest) = (vec![0; kernel.variables.iter().count()], threads);
    walk(&kernel.body, &mut |statement| match &statement.kind {
        StatementKind::Assign { variable, value } => of_variable[variable.index()] = factor(value, &of_variable),
        StatementKind::Loop { counter: Some(counter), .. } => {
            of_variable[counter.variable.index()] = factor(&counter.start, &of_variable);
        }
        other => {
            let is_global = |memory| matches!(kernel.memories[memory].space, Space::Global { .. });
            let indices = other.access().filter(|access| is_global(access.memory)).map(|access| access.expressions());
            let factors = indices.into_iter().flatten().map(|index| factor(index, &of_variable));
            largest = factors.filter(|factor| *factor <= threads * MOST_FOR_A_THREAD).fold(largest, u64::max);
        }
    });
    largest
}

fn factor(expr: &Expr, of_variable: &[u64]) -> u64 {
    let of = |operand| factor(operand, of_variable);
    let constant = |operand: &Expr| operand.as_integer().and_then(|value| u64::try_from(value).ok());
    match expr.kind() {
        ExprKind::Position(Position::BlockIdx, 0) => 1,
        ExprKind::Variable(id) => of_variable[id.index()],
        ExprKind::Cast(operand) => of(operand),
        ExprKind::Binary(op, a, b) => match (op, constant(a), constant(b)) {
            (BinaryOp::Add | BinaryOp::Sub, ..) => of(a).max(of(b)),
            (BinaryOp::Mul, Some(by), _) => of(b).saturating_mul(by),
            (BinaryOp::Mul, _, Some(by)) => of(a).saturating_mul(by),
            (BinaryOp::Div, _, Some(by)) => of(a).checked_div(by).unwrap_or(0),
            _ => 0,
        },
        _ => 0,
    }
}
