//! A kernel, its parameters, and the places in the source that it came from.

use super::tensor::Tensors;
use super::{
    Arena, Block, Collective, Expr, ExprKind, Id, Memory, Requirement, Scalar, StatementKind, any_statement, walk,
};

pub type VariableId = Id<Variable>;
pub type ArgumentId = Id<Argument>;
pub type SlotId = Id<Slot>;
pub type SiteId = Id<Site>;

#[derive(Clone, Debug, Default)]
pub struct Kernel {
    /// As the author would name the instance: `softmax` or `softmax<f32, 256>`.
    pub name: String,
    /// The kernel's name in the source.
    pub site: Option<SiteId>,
    pub block: [u32; 3],
    /// The grid's axes from this one on are 1: the launcher refuses any other grid. At least 1.
    pub grid_rank: usize,
    pub float_mode: FloatMode,
    /// The assembler is to use so few registers that this many blocks fit on a multiprocessor.
    pub min_blocks: Option<u32>,
    pub slots: Arena<Slot>,
    pub arguments: Arena<Argument>,
    pub variables: Arena<Variable>,
    pub memories: Arena<Memory>,
    pub sites: Arena<Site>,
    pub tensors: Tensors,
    /// The author's conditions on the launch. The launcher tests them in this order.
    pub contracts: Vec<Requirement>,
    pub body: Block,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FloatMode {
    /// `a * b + c` may be rounded once.
    pub fma: bool,
    pub fast_math: bool,
}

/// One parameter of the CUDA kernel.
///
/// In the order of the Rust parameters: a slice or `Offsets` is its address and its length; an `Option`
/// is a `bool` and then its content, zeros if it has none; a view is its address, its shape and its
/// strides; a tuple is its fields; any other value is one slot with the bytes that it has in Rust.
#[derive(Clone, Debug)]
pub struct Slot {
    pub name: String,
    pub size: u64,
    pub align: u64,
}

/// A scalar that the launcher knows: a slot, or a part of one.
#[derive(Clone, Debug)]
pub struct Argument {
    /// In the author's terms: `n`, `a.len()`, `params.width`.
    pub name: String,
    pub ty: Scalar,
    pub slot: SlotId,
    /// In bytes, within the slot.
    pub offset: u64,
    pub kind: ArgumentKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArgumentKind {
    /// Any value of its type.
    Value,
    /// A slice's length, or a view's extent or stride: at most [`super::MAX_BUFFER_BYTES`].
    Length,
    /// The `u64` address of a global memory. The body reads it only to check the alignment of a cast.
    Address,
}

#[derive(Clone, Debug)]
pub struct Variable {
    /// The author's name, such as `half` or `point.x`. Names repeat; a temporary has none.
    pub name: Option<String>,
    pub ty: Scalar,
}

/// A place in the Rust source, at one chain of calls.
#[derive(Clone, Debug, Default)]
pub struct Site {
    pub file: String,
    pub line: u32,
    pub column: u32,
    pub end_line: u32,
    /// The source of an access, a condition, a call or a jump; the head of a loop.
    pub text: String,
    /// The call through which this place was inlined.
    pub caller: Option<SiteId>,
}

impl Kernel {
    pub fn threads_per_block(&self) -> u32 {
        self.block.iter().product()
    }

    pub fn variable(&self, id: VariableId) -> Expr {
        Expr::new(self.variables[id].ty, ExprKind::Variable(id))
    }

    pub fn argument(&self, id: ArgumentId) -> Expr {
        Expr::new(self.arguments[id].ty, ExprKind::Argument(id))
    }

    /// If it takes tiles or looks back, how many words of the launcher's table each block needs.
    /// Its blocks are then numbered in the order in which they start.
    pub fn tile_words(&self) -> Option<u32> {
        let mut most = None;
        walk(&self.body, &mut |statement| match statement.kind {
            StatementKind::Collective { op: Collective::NextTile, .. } => most = most.max(Some(0)),
            StatementKind::Collective { op: Collective::LookBack { words }, .. } => most = most.max(Some(words)),
            _ => {}
        });
        most
    }

    pub fn calls(&self, wanted: Collective) -> bool {
        any_statement(
            &self.body,
            &mut |statement| matches!(statement.kind, StatementKind::Collective { op, .. } if op == wanted),
        )
    }

    /// Whether it has a `sync_grid()`.
    pub fn is_cooperative(&self) -> bool {
        self.calls(Collective::SyncGrid)
    }

    /// Whether a thread that fails a check goes on, since others may wait for it. If not, it returns.
    pub fn has_collectives(&self) -> bool {
        !self.tensors.is_empty()
            || any_statement(&self.body, &mut |statement| matches!(statement.kind, StatementKind::Collective { .. }))
    }

    /// A site and the calls that lead to it, innermost first.
    pub fn call_chain(&self, site: SiteId) -> impl Iterator<Item = SiteId> {
        std::iter::successors(Some(site), |site| self.sites[*site].caller)
    }
}
