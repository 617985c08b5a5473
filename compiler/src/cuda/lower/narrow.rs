//! Rewrites expressions into the narrowest arithmetic that gives the same values.
//!
//! Afterwards `Add`, `Sub` and `Mul` on integers are known not to overflow, so they can be C's own signed
//! operators, which leave the optimiser the most freedom. All others have become the wrapping forms.

use crate::check::ranges::{Interval, Known};
use crate::ir::{BinaryOp, Expr, ExprKind, Function, Scalar};

/// An expression with the value of the original, possibly in a narrower type.
#[derive(Clone)]
pub(super) struct Narrowed {
    pub expr: Expr,
    pub interval: Interval,
}

impl Narrowed {
    /// `ty` must hold the value.
    pub fn to(&self, ty: Scalar) -> Expr {
        match self.expr.kind() {
            ExprKind::Cast(inner) if inner.ty == ty && matches!(inner.kind(), ExprKind::Position(..)) => inner.clone(),
            _ => self.expr.clone().cast(ty),
        }
    }
}

/// The type in which to work on values of type `ty` that all lie in `interval`.
pub(super) fn narrowest(ty: Scalar, interval: Interval) -> Scalar {
    let is_wide = ty.is_integer() && ty.size() == 8;
    [Scalar::I32, Scalar::U32].into_iter().find(|narrow| is_wide && interval.fits(*narrow)).unwrap_or(ty)
}

pub(super) struct Narrower<'a> {
    pub known: &'a Known<'a>,
    /// The type that each variable is declared with.
    pub types: &'a [Scalar],
}

impl Narrower<'_> {
    /// With the type that it had.
    pub fn same_type(&self, expr: &Expr) -> Expr {
        self.narrow(expr).to(expr.ty)
    }

    /// All in one type.
    pub fn together<const N: usize>(&self, expressions: [&Expr; N]) -> [Expr; N] {
        let all = expressions.map(|expr| self.narrow(expr));
        let ty = narrowest(expressions[0].ty, all.iter().fold(all[0].interval, |hull, one| hull.union(one.interval)));
        all.map(|one| one.to(ty))
    }

    pub fn narrow(&self, expr: &Expr) -> Narrowed {
        let operands: Vec<Narrowed> = expr.kind().operands().map(|operand| self.narrow(operand)).collect();
        let interval = self.known.node(expr, &operands.iter().map(|operand| operand.interval).collect::<Vec<_>>());
        let ty = expr.ty;
        let hull = |from: usize| operands[from..].iter().fold(interval, |hull, operand| hull.union(operand.interval));
        let expr = match (expr.kind(), &operands[..]) {
            _ if interval.single().is_some() => Expr::integer(narrowest(ty, interval), interval.low),
            (ExprKind::Variable(id), _) => Expr::new(self.types[id.index()], expr.kind().clone()),
            (ExprKind::Position(..), _) => expr.clone().cast(Scalar::I32),
            (ExprKind::Unary(op, _), [a]) => a.to(ty).unary(*op),
            (ExprKind::Binary(op, left, _), [a, b]) if left.ty.is_integer() => binary(*op, left.ty, a, b, interval),
            (ExprKind::Binary(op, ..), [a, b]) => a.expr.clone().binary(*op, b.expr.clone()),
            (ExprKind::Cast(from), [a]) if !from.ty.is_float() && a.interval.fits(ty) && ty.is_integer() => {
                a.to(narrowest(ty, interval))
            }
            (ExprKind::Cast(_), [a]) => a.expr.clone().cast(ty),
            (ExprKind::Bitcast(from), [a]) => a.to(from.ty).bitcast(ty),
            (ExprKind::Select(..), [condition, a, b]) => {
                let ty = narrowest(ty, hull(1));
                condition.expr.clone().select(a.to(ty), b.to(ty))
            }
            (ExprKind::Call(function, arguments), _) => {
                let is_extreme = matches!(function, Function::Min | Function::Max);
                let ty = if is_extreme { narrowest(ty, hull(0)) } else { arguments[0].ty };
                Expr::call(*function, operands.iter().map(|operand| operand.to(ty)).collect())
            }
            _ => expr.clone(),
        };
        Narrowed { expr, interval }
    }

    /// A `usize` that is known, by more than its interval, to fit an `i32`. So do the parts that it is a sum of.
    pub fn index(&self, expr: &Expr) -> Expr {
        use BinaryOp::{Add, Mul};
        let narrowed = self.narrow(expr);
        if let ExprKind::Binary(op @ (Add | Mul), a, b) = expr.kind()
            && narrowed.expr.ty != Scalar::I32
            && let (left, right) = (self.known.of(a), self.known.of(b))
            && left.exact(*op, right, expr.ty).is_some()
        {
            // A factor can be huge if the other is zero. Truncating it leaves the product zero.
            let part = |part, other: Interval| {
                if *op == Add || other.low > 0 { self.index(part) } else { self.narrow(part).expr.cast(Scalar::I32) }
            };
            return part(a, right).binary(*op, part(b, left));
        }
        narrowed.expr.cast(Scalar::I32)
    }
}

fn binary(op: BinaryOp, ty: Scalar, a: &Narrowed, b: &Narrowed, result: Interval) -> Expr {
    use BinaryOp::*;
    let hull = a.interval.union(b.interval).union(result);
    let exact = a.interval.exact(op, b.interval, ty).is_some();
    let arithmetic = |plain, wrapping| if exact { (plain, narrowest(ty, hull)) } else { (wrapping, ty) };
    let (op, working) = match op {
        Add | WrappingAdd => arithmetic(Add, WrappingAdd),
        Sub | WrappingSub => arithmetic(Sub, WrappingSub),
        Mul | WrappingMul => arithmetic(Mul, WrappingMul),
        Shl | Shr => {
            let is_short = b.interval.low >= 0 && b.interval.high < 32 && (op == Shr || exact);
            return a.to(if is_short { narrowest(ty, hull) } else { ty }).binary(op, b.expr.clone());
        }
        // Unsigned division is the cheaper one.
        Div | Rem if hull.low >= 0 && ty.size() >= 4 => {
            let working = if hull.fits(Scalar::U32) { Scalar::U32 } else { Scalar::U64 };
            return a.to(working).binary(op, b.to(working)).cast(narrowest(ty, result));
        }
        _ => (op, narrowest(ty, hull)),
    };
    a.to(working).binary(op, b.to(working))
}
