//! Statements: structured control flow, and everything that has an effect or can fail.

use super::tensor::TensorOp;
use super::{Access, Expr, MemoryId, SiteId, VariableId, named_variants};
use std::collections::BTreeSet;

pub type Block = Vec<Statement>;

/// Names a loop or a scope. Unique in its kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Label(pub u32);

#[derive(Clone, Debug)]
pub struct Statement {
    pub site: SiteId,
    pub kind: StatementKind,
}

#[derive(Clone, Debug)]
pub enum StatementKind {
    /// A variable is assigned before it is read, but may be assigned many times.
    Assign {
        variable: VariableId,
        value: Expr,
    },
    /// Reads scalars, each at its offset in bytes within the access.
    Load {
        access: Access,
        results: Vec<(VariableId, u64)>,
    },
    Store {
        access: Access,
        values: Vec<(Expr, u64)>,
    },
    /// `result` is the value that the cell had, and has the cell's type. A store has none.
    Atomic {
        access: Access,
        op: AtomicOp,
        /// None for a load, the expected and the new value for a compare-exchange, else one.
        operands: Vec<Expr>,
        ordering: Ordering,
        result: Option<VariableId>,
    },
    Check(Check),
    /// An operation that a group of threads must reach together.
    Collective {
        op: Collective,
        operands: Vec<Expr>,
        result: Option<VariableId>,
    },
    /// Work for the tensor cores, which the whole block must reach together. It orders no memory.
    Tensor {
        op: TensorOp,
        operands: Vec<Expr>,
        result: Option<VariableId>,
    },
    /// `thread_fence()`, which waits for nobody.
    Fence,
    /// The site is that of the condition; its `end_line` is that of the whole `if`.
    If {
        condition: Expr,
        then: Block,
        otherwise: Block,
    },
    /// A block that `Break` can leave: an inlined call, a `match`, a labelled block.
    Scope {
        label: Label,
        body: Block,
    },
    /// Without a counter it repeats until a jump leaves it: `while c` starts with `if !c { break }`.
    Loop {
        label: Label,
        counter: Option<Counter>,
        unroll: Unroll,
        body: Block,
    },
    /// The site's text tells a `break` from a function's `return`.
    Break(Label),
    Continue(Label),
    Return,
    /// The `index`th `println!` of the kernel. The host formats the values.
    Print {
        index: u32,
        values: Vec<Expr>,
    },
    /// The author's word, given in `unsafe`.
    Assume(Expr),
    /// `variable = value`, which by the author's word is the same in the whole block.
    AssumeUniform {
        variable: VariableId,
        value: Expr,
    },
    /// Inline PTX that touches no memory. `%0` and on are the results, then the operands.
    Ptx {
        template: String,
        results: Vec<VariableId>,
        operands: Vec<Expr>,
    },
}

/// `variable` takes the values `start + k * step` that are below `end` (or equal to it, if `inclusive`),
/// as whole numbers: it never wraps. Nothing in the body assigns it or changes the three expressions,
/// which have its type.
#[derive(Clone, Debug)]
pub struct Counter {
    pub variable: VariableId,
    pub start: Expr,
    pub end: Expr,
    /// At least 1.
    pub step: Expr,
    pub inclusive: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Unroll {
    #[default]
    Default,
    Full,
    By(u32),
}

/// Sets `passed`, which no other statement assigns, and reports a failure if it is false.
/// See [`super::Kernel::has_collectives`] for what the thread does then.
#[derive(Clone, Debug)]
pub struct Check {
    pub passed: VariableId,
    pub kind: CheckKind,
}

#[derive(Clone, Debug)]
pub enum CheckKind {
    /// `index < len`. The name is that of the array or slice, as written.
    Index { index: Expr, len: Expr, name: String },
    /// `start <= end && end <= len`.
    Range { start: Expr, end: Expr, len: Expr, name: String },
    /// An `assert!`, a divisor that is not zero, an `unwrap`. The message says what went wrong.
    Holds { condition: Expr, message: String },
}

named_variants! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub enum AtomicOp {
        Load,
        Store,
        Swap,
        /// Compares bits.
        CompareExchange,
        /// `fetch_sub` too, with the operand negated.
        Add,
        Min,
        Max,
        And,
        Or,
        Xor,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ordering {
    Relaxed,
    Release,
    Acquire,
    AcqRel,
    SeqCst,
}

/// `width` is the number of lanes that take part: 32 for a warp, a smaller power of two for a tile.
/// Warps and tiles are cut from the linear thread number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Collective {
    SyncThreads,
    /// One `bool` operand; a `bool` result.
    SyncOr,
    SyncAnd,
    /// One `bool` operand; a `usize` result.
    SyncCount,
    /// A block barrier, true in the block that reaches it last. Every block must, exactly once.
    LastBlock,
    SyncGrid,
    /// A block barrier that every block must reach, exactly once. See [`super::Kernel::tile_words`].
    NextTile,
    /// Likewise. It says how many words of the launcher's table each block needs.
    LookBack {
        words: u32,
    },
    /// One thread's: gives the word of the table at a `usize` a `u32`, which orders no memory.
    Post,
    /// One thread's: of a `usize` and a `bool`, a `u64`. That is 0 if the `bool` is false, the word's `u32` if this
    /// launch has posted it, and else larger than any `u32`.
    Peek,
    SyncWarp {
        width: u32,
    },
    /// The operands are a scalar and a `usize`. A source lane outside `0..width` gives the caller's own value.
    Shuffle {
        mode: ShuffleMode,
        width: u32,
    },
    /// One `bool` operand; a `u32` result whose bit 0 is the group's first lane.
    Ballot {
        width: u32,
    },
    /// One `u32` operand; a `u32` result with a bit for each lane of the warp whose operand has the same low `bits`.
    Match {
        bits: u32,
    },
    Any {
        width: u32,
    },
    All {
        width: u32,
    },
}

named_variants! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub enum ShuffleMode {
        Lane,
        Up,
        Down,
        Xor,
    }
}

impl CheckKind {
    /// What must be true for the check to pass.
    pub fn condition(&self) -> Expr {
        use super::BinaryOp::{And, Le, Lt};
        match self.clone() {
            CheckKind::Index { index, len, .. } => index.binary(Lt, len),
            CheckKind::Range { start, end, len, .. } => start.binary(Le, end.clone()).binary(And, end.binary(Le, len)),
            CheckKind::Holds { condition, .. } => condition,
        }
    }
}

impl StatementKind {
    /// The blocks nested directly in it.
    pub fn blocks(&self) -> Vec<&Block> {
        match self {
            Self::If { then, otherwise, .. } => vec![then, otherwise],
            Self::Scope { body, .. } | Self::Loop { body, .. } => vec![body],
            _ => Vec::new(),
        }
    }

    pub fn blocks_mut(&mut self) -> Vec<&mut Block> {
        match self {
            Self::If { then, otherwise, .. } => vec![then, otherwise],
            Self::Scope { body, .. } | Self::Loop { body, .. } => vec![body],
            _ => Vec::new(),
        }
    }

    pub fn access(&self) -> Option<&Access> {
        match self {
            Self::Load { access, .. } | Self::Store { access, .. } | Self::Atomic { access, .. } => Some(access),
            _ => None,
        }
    }

    /// The expressions that it reads, apart from those in nested blocks.
    pub fn expressions(&self) -> Vec<&Expr> {
        let mut all: Vec<&Expr> = self.access().into_iter().flat_map(Access::expressions).collect();
        match self {
            Self::Assign { value, .. } | Self::AssumeUniform { value, .. } | Self::Assume(value) => all.push(value),
            Self::Store { values, .. } => all.extend(values.iter().map(|(value, _)| value)),
            Self::Atomic { operands, .. }
            | Self::Collective { operands, .. }
            | Self::Tensor { operands, .. }
            | Self::Ptx { operands, .. }
            | Self::Print { values: operands, .. } => all.extend(operands),
            Self::Check(check) => match &check.kind {
                CheckKind::Index { index, len, .. } => all.extend([index, len]),
                CheckKind::Range { start, end, len, .. } => all.extend([start, end, len]),
                CheckKind::Holds { condition, .. } => all.push(condition),
            },
            Self::If { condition, .. } => all.push(condition),
            Self::Loop { counter: Some(counter), .. } => all.extend([&counter.start, &counter.end, &counter.step]),
            _ => {}
        }
        all
    }

    /// The variables that it assigns, apart from those in nested blocks.
    pub fn results(&self) -> Vec<VariableId> {
        match self {
            Self::Assign { variable, .. } | Self::AssumeUniform { variable, .. } => vec![*variable],
            Self::Load { results, .. } => results.iter().map(|(variable, _)| *variable).collect(),
            Self::Atomic { result, .. } | Self::Collective { result, .. } | Self::Tensor { result, .. } => {
                result.iter().copied().collect()
            }
            Self::Check(check) => vec![check.passed],
            Self::Loop { counter: Some(counter), .. } => vec![counter.variable],
            Self::Ptx { results, .. } => results.clone(),
            _ => Vec::new(),
        }
    }
}

/// Calls `visit` on every statement, nested ones included, in source order.
pub fn walk<'a>(block: &'a [Statement], visit: &mut impl FnMut(&'a Statement)) {
    for statement in block {
        visit(statement);
        statement.kind.blocks().into_iter().for_each(|nested| walk(nested, visit));
    }
}

/// Whether `test` holds for some statement, nested ones included.
pub fn any_statement(block: &[Statement], test: &mut impl FnMut(&Statement) -> bool) -> bool {
    block
        .iter()
        .any(|statement| test(statement) || statement.kind.blocks().iter().any(|nested| any_statement(nested, test)))
}

/// As [`walk`], and `visit` also gets the memories that `note` has gathered from the statements before. In a loop those
/// include what the trip before has left.
pub fn walk_noting(
    block: &[Statement],
    note: impl Fn(&Statement, &mut BTreeSet<MemoryId>),
    mut visit: impl FnMut(&Statement, &BTreeSet<MemoryId>),
) {
    let mut noted = BTreeSet::new();
    walk(block, &mut |statement| {
        visit(statement, &noted);
        if let StatementKind::Loop { body, .. } = &statement.kind {
            let mut by_last_trip = BTreeSet::new();
            walk(body, &mut |inner| note(inner, &mut by_last_trip));
            noted.extend(by_last_trip);
        }
        note(statement, &mut noted);
    });
}
