//! Pure expressions over variables, launch values and positions. The constructors fold constants.

use super::{ArgumentId, Constant, Function, Scalar, VariableId};
use std::rc::Rc;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Expr {
    pub ty: Scalar,
    kind: Rc<ExprKind>,
    size: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ExprKind {
    Constant(Constant),
    Variable(VariableId),
    Argument(ArgumentId),
    /// A `usize`, along the axis 0, 1 or 2.
    Position(Position, usize),
    Unary(UnaryOp, Expr),
    Binary(BinaryOp, Expr, Expr),
    /// Rust's `as`. A half is only ever cast from and to `f32`.
    Cast(Expr),
    /// The same bits as another type of that size.
    Bitcast(Expr),
    /// Only the chosen side is evaluated.
    Select(Expr, Expr, Expr),
    Call(Function, Vec<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Position {
    ThreadIdx,
    BlockIdx,
    GridDim,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum UnaryOp {
    /// Wraps.
    Neg,
    /// Logical on `bool`, bitwise on integers.
    Not,
}

/// Both sides have one type, but for the distance of a shift.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum BinaryOp {
    /// `Add`, `Sub` and `Mul` wrap on the GPU, but the author does not mean them to, so a proof may ask
    /// the launcher to refuse a launch on which they could.
    Add,
    Sub,
    Mul,
    WrappingAdd,
    WrappingSub,
    WrappingMul,
    /// On integers, only evaluated where a check has passed or the divisor is a harmless constant.
    Div,
    Rem,
    /// On `bool`, `And` and `Or` evaluate their right side only if it decides.
    And,
    Or,
    Xor,
    /// The distance is masked to the width of the left side.
    Shl,
    Shr,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

impl BinaryOp {
    pub fn is_comparison(self) -> bool {
        use BinaryOp::*;
        matches!(self, Eq | Ne | Lt | Le | Gt | Ge)
    }

    /// The operator in Rust and in C.
    pub fn symbol(self) -> &'static str {
        use BinaryOp::*;
        match self {
            Add | WrappingAdd => "+",
            Sub | WrappingSub => "-",
            Mul | WrappingMul => "*",
            Div => "/",
            Rem => "%",
            And => "&",
            Or => "|",
            Xor => "^",
            Shl => "<<",
            Shr => ">>",
            Eq => "==",
            Ne => "!=",
            Lt => "<",
            Le => "<=",
            Gt => ">",
            Ge => ">=",
        }
    }
}

impl ExprKind {
    pub fn operands(&self) -> impl Iterator<Item = &Expr> {
        let (fixed, listed): ([Option<&Expr>; 3], &[Expr]) = match self {
            ExprKind::Unary(_, a) | ExprKind::Cast(a) | ExprKind::Bitcast(a) => ([Some(a), None, None], &[]),
            ExprKind::Binary(_, a, b) => ([Some(a), Some(b), None], &[]),
            ExprKind::Select(a, b, c) => ([Some(a), Some(b), Some(c)], &[]),
            ExprKind::Call(_, arguments) => ([None; 3], arguments),
            _ => ([None; 3], &[]),
        };
        fixed.into_iter().flatten().chain(listed)
    }
}

impl From<Constant> for Expr {
    fn from(constant: Constant) -> Self {
        Expr::new(constant.ty, ExprKind::Constant(constant))
    }
}

impl Expr {
    /// Builds a node as it is, without folding.
    pub fn new(ty: Scalar, kind: ExprKind) -> Self {
        let size = kind.operands().fold(1, |sum: u32, operand| sum.saturating_add(operand.size));
        Expr { ty, kind: Rc::new(kind), size }
    }

    pub fn integer(ty: Scalar, value: i128) -> Self {
        Constant::new(ty, value).into()
    }

    pub fn usize(value: u64) -> Self {
        Self::integer(Scalar::Usize, value.into())
    }

    pub fn boolean(value: bool) -> Self {
        Constant::boolean(value).into()
    }

    pub fn position(position: Position, axis: usize) -> Self {
        Self::new(Scalar::Usize, ExprKind::Position(position, axis))
    }

    pub fn kind(&self) -> &ExprKind {
        &self.kind
    }

    /// The number of nodes, counting a shared one each time it is used.
    pub fn size(&self) -> u32 {
        self.size
    }

    pub fn as_constant(&self) -> Option<Constant> {
        match *self.kind {
            ExprKind::Constant(constant) => Some(constant),
            _ => None,
        }
    }

    /// The value of a constant integer or `bool`.
    pub fn as_integer(&self) -> Option<i128> {
        self.as_constant().filter(|constant| !constant.ty.is_float()).map(|constant| constant.value)
    }

    pub fn unary(self, op: UnaryOp) -> Self {
        match self.kind() {
            ExprKind::Constant(constant) => constant.unary(op).into(),
            ExprKind::Unary(inner, operand) if *inner == op => operand.clone(),
            _ => Self::new(self.ty, ExprKind::Unary(op, self)),
        }
    }

    pub fn binary(self, op: BinaryOp, other: Self) -> Self {
        use BinaryOp::*;
        if let (Some(a), Some(b)) = (self.as_constant(), other.as_constant())
            && let Some(folded) = a.binary(op, b)
        {
            return folded.into();
        }
        let logical = self.ty == Scalar::Bool;
        match (op, self.as_integer(), other.as_integer()) {
            (Add | Sub | Or | Xor | Shl | Shr, _, Some(0)) | (Mul | Div, _, Some(1)) => self,
            (Add | Or | Xor, Some(0), _) | (Mul, Some(1), _) => other,
            (And | Mul, Some(0), _) => self,
            (And | Mul, _, Some(0)) => other,
            (And, _, Some(1)) | (Or, Some(1), _) if logical => self,
            (And, Some(1), _) | (Or, _, Some(1)) if logical => other,
            _ => {
                let ty = if op.is_comparison() { Scalar::Bool } else { self.ty };
                Self::new(ty, ExprKind::Binary(op, self, other))
            }
        }
    }

    pub fn cast(self, to: Scalar) -> Self {
        match self.as_constant() {
            _ if self.ty == to => self,
            Some(constant) => constant.cast(to).into(),
            None => Self::new(to, ExprKind::Cast(self)),
        }
    }

    pub fn bitcast(self, to: Scalar) -> Self {
        match self.as_constant() {
            Some(constant) => Self::integer(to, constant.value),
            None if self.ty == to || (self.ty.is_integer() && to.is_integer()) => self.cast(to),
            None => Self::new(to, ExprKind::Bitcast(self)),
        }
    }

    pub fn select(self, then: Self, otherwise: Self) -> Self {
        match self.as_integer() {
            Some(0) => otherwise,
            Some(_) => then,
            None if then == otherwise => then,
            None => Self::new(then.ty, ExprKind::Select(self, then, otherwise)),
        }
    }

    pub fn call(function: Function, arguments: Vec<Self>) -> Self {
        let constants: Option<Vec<Constant>> = arguments.iter().map(Self::as_constant).collect();
        if let Some(folded) = constants.and_then(|constants| Constant::call(function, &constants)) {
            return folded.into();
        }
        let ty = function.signature().result.unwrap_or(arguments[0].ty);
        Self::new(ty, ExprKind::Call(function, arguments))
    }

    /// Calls `visit` on every node, parents first.
    pub fn visit(&self, visit: &mut impl FnMut(&Expr)) {
        visit(self);
        self.kind.operands().for_each(|operand| operand.visit(visit));
    }

    /// Whether any node passes `test`.
    pub fn any(&self, test: &mut impl FnMut(&Expr) -> bool) -> bool {
        test(self) || self.kind.operands().any(|operand| operand.any(test))
    }

    /// Whether the launcher can evaluate this: it reads only constants, arguments and the grid's size.
    pub fn is_launch_value(&self) -> bool {
        !self.any(&mut |node| {
            matches!(
                node.kind(),
                ExprKind::Variable(_) | ExprKind::Position(Position::ThreadIdx | Position::BlockIdx, _)
            )
        })
    }

    /// Replaces each node for which `replace` has an answer, and folds what then can be.
    pub fn substitute(&self, replace: &mut impl FnMut(&Expr) -> Option<Expr>) -> Expr {
        if let Some(replacement) = replace(self) {
            return replacement;
        }
        let mut go = |operand: &Expr| operand.substitute(replace);
        match self.kind() {
            ExprKind::Unary(op, a) => go(a).unary(*op),
            ExprKind::Binary(op, a, b) => go(a).binary(*op, go(b)),
            ExprKind::Cast(a) => go(a).cast(self.ty),
            ExprKind::Bitcast(a) => go(a).bitcast(self.ty),
            ExprKind::Select(a, b, c) => go(a).select(go(b), go(c)),
            ExprKind::Call(function, arguments) => Self::call(*function, arguments.iter().map(go).collect()),
            _ => self.clone(),
        }
    }
}
