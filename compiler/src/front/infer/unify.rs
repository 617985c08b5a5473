//! Type variables and their unification.

use crate::front::tree::{Head, Ty};
use crate::ir::Scalar;

/// A type of more nodes is refused: tuples of tuples can double at each `let`.
const MAX_TYPE_NODES: usize = 2000;

/// What an unknown type can become: a literal's is some integer or some float.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Any,
    Integer,
    Float,
}

#[derive(Default)]
pub struct Unifier {
    variables: Vec<(Kind, Option<Ty>)>,
    /// The variables that have been bound, in order.
    trail: Vec<usize>,
}

impl Unifier {
    pub fn fresh(&mut self, kind: Kind) -> Ty {
        self.variables.push((kind, None));
        Ty::new(Head::Unknown(self.variables.len() - 1), [])
    }

    /// The type with its outermost level resolved.
    pub fn shallow(&self, ty: &Ty) -> Ty {
        let mut ty = ty;
        while let Head::Unknown(variable) = ty.head
            && let Some(bound) = &self.variables[variable].1
        {
            ty = bound;
        }
        ty.clone()
    }

    /// `None` if the type is known.
    pub fn kind(&self, ty: &Ty) -> Option<Kind> {
        match self.shallow(ty).head {
            Head::Unknown(variable) => Some(self.variables[variable].0),
            _ => None,
        }
    }

    /// The number type that it is, or that it becomes if nothing more is learnt.
    pub fn scalar(&self, ty: &Ty) -> Option<Scalar> {
        match self.kind(ty) {
            Some(Kind::Integer) => Some(Scalar::I32),
            Some(Kind::Float) => Some(Scalar::F64),
            _ => self.shallow(ty).scalar(),
        }
    }

    pub fn is_huge(&self, ty: &Ty) -> bool {
        self.nodes(ty) > MAX_TYPE_NODES
    }

    /// The size of a type, counted only until it is huge.
    pub fn nodes(&self, ty: &Ty) -> usize {
        let (mut stack, mut nodes) = (vec![ty.clone()], 0);
        while let Some(ty) = stack.pop()
            && nodes <= MAX_TYPE_NODES
        {
            nodes += 1;
            stack.extend(self.shallow(&ty).arguments.iter().cloned());
        }
        nodes
    }

    /// The type with all that is known filled in.
    pub fn resolve(&self, ty: &Ty) -> Ty {
        let ty = self.shallow(ty);
        if ty.arguments.is_empty() {
            return ty;
        }
        Ty::new(ty.head, ty.arguments.iter().map(|argument| self.resolve(argument)))
    }

    /// Resolves the type for good: as in rustc, `i32` and `f64` are the defaults for literals.
    pub fn settle(&mut self, ty: &Ty) -> Ty {
        let ty = self.shallow(ty);
        if let Head::Unknown(variable) = ty.head {
            let default = self.scalar(&ty).map_or_else(Ty::unit, Ty::from);
            self.variables[variable].1 = Some(default.clone());
            return default;
        }
        if ty.arguments.is_empty() {
            return ty;
        }
        Ty::new(ty.head, ty.arguments.iter().map(|argument| self.settle(argument)))
    }

    pub fn mark(&self) -> usize {
        self.trail.len()
    }

    /// Forgets what was learnt since `mark`.
    pub fn undo(&mut self, mark: usize) {
        for variable in self.trail.drain(mark..) {
            self.variables[variable].1 = None;
        }
    }

    /// `&T` and `&mut T` count as one type: rustc checks mutability in the copy that stands as typed.
    pub fn unify(&mut self, a: &Ty, b: &Ty) -> bool {
        let (a, b) = (self.shallow(a), self.shallow(b));
        match (&a.head, &b.head) {
            (Head::Unknown(x), Head::Unknown(y)) if x == y => true,
            (Head::Unknown(x), _) if self.admits(*x, &b) => self.bind(*x, b),
            (_, Head::Unknown(y)) if self.admits(*y, &a) => self.bind(*y, a),
            (x, y) => {
                (x == y || a.is_reference() && b.is_reference())
                    && a.arguments.len() == b.arguments.len()
                    && a.arguments.iter().zip(b.arguments.iter()).all(|(a, b)| self.unify(a, b))
            }
        }
    }

    fn admits(&self, variable: usize, ty: &Ty) -> bool {
        match (self.variables[variable].0, self.kind(ty)) {
            (Kind::Any, _) => !self.is_huge(ty) && !self.resolve(ty).any(&|part| part.head == Head::Unknown(variable)),
            (kind, Some(other)) => kind == other,
            (Kind::Integer, None) => ty.scalar().is_some_and(Scalar::is_integer),
            (Kind::Float, None) => matches!(ty.scalar(), Some(Scalar::F32 | Scalar::F64)),
        }
    }

    fn bind(&mut self, variable: usize, ty: Ty) -> bool {
        self.variables[variable].1 = Some(ty);
        self.trail.push(variable);
        true
    }

    /// The type as a message shows it.
    pub fn show(&self, ty: &Ty) -> String {
        match self.kind(ty) {
            Some(Kind::Integer) => "{integer}".into(),
            Some(Kind::Float) => "{float}".into(),
            _ => self.resolve(ty).to_string(),
        }
    }
}
