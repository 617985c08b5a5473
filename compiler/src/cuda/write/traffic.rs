//! How a body uses its arguments and memories, and so which of its accesses NVRTC may move.

use crate::ir::{
    ArgumentId, AtomicOp, Collective, ExprKind, Kernel, MemoryId, Ordering, Space, Statement, StatementKind,
    walk_noting,
};
use std::collections::BTreeSet;

#[derive(Default)]
pub(super) struct Traffic {
    pub arguments: BTreeSet<ArgumentId>,
    pub accessed: BTreeSet<MemoryId>,
    pub loaded: BTreeSet<MemoryId>,
    pub atomic: BTreeSet<MemoryId>,
    pub beyond_relaxed_stores: BTreeSet<MemoryId>,
    /// Whether anything orders one thread's accesses before another's.
    is_ordered: bool,
    /// The memories with a load that must wait for a store to another one, unless they are `__restrict__`.
    held_back: BTreeSet<MemoryId>,
}

/// Keeps `stored` at the global memories that were written since anything last ordered threads.
fn note_stores(kernel: &Kernel, statement: &Statement, stored: &mut BTreeSet<MemoryId>) {
    if orders(statement) {
        stored.clear();
    } else if let StatementKind::Store { access, .. } | StatementKind::Atomic { access, .. } = &statement.kind
        && let Space::Global { .. } = kernel.memories[access.memory].space
    {
        stored.insert(access.memory);
    }
}

fn orders(statement: &Statement) -> bool {
    use Collective::*;
    match statement.kind {
        StatementKind::Atomic { ordering, .. } => ordering != Ordering::Relaxed,
        StatementKind::Collective { op, .. } => {
            !matches!(op, Shuffle { .. } | Ballot { .. } | Match { .. } | Any { .. } | All { .. })
        }
        StatementKind::Fence => true,
        _ => false,
    }
}

impl Traffic {
    pub fn of(kernel: &Kernel) -> Self {
        let mut traffic = Traffic::default();
        let note = |statement: &Statement, stored: &mut _| note_stores(kernel, statement, stored);
        walk_noting(&kernel.body, note, |statement, stored| {
            let memory = statement.kind.access().map(|access| access.memory);
            traffic.accessed.extend(memory);
            for expr in statement.kind.expressions() {
                expr.visit(&mut |node| {
                    if let ExprKind::Argument(id) = node.kind() {
                        traffic.arguments.insert(*id);
                    }
                });
            }
            if !matches!(statement.kind, StatementKind::Atomic { op: AtomicOp::Store, ordering: Ordering::Relaxed, .. })
            {
                traffic.beyond_relaxed_stores.extend(memory);
            }
            match &statement.kind {
                StatementKind::Load { access, .. } => {
                    traffic.loaded.extend(memory);
                    if stored.iter().any(|other| *other != access.memory) {
                        traffic.held_back.extend(memory);
                    }
                }
                StatementKind::Atomic { .. } => traffic.atomic.extend(memory),
                _ => {}
            }
            traffic.is_ordered |= orders(statement);
        });
        traffic
    }

    /// Whether its pointer can be `__restrict__`, which lets the compiler move an access past what orders it.
    pub fn may_restrict(&self, kernel: &Kernel, memory: MemoryId) -> bool {
        match kernel.memories[memory].space {
            Space::Global { writable, .. } => !writable || !(self.is_ordered || self.atomic.contains(&memory)),
            _ => false,
        }
    }

    pub fn gains_from_restrict(&self, kernel: &Kernel) -> bool {
        self.held_back.iter().any(|memory| self.may_restrict(kernel, *memory))
    }
}
