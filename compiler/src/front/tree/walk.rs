//! The direct children of expressions and patterns. A closure's body is none of them.

use super::{Expr, ExprKind, Pattern, PatternKind, Stmt};

macro_rules! children {
    ($name:ident, $as_ref:ident, $($mutable:tt)?) => {
        impl Expr {
            pub fn $name(&$($mutable)? self) -> (Vec<&$($mutable)? Expr>, Vec<&$($mutable)? Pattern>) {
                use ExprKind::*;
                let mut exprs: Vec<&$($mutable)? Expr> = Vec::new();
                let mut patterns: Vec<&$($mutable)? Pattern> = Vec::new();
                match &$($mutable)? self.kind {
                    Integer(_) | Float(_) | Local(_) | Closure(_) | Continue(_) => {}
                    Field(a, _) | Deref(a) | Borrow(a) | Unsize(a) | Unary(_, a) | Cast(a) | Repeat(a) => exprs.push(a),
                    Index(a, b) | Binary(_, a, b) | Logical(_, a, b) | Assign { place: a, value: b, .. }
                    | Ptx { operands: a, body: b, .. } => {
                        exprs.push(a);
                        exprs.push(b);
                    }
                    Construct { parts, .. } => exprs.extend(parts.into_iter().map(|(_, part)| part)),
                    Call(_, list) | Builtin(_, list) | CallClosure(list) | Print(_, list) => exprs.extend(list),
                    Block { statements, tail, .. } => {
                        for statement in statements {
                            match statement {
                                Stmt::Let { pattern, value, otherwise } => {
                                    patterns.push(pattern);
                                    exprs.extend(value.into_iter().chain(otherwise));
                                }
                                Stmt::Shared { len, .. } => exprs.extend(len),
                                Stmt::Expr(expr) => exprs.push(expr),
                            }
                        }
                        exprs.extend(tail.$as_ref());
                    }
                    If { condition, then, otherwise } => {
                        exprs.push(condition);
                        exprs.push(then);
                        exprs.extend(otherwise.$as_ref());
                    }
                    Let(pattern, value) => {
                        patterns.push(pattern);
                        exprs.push(value);
                    }
                    Match(scrutinee, arms) => {
                        exprs.push(scrutinee);
                        for super::Arm { pattern, guard, body } in arms {
                            patterns.push(pattern);
                            exprs.extend(guard.into_iter().chain([body]));
                        }
                    }
                    Loop { condition, body, .. } => {
                        exprs.extend(condition.$as_ref());
                        exprs.push(body);
                    }
                    For { pattern, iterator, body, .. } => {
                        patterns.push(pattern);
                        exprs.push(iterator);
                        exprs.push(body);
                    }
                    Break(_, value) | Return(value) | Assert { condition: value, .. } => exprs.extend(value.$as_ref()),
                }
                (exprs, patterns)
            }
        }
    };
}

children!(children, as_deref,);
children!(children_mut, as_deref_mut, mut);

impl Pattern {
    pub fn children_mut(&mut self) -> (Vec<&mut Expr>, Vec<&mut Pattern>) {
        match &mut self.kind {
            PatternKind::Wildcard => (Vec::new(), Vec::new()),
            PatternKind::Bind { inner, .. } => (Vec::new(), inner.as_deref_mut().into_iter().collect()),
            PatternKind::Deref(inner) => (Vec::new(), vec![inner]),
            PatternKind::Equal(value) => (vec![value], Vec::new()),
            PatternKind::Range { start, end, .. } => {
                (start.iter_mut().chain(end).map(|bound| &mut **bound).collect(), Vec::new())
            }
            PatternKind::Parts { parts, .. } => (Vec::new(), parts.iter_mut().map(|(_, part)| part).collect()),
            PatternKind::Or(alternatives) => (Vec::new(), alternatives.iter_mut().collect()),
        }
    }
}
