//! Operators and conversions, with the checks that Rust makes.

use super::value::Value;
use super::{Lowered, Lowerer};
use crate::front::tree::{self, Ty};
use crate::ir::BinaryOp::{self, And, Div, Eq, Ne, Or, Rem, Shl, Shr};
use crate::ir::{Expr, ExprKind, Position, Scalar, UnaryOp};

impl<'p> Lowerer<'p> {
    pub(super) fn binary(&mut self, op: BinaryOp, left: &'p tree::Expr, right: &'p tree::Expr) -> Lowered<Value> {
        let values = self.values([left, right])?;
        if let Some(ty) = left.ty.scalar() {
            let right = values[1].scalar(right.ty.scalar().unwrap_or(ty));
            return self.arithmetic(op, values[0].scalar(ty), right).map(Value::Scalar);
        }
        if !matches!(op, Eq | Ne) {
            return self.refuse(
                format!("`{}` does not work on `{}` on the device", op.symbol(), left.ty),
                "work on its parts",
            );
        }
        let mut equal = Expr::boolean(true);
        for ((a, _), (b, _)) in self.scalars(&values[0], &left.ty)?.into_iter().zip(self.scalars(&values[1], &left.ty)?)
        {
            equal = self.small(&equal).binary(And, self.arithmetic(Eq, a, b)?);
        }
        Ok(Value::Scalar(if op == Eq { equal } else { equal.unary(UnaryOp::Not) }))
    }

    pub(super) fn arithmetic(&mut self, op: BinaryOp, left: Expr, right: Expr) -> Lowered<Expr> {
        let (ty, divides) = (left.ty, matches!(op, Div | Rem));
        let bitwise = matches!(op, And | Or | BinaryOp::Xor | Shl | Shr);
        if ty.is_pair() && (divides || op.is_comparison())
            || ty.is_float() && bitwise
            || ty == Scalar::Bool && !bitwise && !op.is_comparison()
        {
            return self.refuse(format!("`{}` does not work on `{ty}` on the device", op.symbol()), "convert it first");
        }
        if ty.is_half() && (divides || op.is_comparison()) {
            let wide = left.cast(Scalar::F32).binary(op, right.cast(Scalar::F32));
            return Ok(if divides { wide.cast(ty) } else { wide });
        }
        if !divides || !ty.is_integer() {
            return Ok(left.binary(op, right));
        }
        let (left, right) = (self.small(&left), self.small(&right));
        let mut passed = self.nonzero(&right, "division by zero")?;
        if ty.is_signed() {
            let fits = left
                .clone()
                .binary(Ne, Expr::integer(ty, ty.range().0))
                .binary(Or, right.clone().binary(Ne, Expr::integer(ty, -1)));
            passed = passed.binary(And, self.require(fits, format!("`{ty}::MIN / -1` overflows"))?);
        }
        Ok(passed.select(left.binary(op, right), Expr::integer(ty, 0)))
    }

    pub(super) fn nonzero(&mut self, value: &Expr, message: &str) -> Lowered<Expr> {
        // The stride of a grid is the commonest divisor and step.
        let is_grid_size = |factor: &Expr| matches!(factor.kind(), ExprKind::Position(Position::GridDim, _));
        let is_stride = match value.kind() {
            ExprKind::Binary(BinaryOp::Mul, grid, block) => {
                is_grid_size(grid) && block.as_integer().is_some_and(|block| (1..=1 << 32).contains(&block))
            }
            _ => is_grid_size(value),
        };
        if is_stride {
            Ok(Expr::boolean(true))
        } else {
            self.require(value.clone().binary(Ne, Expr::integer(value.ty, 0)), message)
        }
    }

    pub(super) fn cast(&mut self, operand: &'p tree::Expr, to: &Ty) -> Lowered<Value> {
        let mut value = self.value(operand)?;
        if operand.ty == *to {
            return Ok(value);
        }
        if self.tag(&operand.ty, 0).is_some() {
            value = value.part(0);
        }
        self.convert(value, &operand.ty, to)
    }

    pub(super) fn convert(&mut self, value: Value, from: &Ty, to: &Ty) -> Lowered<Value> {
        let value = self.expect_scalar(value, from)?;
        match to.scalar() {
            Some(to) if to == value.ty => Ok(Value::Scalar(value)),
            Some(to) if !to.is_pair() && !value.ty.is_pair() && to != Scalar::Bool => {
                let through = if to.is_half() || value.ty.is_half() { Scalar::F32 } else { to };
                Ok(Value::Scalar(value.cast(through).cast(to)))
            }
            _ => {
                self.refuse(format!("`{from}` cannot be converted to `{to}` on the device"), "convert between numbers")
            }
        }
    }

    /// The same bytes as another type.
    pub(super) fn transmute(&mut self, value: &Value, from: &Ty, to: &Ty) -> Lowered<Value> {
        let sources = self.scalars(value, from)?;
        if self.size(from) != self.size(to) || self.is_large(to) || !self.program.is_plain(to) && to.scalar().is_none()
        {
            return self.refuse(
                format!("the bits of `{from}` cannot be read as `{to}`"),
                "both must be plain data of one size",
            );
        }
        let sources: Vec<(Expr, u64)> =
            sources.into_iter().map(|(source, offset)| (self.small(&source), offset)).collect();
        let bits = |ty: Scalar| Scalar::unsigned(ty.size()).unwrap_or(ty);
        let shift = |bytes: u64| Expr::integer(Scalar::U32, (8 * bytes).into());
        Ok(self.assemble(to, 0, &mut |_, ty, start| {
            let overlapping = sources
                .iter()
                .filter(|(source, offset)| *offset < start + ty.size() && start < offset + source.ty.size());
            let pieces = overlapping.map(|(source, offset)| match source.ty {
                same if same.size() == ty.size() => source.clone(),
                other => {
                    let dropped = source.clone().bitcast(bits(other)).binary(Shr, shift(start.saturating_sub(*offset)));
                    dropped.cast(bits(ty)).binary(Shl, shift(offset.saturating_sub(start)))
                }
            });
            pieces.reduce(|low, high| low.binary(Or, high)).map_or(Expr::integer(ty, 0), |joined| joined.bitcast(ty))
        }))
    }
}
