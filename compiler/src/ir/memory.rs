//! Memories and the accesses to them. Two memories never overlap, unless both are read-only.

use super::{ArgumentId, Expr, Id, Scalar, SiteId, SlotId};

pub type MemoryId = Id<Memory>;

#[derive(Clone, Debug)]
pub struct Memory {
    pub name: String,
    /// The declaration.
    pub site: SiteId,
    pub space: Space,
    /// The number of elements: a constant, or for a global or `len` memory a launch value.
    /// For a view it means nothing.
    pub len: Expr,
    /// The lengths of the arrays nested in an element, outermost first: `[17]` for `[[f32; 17]; 16]`.
    pub inner: Vec<u64>,
    /// The size of one element, nested arrays included.
    pub element_size: u64,
    /// The alignment that the first element is known to have.
    pub align: u64,
    /// The type of every scalar in it, or `None` if they differ. A cast can still access it as another.
    pub scalar: Option<Scalar>,
}

#[derive(Clone, Debug)]
pub enum Space {
    Global {
        address: ArgumentId,
        /// False if nothing writes it while the kernel runs.
        writable: bool,
        /// `Offsets`: read-only, at least one element, and no element less than the one before it.
        sorted: bool,
        view: Option<ViewLayout>,
    },
    /// One for each block.
    Shared,
    /// One for each thread. Rust's rules see to it that no cell is read before it is written.
    Local,
    /// A read-only table with these bytes.
    Constant(Vec<u8>),
    /// An array or struct passed by value, read-only.
    Parameter(SlotId),
}

/// The launcher has checked that every element within `shape` lies in the buffer and, if the view is
/// writable, that no two are the same.
#[derive(Clone, Debug)]
pub struct ViewLayout {
    pub shape: Vec<ArgumentId>,
    /// In elements.
    pub strides: Vec<ArgumentId>,
}

/// The `size` bytes at `offset` plus the sum of `terms`, counted from the memory's start, or in a view
/// from the element at `coordinates`.
#[derive(Clone, Debug)]
pub struct Access {
    pub memory: MemoryId,
    pub coordinates: Vec<Expr>,
    pub terms: Vec<Term>,
    pub offset: u64,
    pub size: u64,
    /// The results of the checks that it rests on. Where this is true the access lies within its memory
    /// and the sum does not wrap. Where it is false a load gives zero and a store is dropped.
    pub guard: Expr,
    /// Through `get_unchecked`: bounds and races are the author's.
    pub unchecked: bool,
}

/// `index * stride` bytes. The index is a `usize`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Term {
    pub index: Expr,
    pub stride: u64,
}

impl Access {
    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        let indices = self.terms.iter().map(|term| &term.index);
        self.coordinates.iter().chain(indices).chain([&self.guard])
    }

    pub fn expressions_mut(&mut self) -> impl Iterator<Item = &mut Expr> {
        let indices = self.terms.iter_mut().map(|term| &mut term.index);
        self.coordinates.iter_mut().chain(indices).chain([&mut self.guard])
    }
}
