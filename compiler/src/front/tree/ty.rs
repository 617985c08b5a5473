//! Types, and how they lie in memory.

use super::{ClosureId, Program};
use crate::ir::Scalar;
use std::fmt;
use std::rc::Rc;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Ty {
    pub head: Head,
    pub arguments: Rc<[Ty]>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Head {
    Scalar(Scalar),
    Never,
    Tuple,
    /// Of an element and a `Const`.
    Array,
    Slice,
    Ref,
    RefMut,
    /// A constant generic argument or an array's length.
    Const(i128),
    /// A struct or enum: see [`Program::definitions`]. `item` tells two of one name apart.
    Named {
        item: usize,
        name: Rc<str>,
    },
    Atomic,
    /// Of an element and a `Const` rank. `View` and `ViewMut` are values that act like references.
    View {
        mutable: bool,
    },
    /// Any iterator over its one argument. One that a function returns is double-ended and of exact size.
    Iterator,
    /// Its arguments are the types of its parameters and, last, of its result.
    Closure(ClosureId),
    /// Only while types are being inferred.
    Unknown(usize),
}

/// A struct or an enum.
#[derive(Clone, Debug)]
pub struct Definition {
    /// The language's own: `Option`, `Result`, `Range`, `RangeInclusive`, `Dim`, `Ordering`, `Offsets`, ...
    pub builtin: bool,
    /// The type of an enum's discriminant. `None` for a struct, which has one variant.
    pub tag: Option<Scalar>,
    pub variants: Vec<Variant>,
    /// From `#[repr(align(N))]`, else 1.
    pub align: u64,
}

#[derive(Clone, Debug)]
pub struct Variant {
    pub name: String,
    pub discriminant: i128,
    /// The fields of a tuple struct or variant are named `0`, `1` and so on.
    pub fields: Vec<(String, Ty)>,
}

/// The layout of `#[repr(C)]`. An enum is its tag, then the fields of each variant in turn.
#[derive(Clone, Debug)]
pub struct Layout {
    pub size: u64,
    pub align: u64,
    /// Of the [`Program::parts`] of a tuple, struct or enum.
    pub offsets: Vec<u64>,
}

impl From<Scalar> for Ty {
    fn from(scalar: Scalar) -> Self {
        Ty::new(Head::Scalar(scalar), [])
    }
}

impl Ty {
    pub fn new(head: Head, arguments: impl IntoIterator<Item = Ty>) -> Self {
        Ty { head, arguments: arguments.into_iter().collect() }
    }

    pub fn unit() -> Self {
        Ty::new(Head::Tuple, [])
    }

    pub fn never() -> Self {
        Ty::new(Head::Never, [])
    }

    pub fn constant(value: i128) -> Self {
        Ty::new(Head::Const(value), [])
    }

    pub fn reference(self, mutable: bool) -> Self {
        Ty::new(if mutable { Head::RefMut } else { Head::Ref }, [self])
    }

    /// The element of an array, slice or view, the target of a reference, the content of an atomic.
    pub fn inner(&self) -> &Ty {
        &self.arguments[0]
    }

    pub fn scalar(&self) -> Option<Scalar> {
        match self.head {
            Head::Scalar(scalar) => Some(scalar),
            _ => None,
        }
    }

    pub fn is_reference(&self) -> bool {
        matches!(self.head, Head::Ref | Head::RefMut)
    }

    /// The length of an array or the rank of a view.
    pub fn count(&self) -> u64 {
        match self.arguments.get(1).map(|count| &count.head) {
            Some(Head::Const(count)) => *count as u64,
            _ => 0,
        }
    }

    /// Whether it, or a type in its arguments, passes `test`.
    pub fn any(&self, test: &impl Fn(&Ty) -> bool) -> bool {
        test(self) || self.arguments.iter().any(|argument| argument.any(test))
    }
}

impl Program {
    /// The fields of a tuple or struct; the tag of an enum and then the fields of each variant.
    pub fn parts(&self, ty: &Ty) -> Vec<Ty> {
        match (&ty.head, self.definitions.get(ty)) {
            (Head::Tuple, _) => ty.arguments.to_vec(),
            (_, Some(definition)) => {
                let fields = definition.variants.iter().flat_map(|variant| &variant.fields);
                definition.tag.map(Ty::from).into_iter().chain(fields.map(|(_, ty)| ty.clone())).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Whether it is the language's own struct or enum of that name.
    pub fn is_builtin(&self, ty: &Ty, wanted: &str) -> bool {
        matches!(&ty.head, Head::Named { name, .. } if **name == *wanted && self.definitions[ty].builtin)
    }

    /// `None` for what cannot lie in memory: a slice, or anything that holds a reference or a closure.
    /// Sizes saturate.
    pub fn layout(&self, ty: &Ty) -> Option<Layout> {
        let solid = |size: u64, align: u64| Some(Layout { size, align, offsets: Vec::new() });
        match ty.head {
            Head::Scalar(scalar) => solid(scalar.size(), scalar.size()),
            Head::Never => solid(0, 1),
            Head::Atomic => self.layout(ty.inner()).and_then(|inner| solid(inner.size, inner.size.max(1))),
            Head::Array => {
                self.layout(ty.inner()).and_then(|inner| solid(inner.size.saturating_mul(ty.count()), inner.align))
            }
            Head::Tuple | Head::Named { .. } => {
                let round = |size: u64, align: u64| size.checked_next_multiple_of(align).unwrap_or(u64::MAX);
                let mut layout = solid(0, self.definitions.get(ty).map_or(1, |definition| definition.align))?;
                for part in self.parts(ty) {
                    let part = self.layout(&part)?;
                    let offset = round(layout.size, part.align);
                    layout.offsets.push(offset);
                    layout.size = offset.saturating_add(part.size);
                    layout.align = layout.align.max(part.align);
                }
                layout.size = round(layout.size, layout.align);
                Some(layout)
            }
            _ => None,
        }
    }

    /// Whether it is plain data, as all in buffers and shared memory is: no padding, any bits valid.
    pub fn is_plain(&self, ty: &Ty) -> bool {
        match ty.head {
            Head::Scalar(scalar) => scalar != Scalar::Bool,
            Head::Array | Head::Atomic => self.is_plain(ty.inner()),
            Head::Named { .. } if !self.definitions[ty].builtin && self.definitions[ty].tag.is_none() => {
                let parts = self.parts(ty);
                let size = |ty: &Ty| self.layout(ty).map_or(0, |layout| u128::from(layout.size));
                parts.iter().all(|part| self.is_plain(part)) && parts.iter().map(size).sum::<u128>() == size(ty)
            }
            _ => false,
        }
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list = self.arguments.iter().map(Ty::to_string).collect::<Vec<_>>().join(", ");
        match &self.head {
            Head::Scalar(scalar) => write!(f, "{scalar}"),
            Head::Never => f.write_str("!"),
            Head::Tuple => write!(f, "({list})"),
            Head::Array => write!(f, "[{}; {}]", self.inner(), self.arguments[1]),
            Head::Slice => write!(f, "[{list}]"),
            Head::Ref => write!(f, "&{list}"),
            Head::RefMut => write!(f, "&mut {list}"),
            Head::Const(value) => write!(f, "{value}"),
            Head::Named { name, .. } if list.is_empty() => f.write_str(name),
            Head::Named { name, .. } => write!(f, "{name}<{list}>"),
            Head::Atomic => write!(f, "Atomic<{list}>"),
            Head::View { mutable } => {
                write!(f, "View{}<{list}>", if *mutable { "Mut" } else { "" })
            }
            Head::Iterator => write!(f, "impl Iterator<Item = {list}>"),
            Head::Closure(_) => f.write_str("{closure}"),
            Head::Unknown(_) => f.write_str("_"),
        }
    }
}
