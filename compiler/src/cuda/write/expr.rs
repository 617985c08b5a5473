//! Expressions, with the meaning that they have in Rust.

use super::Body;
use super::code::{Binding, Code, type_name};
use crate::ir::{BinaryOp, Expr, ExprKind, Function, Position, Scalar, UnaryOp};

fn position(position: Position, axis: usize) -> Code {
    let name = match position {
        Position::ThreadIdx => "threadIdx",
        Position::BlockIdx => "blockIdx",
        Position::GridDim => "gridDim",
    };
    Code::primary(format!("{name}.{}", ["x", "y", "z"][axis]))
}

/// The unsigned type, at least as wide as `int`, in which arithmetic on `ty` wraps.
fn wrapping(ty: Scalar) -> Scalar {
    match ty.size() {
        4 | 8 if ty.is_unsigned() => ty,
        8 => Scalar::U64,
        _ => Scalar::U32,
    }
}

/// Undoes C's promotion of narrow integers.
fn demoted(code: Code, ty: Scalar) -> Code {
    if ty.size() < 4 { code.convert(ty) } else { code }
}

/// The name of a function of CUDA's math library for this type.
fn math(name: &str, ty: Scalar) -> String {
    if ty == Scalar::F32 && !name.starts_with("wp::") { format!("{name}f") } else { name.into() }
}

fn nonzero(divisor: Expr) -> Expr {
    let one = Expr::integer(divisor.ty, 1);
    Expr::call(Function::Max, vec![divisor, one])
}

pub(super) fn negated(condition: &Expr) -> Expr {
    use BinaryOp::*;
    let opposites = [(Eq, Ne), (Ne, Eq), (Lt, Ge), (Ge, Lt), (Le, Gt), (Gt, Le)];
    if let ExprKind::Binary(op, a, b) = condition.kind()
        && let Some((_, opposite)) = opposites.into_iter().find(|(this, _)| this == op && a.ty.is_integer())
    {
        return a.clone().binary(opposite, b.clone());
    }
    condition.clone().unary(UnaryOp::Not)
}

impl Body<'_, '_> {
    pub fn expr(&mut self, expr: &Expr) -> Code {
        let ty = expr.ty;
        match expr.kind() {
            ExprKind::Constant(constant) => (*constant).into(),
            ExprKind::Variable(id) => self.read(*id),
            ExprKind::Argument(id) => Code::primary(&self.unit.parameters.arguments[id.index()]),
            ExprKind::Position(which, axis) => position(*which, *axis).convert(ty),
            ExprKind::Unary(UnaryOp::Not, a) if ty == Scalar::Bool => match negated(a) {
                simpler if simpler != *expr => self.expr(&simpler),
                _ => self.expr(a).prefix("!"),
            },
            ExprKind::Unary(UnaryOp::Not, a) => demoted(self.expr(a).prefix("~"), ty),
            ExprKind::Unary(UnaryOp::Neg, a) if ty.is_float() => self.expr(a).prefix("-"),
            ExprKind::Unary(UnaryOp::Neg, a) => self.converted(a, wrapping(ty)).prefix("-").convert(ty),
            ExprKind::Binary(op, a, b) if a.ty.is_integer() => self.integer(*op, a, b),
            ExprKind::Binary(op, a, b) if a.ty.is_float() => self.float(*op, a, b),
            ExprKind::Binary(BinaryOp::And, a, b) => self.expr(a).logical(Binding::And, self.expr(b)),
            ExprKind::Binary(BinaryOp::Or, a, b) => self.expr(a).logical(Binding::Or, self.expr(b)),
            ExprKind::Binary(op, a, b) => {
                self.expr(a).infix(if *op == BinaryOp::Xor { BinaryOp::Ne } else { *op }, self.expr(b))
            }
            ExprKind::Cast(a) if ty.is_half() => Code::call(&format!("{}::round", type_name(ty)), [self.expr(a)]),
            ExprKind::Cast(a) if a.ty.is_float() && ty.is_integer() => {
                Code::call(&format!("wp::saturate<{ty}>"), [self.expr(a)])
            }
            ExprKind::Cast(a) => self.converted(a, ty),
            ExprKind::Bitcast(a) => {
                Code::call(&format!("wp::from_bits<{}>", type_name(ty)), [Code::call("wp::bits", [self.expr(a)])])
            }
            ExprKind::Select(condition, a, b) => self.expr(condition).choose(self.expr(a), self.expr(b)),
            ExprKind::Call(function, arguments) => {
                Code::call(&math(function.signature().cuda, arguments[0].ty), self.list(arguments))
            }
        }
    }

    pub fn list<'e>(&mut self, expressions: impl IntoIterator<Item = &'e Expr>) -> Vec<Code> {
        expressions.into_iter().map(|expr| self.expr(expr)).collect()
    }

    /// By C's own conversion.
    fn converted(&mut self, expr: &Expr, ty: Scalar) -> Code {
        let is_truncation = |from: &Expr| {
            from.ty.is_integer() && expr.ty.is_integer() && ty.is_integer() && ty.size() <= expr.ty.size()
        };
        match expr.kind() {
            _ if expr.ty == ty => self.expr(expr),
            ExprKind::Constant(constant) => constant.cast(ty).into(),
            ExprKind::Position(which, axis) if ty == Scalar::U32 => position(*which, *axis),
            ExprKind::Position(which, axis) => position(*which, *axis).convert(ty),
            ExprKind::Cast(from) if is_truncation(from) => self.converted(from, ty),
            _ => self.expr(expr).convert(ty),
        }
    }

    fn integer(&mut self, op: BinaryOp, a: &Expr, b: &Expr) -> Code {
        use BinaryOp::*;
        let ty = a.ty;
        if matches!(op, Div | Rem)
            && wrapping(ty) == ty
            && let Some(reciprocal) = self.reciprocal(b)
        {
            let function = if op == Div { "wp::divide" } else { "wp::remainder" };
            return Code::call(function, [self.expr(a), self.expr(b), reciprocal]);
        }
        let working = if matches!(op, WrappingAdd | WrappingSub | WrappingMul | Shl) { wrapping(ty) } else { ty };
        let left = self.converted(a, working);
        let right = match op {
            Shl | Shr => {
                let mask = Expr::integer(Scalar::I32, i128::from(ty.bits()) - 1);
                self.expr(&b.clone().cast(Scalar::I32).binary(And, mask))
            }
            _ => self.converted(b, working),
        };
        let code = left.infix(op, right);
        match op {
            _ if op.is_comparison() => code,
            _ if working != ty => code.convert(ty),
            _ => demoted(code, ty),
        }
    }

    fn float(&mut self, op: BinaryOp, a: &Expr, b: &Expr) -> Code {
        use BinaryOp::*;
        if a.ty.is_half() && !matches!(op, Add | Sub | Mul) {
            let single = a.clone().cast(Scalar::F32).binary(op, b.clone().cast(Scalar::F32));
            return self.expr(&if op.is_comparison() { single } else { single.cast(a.ty) });
        }
        if op == Rem {
            Code::call(&math("fmod", a.ty), self.list([a, b]))
        } else {
            self.expr(a).infix(op, self.expr(b))
        }
    }

    /// The expression as a launch value that cannot overflow or fail, if it is one.
    pub fn launch_value(&self, expr: &Expr) -> Option<Expr> {
        use BinaryOp::*;
        let go = |operand| self.launch_value(operand);
        Some(match expr.kind() {
            _ if expr.ty.is_float() || expr.size() > 32 => return None,
            ExprKind::Variable(id) => self.launch_values.get(id)?.clone(),
            ExprKind::Constant(_) | ExprKind::Argument(_) | ExprKind::Position(Position::GridDim, _) => expr.clone(),
            // Where the divisor is zero the kernel does not use the result.
            ExprKind::Binary(op @ (Div | Rem), a, by) if expr.ty.is_unsigned() => go(a)?.binary(*op, nonzero(go(by)?)),
            ExprKind::Binary(Div | Rem, ..) => return None,
            ExprKind::Binary(op, a, b) => {
                let forms = [(Add, WrappingAdd), (Sub, WrappingSub), (Mul, WrappingMul)];
                go(a)?.binary(forms.into_iter().find(|(plain, _)| plain == op).map_or(*op, |(_, wraps)| wraps), go(b)?)
            }
            ExprKind::Cast(a) => go(a)?.cast(expr.ty),
            ExprKind::Select(condition, a, b) => go(condition)?.select(go(a)?, go(b)?),
            ExprKind::Call(function @ (Function::Min | Function::Max), sides) => {
                Expr::call(*function, sides.iter().map(go).collect::<Option<_>>()?)
            }
            _ => return None,
        })
        .filter(|value| value.size() <= 32)
    }

    /// The parameter that turns a division by a launch value into a multiplication.
    fn reciprocal(&mut self, divisor: &Expr) -> Option<Code> {
        let divisor = self.launch_value(divisor).filter(|value| value.as_constant().is_none())?.cast(Scalar::U64);

        Some(
            self.unit.derive(
                "reciprocal",
                Expr::integer(Scalar::U64, u64::MAX.into()).binary(BinaryOp::Div, nonzero(divisor)),
            ),
        )
    }
}
