//! What a kernel with tiles can leave out, put off, or hand to a warpgroup of its own.

use super::tidy::each_read;
use crate::check::Target;
use crate::ir::tensor::{RingId, TensorOp};
use crate::ir::{
    Block, Collective, Expr, ExprKind, Kernel, Label, MemoryId, Position, Space, Statement, StatementKind, VariableId,
    any_statement, walk,
};
use std::collections::BTreeSet;

/// A larger block has no registers to spare for a producer.
const MOST_CONSUMERS: u32 = 256;

fn all(block: &Block, mut test: impl FnMut(&StatementKind) -> bool) -> bool {
    !any_statement(block, &mut |statement| !test(&statement.kind))
}

/// Whether it is no collective but `sync_threads()` or one within a warp.
fn is_simple(kind: &StatementKind) -> bool {
    use Collective::*;
    let StatementKind::Collective { op, .. } = kind else { return true };
    matches!(op, SyncThreads | SyncWarp { .. } | Shuffle { .. } | Ballot { .. } | Any { .. } | All { .. })
}

/// Whether a stored tile may reach `view` after its `store` has ended, as long as it does before the warp's next.
/// Nothing can tell if only tiles touch the view, and no block waits for another.
pub(in crate::cuda) fn may_store_late(body: &Block, view: MemoryId) -> bool {
    all(body, |kind| is_simple(kind) && kind.access().is_none_or(|access| access.memory != view))
}

/// Drops the barriers around stored tiles if they have nothing else to order. Those tiles need none among
/// themselves, since in one block each row of a view is always written by the same warp.
pub(super) fn drop_idle_barriers(kernel: &Kernel, body: &mut Block) {
    fn drop_barriers(block: &mut Block) {
        block.retain(|statement| {
            !matches!(statement.kind, StatementKind::Collective { op: Collective::SyncThreads, .. })
        });
        block.iter_mut().flat_map(|statement| statement.kind.blocks_mut()).for_each(drop_barriers);
    }
    let is_shared =
        |memory| matches!(kernel.memories[memory].space, Space::Shared | Space::Global { writable: true, .. });
    let needs_no_order = |kind: &StatementKind| {
        is_simple(kind)
            && !matches!(kind, StatementKind::Print { .. })
            && kind.access().is_none_or(|access| !is_shared(access.memory))
    };
    if !kernel.tensors.outputs.is_empty() && all(body, needs_no_order) {
        drop_barriers(body);
    }
}

/// The fills of the rings with all that decides them, if a warpgroup beside the block can work that out alone.
/// No thread of `body` may leave early after a failed check.
pub(super) fn producer(kernel: &Kernel, body: &Block) -> Option<Block> {
    if kernel.tensors.rings.is_empty() || kernel.threads_per_block() > MOST_CONSUMERS || !all(body, is_simple) {
        return None;
    }
    let mut needed = Needed::default();
    loop {
        let before = needed.variables.len() + needed.labels.len();
        let slice = needed.slice(body);
        if needed.variables.len() + needed.labels.len() == before {
            return all(&slice, |kind| is_repeatable(kernel, kind)).then_some(slice);
        }
    }
}

/// Whether a thread outside the block gets the same from it. Floats could be contracted in another way.
fn is_repeatable(kernel: &Kernel, kind: &StatementKind) -> bool {
    let differs = |node: &Expr| node.ty.is_float() || matches!(node.kind(), ExprKind::Position(Position::ThreadIdx, _));
    let is_pure = match kind {
        StatementKind::Load { access, .. } => matches!(
            kernel.memories[access.memory].space,
            Space::Global { writable: false, .. } | Space::Constant(_) | Space::Parameter(_)
        ),
        StatementKind::Assign { .. }
        | StatementKind::Tensor { op: TensorOp::Fill(_), .. }
        | StatementKind::If { .. }
        | StatementKind::Scope { .. }
        | StatementKind::Loop { .. }
        | StatementKind::Break(_)
        | StatementKind::Continue(_)
        | StatementKind::Return => true,
        _ => false,
    };
    is_pure && !kind.expressions().into_iter().any(|expr| expr.any(&mut |node| differs(node)))
}

/// The tiles, by ring and side, that are the same at every step in blocks that differ only along x.
/// Two such blocks can take turns to copy them for both.
pub(super) fn common_tiles(producer: &Block) -> BTreeSet<(RingId, usize)> {
    let (mut differing, mut known) = (BTreeSet::new(), None);
    let differs = |expr: &Expr, differing: &BTreeSet<VariableId>| {
        expr.any(&mut |node| match node.kind() {
            ExprKind::Variable(variable) => differing.contains(variable),
            other => *other == ExprKind::Position(Position::BlockIdx, 0),
        })
    };
    let (mut common, mut own, mut go_alike) = (BTreeSet::new(), BTreeSet::new(), true);
    while known.replace(differing.len()) != Some(differing.len()) {
        walk(producer, &mut |Statement { kind, .. }| {
            if let StatementKind::Tensor { op: TensorOp::Fill(ring), operands, .. } = kind {
                for (side, position) in operands.chunks(3).enumerate() {
                    let is_own = position.iter().any(|axis| differs(axis, &differing));
                    (if is_own { &mut own } else { &mut common }).insert((*ring, side));
                }
            } else if kind.expressions().into_iter().any(|expr| differs(expr, &differing)) {
                go_alike &= kind.blocks().is_empty();
                differing.extend(kind.results());
            }
        });
    }
    if go_alike { &common - &own } else { BTreeSet::new() }
}

#[derive(Default)]
struct Needed {
    variables: BTreeSet<VariableId>,
    /// The loops and scopes that hold something needed.
    labels: BTreeSet<Label>,
}

impl Needed {
    /// Keeps what is known to be needed, and notes what that needs in turn.
    fn slice(&mut self, block: &Block) -> Block {
        let mut kept: Block = block.iter().rev().filter_map(|statement| self.keep(statement)).collect();
        kept.reverse();
        kept
    }

    fn keep(&mut self, statement: &Statement) -> Option<Statement> {
        let mut kept = statement.clone();
        kept.kind.blocks_mut().into_iter().for_each(|nested| *nested = self.slice(nested));
        let is_needed = match Target::of(statement) {
            Some(Target::Exit) => true,
            Some(Target::After(label) | Target::Head(label)) => self.labels.contains(&label),
            None => {
                matches!(kept.kind, StatementKind::Tensor { op: TensorOp::Fill(_), .. })
                    || kept.kind.results().iter().any(|result| self.variables.contains(result))
                    || kept.kind.blocks().iter().any(|nested| !nested.is_empty())
            }
        };
        if !is_needed {
            return None;
        }
        each_read(&kept, &mut |variable| _ = self.variables.insert(variable));
        if let StatementKind::Scope { label, .. } | StatementKind::Loop { label, .. } = kept.kind {
            self.labels.insert(label);
        }
        Some(kept)
    }
}
