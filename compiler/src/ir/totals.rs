//! Tells the atomic memories that gather a result from those that threads mean to watch as they change.

use super::{AtomicOp, Collective, Kernel, MemoryId, Space, Statement, StatementKind, walk_noting};
use std::collections::BTreeSet;

/// The memories whose `fetch_min`, `fetch_max`, `fetch_and` and `fetch_or` count like a `fetch_add`: every store is of
/// a start value, and no load comes before an update without a barrier between.
///
/// A search for shortest paths or a test before an update loads first, and is right in any order.
pub struct Totals(BTreeSet<MemoryId>);

impl Totals {
    pub fn of(kernel: &Kernel) -> Self {
        let (mut folds, mut stores, mut watched) = (BTreeSet::new(), Vec::new(), BTreeSet::new());
        let note = |statement: &Statement, loaded: &mut _| note_loads(kernel, statement, loaded);
        walk_noting(&kernel.body, note, |statement, loaded| match &statement.kind {
            StatementKind::Atomic { access, op: AtomicOp::Store, operands, .. } => {
                stores.push((access.memory, operands[0].as_constant()));
            }
            StatementKind::Atomic { access, op, .. } if *op != AtomicOp::Load => {
                folds.extend(deciding_value(*op).map(|value| (access.memory, value)));
                watched.extend(loaded.get(&access.memory).copied());
            }
            _ => {}
        });
        let is_start = |memory, value| !folds.contains(&(memory, value));
        stores.retain(|(memory, stored)| !stored.is_some_and(|stored| is_start(*memory, stored.value)));
        watched.extend(stores.into_iter().map(|(memory, _)| memory));
        Self(folds.into_iter().map(|(memory, _)| memory).filter(|memory| !watched.contains(memory)).collect())
    }

    /// Whether such an update must be ordered against the loads and stores of its cell.
    pub fn takes(&self, memory: MemoryId, op: AtomicOp) -> bool {
        op == AtomicOp::Add || (deciding_value(op).is_some() && self.0.contains(&memory))
    }
}

/// What is stored to win over every update, like a source's distance or a flag, and so is no start value.
fn deciding_value(op: AtomicOp) -> Option<i128> {
    match op {
        AtomicOp::Min | AtomicOp::And => Some(0),
        AtomicOp::Max | AtomicOp::Or => Some(1),
        _ => None,
    }
}

/// Keeps `loaded` at the memories with an atomic load since all threads that share them last met.
fn note_loads(kernel: &Kernel, statement: &Statement, loaded: &mut BTreeSet<MemoryId>) {
    use Collective::*;
    match &statement.kind {
        StatementKind::Atomic { access, op: AtomicOp::Load, .. } => _ = loaded.insert(access.memory),
        StatementKind::Collective { op: SyncGrid, .. } => loaded.clear(),
        StatementKind::Collective { op: SyncThreads | SyncOr | SyncAnd | SyncCount | LastBlock, .. } => {
            loaded.retain(|memory| !matches!(kernel.memories[*memory].space, Space::Shared));
        }
        _ => {}
    }
}
