//! Expressions and statements.

use super::{ClosureId, Extent, FunctionId, LocalId, Pattern, Ty};
use crate::ir::{self, AtomicOp, BinaryOp, Position, ShuffleMode, UnaryOp, Unroll, named_variants};
use std::rc::Rc;

/// Names a loop or a labelled block within its program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LoopId(pub usize);

#[derive(Clone)]
pub struct Expr {
    pub kind: ExprKind,
    /// May be `Never` where another type is wanted.
    pub ty: Ty,
    pub extent: Extent,
    /// The source, on indexings, calls, jumps, conditions and the heads of loops.
    pub text: Option<Rc<str>>,
}

/// `Local`, `Field`, `Index` and `Deref` are places. Operands are evaluated from left to right, but an
/// assignment evaluates its value before its place.
#[derive(Clone)]
pub enum ExprKind {
    /// An integer or `bool`, with its sign.
    Integer(i128),
    /// Decimal digits that `str::parse` reads, since rounding depends on the type.
    Float(String),
    Local(LocalId),
    /// Of a tuple or struct.
    Field(Box<Expr>, usize),
    /// Of an array, or of a slice, which is a `Deref` or a shared local.
    Index(Box<Expr>, Box<Expr>),
    Deref(Box<Expr>),
    /// `&` or `&mut`, as the type says. An operand that is no place goes into a temporary.
    Borrow(Box<Expr>),
    /// From a reference to an array to a reference to a slice.
    Unsize(Box<Expr>),
    Unary(UnaryOp, Box<Expr>),
    /// On scalars. `Eq` and `Ne` also compare tuples, arrays, structs and enums, part by part.
    /// `And` and `Or` are `&` and `|`.
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    /// `&&` or `||`.
    Logical(BinaryOp, Box<Expr>, Box<Expr>),
    /// `place = value`, or `place op= value` on scalars.
    Assign {
        place: Box<Expr>,
        op: Option<BinaryOp>,
        value: Box<Expr>,
        /// Whether rustc may take `op=` for a call of its trait's method, and so evaluate the place first. On a half
        /// it always does.
        may_be_call: bool,
    },
    /// Of a scalar or a field-less enum.
    Cast(Box<Expr>),
    /// A tuple, array, struct or enum variant. Every part is there, by position, in the order written.
    Construct {
        variant: usize,
        parts: Vec<(usize, Expr)>,
    },
    /// `[value; N]`.
    Repeat(Box<Expr>),
    Call(FunctionId, Vec<Expr>),
    Builtin(Builtin, Vec<Expr>),
    Closure(ClosureId),
    /// The first operand is the closure.
    CallClosure(Vec<Expr>),
    Block {
        label: Option<LoopId>,
        statements: Vec<Stmt>,
        tail: Option<Box<Expr>>,
    },
    If {
        condition: Box<Expr>,
        then: Box<Expr>,
        otherwise: Option<Box<Expr>>,
    },
    /// `let pattern = value`, in the condition of an `if`, a `while` or a guard, alone or joined by `&&`.
    Let(Box<Pattern>, Box<Expr>),
    Match(Box<Expr>, Vec<Arm>),
    /// `loop`, or with a condition `while`.
    Loop {
        label: LoopId,
        condition: Option<Box<Expr>>,
        unroll: Unroll,
        body: Box<Expr>,
    },
    For {
        label: LoopId,
        pattern: Box<Pattern>,
        iterator: Box<Expr>,
        unroll: Unroll,
        body: Box<Expr>,
    },
    Break(LoopId, Option<Box<Expr>>),
    Continue(LoopId),
    /// From the function or the closure that it stands in.
    Return(Option<Box<Expr>>),
    /// A run-time check. With no condition it is a `panic!`, of type `Never`.
    Assert {
        condition: Option<Box<Expr>>,
        message: String,
    },
    /// Of `Program::prints`.
    Print(usize, Vec<Expr>),
    /// `inline_ptx(template, operands, body)`: a scalar or a tuple of them, and the closure that the CPU
    /// calls on it instead.
    Ptx {
        template: String,
        operands: Box<Expr>,
        body: Box<Expr>,
    },
}

#[derive(Clone)]
pub struct Arm {
    pub pattern: Pattern,
    pub guard: Option<Expr>,
    pub body: Expr,
}

#[derive(Clone)]
#[expect(clippy::large_enum_variant, reason = "most statements are a `let`")]
pub enum Stmt {
    Let {
        pattern: Pattern,
        value: Option<Expr>,
        otherwise: Option<Expr>,
    },
    /// The declaration of a shared local. `len` depends on the launch alone.
    Shared {
        local: LocalId,
        len: Option<Expr>,
    },
    Expr(Expr),
}

named_variants! {
    /// What the language's library is built on. `lanes` is a constant `usize`: 32, or the width of a tile.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub enum Builtin {
        /// `() -> usize`
        Position(Position, usize),
        /// `() -> usize`
        BlockDim(usize),
        /// `()`
        SyncThreads,
        /// `(bool) -> bool`
        SyncOr,
        SyncAnd,
        /// `(bool) -> usize`
        SyncCount,
        /// `() -> bool`
        LastBlock,
        SyncGrid,
        NextTile,
        /// `(T, slots)`: each tile has a constant number of slots, each for a `T`
        LookBack,
        /// `(T, slot)`
        Post,
        /// `(T, slot, wanted: bool) -> (bool, T)`
        Peek,
        Fence,
        /// `(lanes)`
        SyncWarp,
        /// `(T, usize, lanes) -> T`, for any `T` that has a layout
        Shuffle(ShuffleMode),
        /// `(bool, lanes) -> u32`
        Ballot,
        /// `(u32, bits) -> u32`, with a constant `usize`
        Match,
        /// `(bool, lanes) -> bool`
        Any,
        All,
        /// `(&Atomic<T>, operands..., Ordering) -> T`, with the old value; a store gives `()`
        Atomic(AtomicOp),
        /// `(T, T) -> bool`: whether two values of plain data have the same bits
        SameBits,
        /// Only in the bodies of `Origin::Number` functions, like the next three.
        Function(ir::Function),
        Wrapping(BinaryOp),
        /// `(A) -> B`: the bits of plain data as other plain data of that size
        Transmute,
        /// `(A) -> B`: `as`, also between `f32` and a half
        Convert,
        /// `(&[T]) -> usize`
        Len,
        /// `(&[T], start, end) -> &[T]`, checked; a `&mut [T]` stays one
        Subslice,
        /// `(&[T], index) -> &T`, for `get_unchecked`; likewise
        ElementUnchecked,
        /// `(&[A], len) -> &[B]`; likewise. The library has seen to it that `len` fits. Checks the alignment.
        Reinterpret,
        /// `(View<T, R>) -> [usize; R]`
        ViewShape,
        ViewStrides,
        /// `(View<T, R>, [usize; R]) -> &T`, checked; `&mut T` of a `ViewMut`
        ViewElement,
        /// `(Range<T>) -> Iterator<T>`, of the library's struct `Range` or `RangeInclusive`: `start`, `end`
        Iterate { inclusive: bool },
        /// The adaptors of std's `Iterator`, with their arguments. Those of `Zip` are both iterators.
        Rev,
        StepBy,
        Enumerate,
        Zip,
        Map,
        Take,
        Skip,
        /// Likewise, but their tests take the item by value.
        Filter,
        TakeWhile,
        SkipWhile,
        /// `(Option<T>) -> T`, of what is known to be `Some`
        Payload,
        /// `(bool)`
        Assume,
        /// `(T) -> T`
        AssumeUniform,
        Tensor(TensorBuiltin),
    }
}

named_variants! {
    /// What `warpproof::tensor` is built on: see `library/tensor.in`. The CPU reaches none but the first.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub enum TensorBuiltin {
        OnCpu,
        NewRing,
        Fill,
        Wait,
        Advance,
        Finish,
        NewAccumulator,
        Clear,
        AddProduct,
        Settle,
        Sum,
        Element,
        Claim,
        Guard,
        Put,
        Send,
    }
}
