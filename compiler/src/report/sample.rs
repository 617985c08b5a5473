//! A made-up launch, since a report has no real one.

use crate::ir::{ArgumentKind, BinaryOp, Constant, Expr, ExprKind, Kernel, Position, Space};

const BLOCKS: u64 = 16;

pub(super) struct Sample {
    /// `None` for floats and flags, so that both sides of a branch on them are seen.
    arguments: Vec<Option<Constant>>,
}

impl Sample {
    /// Every integer and length is `size`, but for those that a contract defines. Views are dense and row-major.
    pub fn new(kernel: &Kernel, size: i128) -> Self {
        let arguments = kernel.arguments.iter().map(|(_, argument)| match argument.kind {
            ArgumentKind::Address => Some(Constant::new(argument.ty, 0)),
            _ => argument.ty.is_integer().then(|| Constant::new(argument.ty, size.min(argument.ty.range().1))),
        });
        let mut sample = Sample { arguments: arguments.collect() };
        for (_, memory) in kernel.memories.iter() {
            let Space::Global { view: Some(view), .. } = &memory.space else { continue };
            for (stride, power) in view.strides.iter().rev().zip(0..) {
                let value = Constant::new(kernel.arguments[*stride].ty, size.wrapping_pow(power));
                sample.arguments[stride.index()] = Some(value);
            }
        }
        kernel.contracts.iter().for_each(|contract| sample.meet(kernel, &contract.holds));
        sample
    }

    /// Moves an argument that is one side of a false comparison.
    fn meet(&mut self, kernel: &Kernel, condition: &Expr) {
        use BinaryOp::{And, Eq, Ge, Gt, Le, Lt};
        let ExprKind::Binary(op, left, right) = condition.kind() else { return };
        let gap = match op {
            And => return [left, right].into_iter().for_each(|part| self.meet(kernel, part)),
            _ if self.value(condition).is_none_or(|holds| holds.value == 1) => return,
            Eq | Le | Ge => 0,
            Lt => -1,
            Gt => 1,
            _ => return,
        };
        let movable = [(left, right, gap), (right, left, -gap)].into_iter().filter_map(|(side, other, gap)| {
            let ExprKind::Argument(id) = *side.kind() else { return None };
            Some((id, Constant::new(side.ty, self.value(other)?.value + gap)))
        });
        if let Some((id, value)) = movable.min_by_key(|(id, _)| kernel.arguments[*id].kind != ArgumentKind::Length) {
            self.arguments[id.index()] = Some(value);
        }
    }

    fn value(&self, expr: &Expr) -> Option<Constant> {
        expr.substitute(&mut |node| self.leaf(node)).as_constant()
    }

    /// The value of a node that is the same in the whole first block.
    pub fn leaf(&self, node: &Expr) -> Option<Expr> {
        match node.kind() {
            ExprKind::Argument(id) => self.arguments[id.index()].map(Expr::from),
            ExprKind::Position(Position::BlockIdx, _) => Some(Expr::usize(0)),
            ExprKind::Position(Position::GridDim, _) => Some(Expr::usize(BLOCKS)),
            _ => None,
        }
    }
}
