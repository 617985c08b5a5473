//! What expressions and places are while they are being lowered.

use super::iterator::Iteration;
use super::{Lowered, Lowerer};
use crate::front::tree::{ClosureId, Head, LocalId, Ty};
use crate::ir::{BinaryOp, Expr, ExprKind, MAX_BUFFER_BYTES, MemoryId, Scalar, Term, VariableId};
use std::rc::Rc;

/// An aggregate of more scalars is copied by a loop and kept in memory.
const MAX_SPLIT: u64 = 64;

/// Its expressions may read variables that are assigned later: see [`Lowerer::stable`].
#[derive(Clone, PartialEq)]
pub(super) enum Value {
    Scalar(Expr),
    /// The elements of an array, or the `Program::parts`. Those of other variants are zero.
    Parts(Rc<[Value]>),
    /// An array of equal elements.
    Repeat(Rc<Value>),
    /// A large array, in a memory that no longer changes.
    Stored(Pointer),
    Reference(Rc<Place>),
    View(MemoryId),
    Closure(Rc<Closure>),
    Iterator(Rc<Iteration>),
    /// What a `panic!` gives, for a thread that must go on.
    Missing,
}

#[derive(PartialEq)]
pub(super) struct Closure {
    pub id: ClosureId,
    pub captures: Vec<(LocalId, Place)>,
    pub in_library: bool,
}

#[derive(Clone, PartialEq)]
pub(super) enum Place {
    /// Cannot be assigned.
    Fixed(Value),
    /// A fixed array, with a copy in memory for indices that are not constant.
    Table(Value, Pointer),
    Variable(VariableId),
    Parts(Rc<[Place]>),
    Memory(Pointer),
    Slice(Pointer, Expr),
    Reference(ReferenceSlot),
}

/// A reference that can be assigned.
#[derive(Clone, PartialEq)]
pub(super) struct ReferenceSlot {
    /// Its position in `References`.
    pub id: usize,
    pub memory: VariableId,
    /// In units of the alignment of what it points to.
    pub offset: VariableId,
    pub valid: VariableId,
    pub len: Option<VariableId>,
}

/// An `ir::Access` in the making.
#[derive(Clone, PartialEq)]
pub(super) struct Pointer {
    /// It points into one of these. A pointer that is never valid has none.
    pub memories: Vec<MemoryId>,
    /// The index of that memory's id, a `u32`.
    pub selector: Expr,
    pub coordinates: Vec<Expr>,
    pub terms: Vec<Term>,
    pub offset: u64,
    pub guard: Expr,
    pub unchecked: bool,
    /// Nothing writes what it points to any more.
    pub frozen: bool,
}

impl Pointer {
    pub fn to(memory: MemoryId) -> Self {
        Pointer { memories: vec![memory], selector: Self::token(memory), guard: Expr::boolean(true), ..Self::null() }
    }

    pub fn null() -> Self {
        let (selector, guard) = (Expr::integer(Scalar::U32, 0), Expr::boolean(false));
        Pointer {
            memories: Vec::new(),
            selector,
            coordinates: Vec::new(),
            terms: Vec::new(),
            offset: 0,
            guard,
            unchecked: false,
            frozen: false,
        }
    }

    pub fn token(memory: MemoryId) -> Expr {
        Expr::integer(Scalar::U32, memory.index() as i128)
    }

    pub fn advanced(mut self, index: Expr, stride: u64) -> Self {
        let bytes = index.as_integer().and_then(|index| index.checked_mul(stride.into()));
        match bytes.filter(|bytes| *bytes < MAX_BUFFER_BYTES.into()) {
            Some(bytes) => self.offset += bytes as u64,
            None => self.terms.push(Term { index, stride }),
        }
        self
    }

    pub fn guarded(self, passed: Expr) -> Self {
        Pointer { guard: self.guard.binary(BinaryOp::And, passed), ..self }
    }

    /// The distance from the memory's start, in units that divide every stride.
    pub fn distance(&self, unit: u64) -> Expr {
        let terms =
            self.terms.iter().map(|term| term.index.clone().binary(BinaryOp::Mul, Expr::usize(term.stride / unit)));
        terms.fold(Expr::usize(self.offset / unit), |sum, term| sum.binary(BinaryOp::Add, term))
    }

    fn map(&self, f: &mut impl FnMut(&Expr) -> Expr) -> Self {
        Pointer {
            selector: f(&self.selector),
            coordinates: self.coordinates.iter().map(&mut *f).collect(),
            terms: self.terms.iter().map(|term| Term { index: f(&term.index), stride: term.stride }).collect(),
            guard: f(&self.guard),
            ..self.clone()
        }
    }
}

impl Value {
    pub fn unit() -> Self {
        Value::Parts(Rc::new([]))
    }

    pub fn reference(place: Place) -> Self {
        Value::Reference(Rc::new(place))
    }

    pub fn part(&self, position: usize) -> Value {
        match self {
            Value::Parts(parts) => parts.get(position).cloned().unwrap_or(Value::Missing),
            Value::Repeat(element) => (**element).clone(),
            _ => Value::Missing,
        }
    }

    pub fn into_place(self) -> Place {
        match self {
            Value::Stored(pointer) => Place::Memory(pointer),
            value => Place::Fixed(value),
        }
    }

    /// The scalar, or zero if it is missing.
    pub fn scalar(&self, ty: Scalar) -> Expr {
        match self {
            Value::Scalar(expr) => expr.clone(),
            _ => Expr::integer(ty, 0),
        }
    }

    pub fn map(&self, f: &mut impl FnMut(&Expr) -> Expr) -> Value {
        match self {
            Value::Scalar(expr) => Value::Scalar(f(expr)),
            Value::Parts(parts) => Value::Parts(parts.iter().map(|part| part.map(f)).collect()),
            Value::Repeat(element) => Value::Repeat(Rc::new(element.map(f))),
            Value::Stored(pointer) => Value::Stored(pointer.map(f)),
            Value::Reference(place) => Value::reference(place.map(f)),
            Value::View(_) | Value::Closure(_) | Value::Iterator(_) | Value::Missing => self.clone(),
        }
    }
}

impl Place {
    /// The same place, with `f` applied to what says where it is.
    pub fn map(&self, f: &mut impl FnMut(&Expr) -> Expr) -> Place {
        match self {
            Place::Fixed(value) => Place::Fixed(value.map(f)),
            Place::Memory(pointer) => Place::Memory(pointer.map(f)),
            Place::Slice(pointer, len) => Place::Slice(pointer.map(f), f(len)),
            Place::Table(..) | Place::Variable(_) | Place::Parts(_) | Place::Reference(_) => self.clone(),
        }
    }
}

impl Lowerer<'_> {
    /// A copy that later assignments leave alone, and that is cheap to use more than once.
    pub(super) fn stable(&mut self, expr: &Expr) -> Expr {
        let changes =
            expr.any(&mut |node| matches!(node.kind(), ExprKind::Variable(variable) if self.mutable[variable.index()]));
        if changes { self.define(None, expr.clone()) } else { self.small(expr) }
    }

    /// The same value, cheap to use more than once.
    pub(super) fn small(&mut self, expr: &Expr) -> Expr {
        if expr.size() > 12 { self.define(None, expr.clone()) } else { expr.clone() }
    }

    pub(super) fn stable_value(&mut self, value: &Value) -> Value {
        value.map(&mut |expr| self.stable(expr))
    }

    /// The type and the offset of each element or part.
    pub(super) fn parts(&self, ty: &Ty) -> Vec<(Ty, u64)> {
        if ty.head == Head::Array {
            let stride = self.size(ty.inner());
            return (0..ty.count()).map(|position| (ty.inner().clone(), position * stride)).collect();
        }
        let offsets = self.program.layout(ty).map(|layout| layout.offsets).unwrap_or_default();
        self.program.parts(ty).into_iter().zip(offsets.into_iter().chain(std::iter::repeat(0))).collect()
    }

    pub(super) fn size(&self, ty: &Ty) -> u64 {
        self.program.layout(ty).map_or(0, |layout| layout.size)
    }

    pub(super) fn scalar_count(&self, ty: &Ty) -> u64 {
        match ty.head {
            Head::Array => self.scalar_count(ty.inner()).max(1).saturating_mul(ty.count()),
            Head::Atomic => self.scalar_count(ty.inner()),
            Head::Tuple | Head::Named { .. } => {
                self.program.parts(ty).iter().fold(0, |sum, part| self.scalar_count(part).saturating_add(sum))
            }
            _ => 1,
        }
    }

    pub(super) fn is_large(&self, ty: &Ty) -> bool {
        self.scalar_count(ty) > MAX_SPLIT
    }

    /// Builds a value from its scalars, given the type and the offset of each.
    pub(super) fn assemble(
        &mut self,
        ty: &Ty,
        offset: u64,
        scalar: &mut impl FnMut(&mut Self, Scalar, u64) -> Expr,
    ) -> Value {
        match ty.scalar() {
            Some(leaf) => Value::Scalar(scalar(self, leaf, offset)),
            None => {
                Value::Parts(self.parts(ty).iter().map(|(part, at)| self.assemble(part, offset + at, scalar)).collect())
            }
        }
    }

    /// The scalars of a value that is not `Stored`, each with its offset.
    pub(super) fn flatten(&self, value: &Value, ty: &Ty) -> Vec<(Expr, u64)> {
        if let Some(leaf) = ty.scalar() {
            return vec![(value.scalar(leaf), 0)];
        }
        let parts = self.parts(ty).into_iter().enumerate();
        parts
            .flat_map(|(position, (part, at))| {
                self.flatten(&value.part(position), &part).into_iter().map(move |(expr, offset)| (expr, at + offset))
            })
            .collect()
    }

    /// [`Self::flatten`], for an operation that takes only small values without references.
    pub(super) fn scalars(&self, value: &Value, ty: &Ty) -> Lowered<Vec<(Expr, u64)>> {
        if self.program.layout(ty).is_none() || self.is_large(ty) {
            return self.refuse(
                format!("this takes at most {MAX_SPLIT} numbers and no reference, so not `{ty}`"),
                "apply it to the parts",
            );
        }
        Ok(self.flatten(value, ty))
    }

    pub(super) fn zero(&self, ty: &Ty) -> Value {
        match ty.head {
            Head::Scalar(scalar) => Value::Scalar(Expr::integer(scalar, 0)),
            Head::Array => Value::Repeat(Rc::new(self.zero(ty.inner()))),
            Head::Tuple | Head::Named { .. } => {
                Value::Parts(self.program.parts(ty).iter().map(|part| self.zero(part)).collect())
            }
            Head::Ref | Head::RefMut if ty.inner().head == Head::Slice => {
                Value::reference(Place::Slice(Pointer::null(), Expr::usize(0)))
            }
            Head::Ref | Head::RefMut => Value::reference(Place::Memory(Pointer::null())),
            _ => Value::Missing,
        }
    }
}
