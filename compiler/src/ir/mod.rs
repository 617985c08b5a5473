//! The typed IR of one kernel instance.
//!
//! Every call is inlined and every aggregate is split, so a kernel is scalar variables, flat memories and
//! structured control flow. An [`Expr`] is pure; whatever has an effect or can fail is a [`Statement`].
//! No reference survives: each access names its memory.

mod arena;
mod constant;
mod display;
mod expr;
mod function;
mod half;
mod kernel;
mod memory;
mod requirement;
mod scalar;
mod statement;
pub mod tensor;
mod totals;
mod variants;

pub use arena::{Arena, Id};
pub use constant::Constant;
pub use expr::{BinaryOp, Expr, ExprKind, Position, UnaryOp};
pub use function::{Domain, Function, Signature};
pub use kernel::{
    Argument, ArgumentId, ArgumentKind, FloatMode, Kernel, Site, SiteId, Slot, SlotId, Variable, VariableId,
};
pub use memory::{Access, Memory, MemoryId, Space, Term, ViewLayout};
pub use requirement::{Refusal, Requirement};
pub use scalar::Scalar;
pub use statement::{
    AtomicOp, Block, Check, CheckKind, Collective, Counter, Label, Ordering, ShuffleMode, Statement, StatementKind,
    Unroll, any_statement, walk, walk_noting,
};
pub use totals::Totals;
pub(crate) use variants::named_variants;

/// The number of threads in a warp.
pub const WARP: u32 = 32;
/// CUDA's largest grid along each axis. The launcher refuses more.
pub const MAX_GRID: [u32; 3] = [i32::MAX as u32, 65_535, 65_535];
/// The launcher refuses a buffer of more bytes than this, so that sums of offsets cannot wrap.
pub const MAX_BUFFER_BYTES: u64 = 1 << 48;
