//! Removes what nothing reads, and then finds the rank of the grid.

use crate::ir::{Arena, Block, Expr, ExprKind, Kernel, MemoryId, Position, Space, Statement, StatementKind, walk};

/// How often each variable and each memory is read.
struct Reads {
    variables: Vec<isize>,
    memories: Vec<isize>,
    /// Whether only one thread sees each memory, so that an access has no other effect.
    private: Vec<bool>,
}

pub(super) fn sweep(kernel: &mut Kernel) {
    let private =
        kernel.memories.iter().map(|(_, memory)| !matches!(memory.space, Space::Global { .. } | Space::Shared));
    let mut reads = Reads {
        variables: vec![0; kernel.variables.len()],
        memories: vec![0; kernel.memories.len()],
        private: private.collect(),
    };
    walk(&kernel.body, &mut |statement| reads.count(statement, 1));
    // Backwards, so that a chain of definitions goes at once. What a loop carries round is left to NVRTC.
    reads.prune(&mut kernel.body);

    let mut kept = Arena::default();
    let renamed: Vec<Option<MemoryId>> = (kernel.memories.iter())
        .map(|(id, memory)| {
            (reads.memories[id.index()] > 0 || !reads.private[id.index()]).then(|| kept.push(memory.clone()))
        })
        .collect();
    kernel.memories = kept;
    rename(&mut kernel.body, &renamed);
    kernel.tensors.memories_mut().for_each(|memory| *memory = renamed[memory.index()].unwrap_or(*memory));
    kernel.grid_rank = grid_rank(kernel);
}

impl Reads {
    fn count(&mut self, statement: &Statement, change: isize) {
        for expr in statement.kind.expressions() {
            expr.visit(&mut |node| {
                if let ExprKind::Variable(variable) = node.kind() {
                    self.variables[variable.index()] += change;
                }
            });
        }
        if let StatementKind::Load { access, .. } = &statement.kind {
            self.memories[access.memory.index()] += change;
        }
    }

    fn prune(&mut self, block: &mut Block) {
        block.reverse();
        block.retain_mut(|statement| {
            statement.kind.blocks_mut().into_iter().rev().for_each(|nested| self.prune(nested));
            let unread = statement.kind.results().iter().all(|variable| self.variables[variable.index()] == 0);
            let dead = match &statement.kind {
                StatementKind::Assign { .. } => unread,
                StatementKind::Load { access, .. } => unread && self.private[access.memory.index()],
                StatementKind::Store { access, .. } => {
                    self.private[access.memory.index()] && self.memories[access.memory.index()] == 0
                }
                StatementKind::If { .. }
                | StatementKind::Scope { .. }
                | StatementKind::Loop { counter: Some(_), .. } => {
                    statement.kind.blocks().iter().all(|nested| nested.is_empty())
                }
                _ => false,
            };
            if dead {
                self.count(statement, -1);
            }
            !dead
        });
        block.reverse();
    }
}

fn rename(block: &mut Block, renamed: &[Option<MemoryId>]) {
    block.retain_mut(|statement| {
        statement.kind.blocks_mut().into_iter().for_each(|nested| rename(nested, renamed));
        match &mut statement.kind {
            StatementKind::Load { access, .. }
            | StatementKind::Store { access, .. }
            | StatementKind::Atomic { access, .. } => {
                renamed[access.memory.index()].map(|memory| access.memory = memory).is_some()
            }
            _ => true,
        }
    });
}

fn grid_rank(kernel: &Kernel) -> usize {
    let mut rank = 1;
    let mut note = |expr: &Expr| {
        expr.visit(&mut |node| {
            if let ExprKind::Position(Position::BlockIdx | Position::GridDim, axis) = node.kind() {
                rank = rank.max(axis + 1);
            }
        });
    };
    walk(&kernel.body, &mut |statement| statement.kind.expressions().into_iter().for_each(&mut note));
    kernel.contracts.iter().for_each(|contract| note(&contract.holds));
    kernel.memories.iter().for_each(|(_, memory)| note(&memory.len));
    rank
}
