//! Patterns.

use super::{Expr, Extent, LocalId, Ty};

#[derive(Clone)]
pub struct Pattern {
    pub kind: PatternKind,
    pub ty: Ty,
    pub extent: Extent,
}

#[derive(Clone)]
pub enum PatternKind {
    Wildcard,
    /// `name` or `name @ inner`. With `by_reference` the local is a reference to what is matched; that
    /// occurs only inside a `Deref`.
    Bind {
        local: LocalId,
        by_reference: bool,
        inner: Option<Box<Pattern>>,
    },
    /// `&inner`, written or implied.
    Deref(Box<Pattern>),
    /// Equal to a scalar literal or constant.
    Equal(Box<Expr>),
    Range {
        start: Option<Box<Expr>>,
        end: Option<Box<Expr>>,
        inclusive: bool,
    },
    /// Some fields of a tuple, struct or enum variant, or some elements of an array, by position.
    Parts {
        variant: usize,
        parts: Vec<(usize, Pattern)>,
    },
    /// Each alternative binds the same locals.
    Or(Vec<Pattern>),
}
