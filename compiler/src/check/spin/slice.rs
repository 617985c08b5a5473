//! The part of a loop's body that can decide whether it ends.

use crate::check::flow::{StatementKey, Target};
use crate::ir::{AtomicOp, ExprKind, Label, MemoryId, Statement, StatementKind, VariableId, walk};
use std::collections::BTreeSet;

#[derive(Default)]
pub(super) struct Slice {
    statements: BTreeSet<StatementKey>,
    variables: BTreeSet<VariableId>,
    /// The memories that those statements read.
    pub read: BTreeSet<MemoryId>,
    /// The jumps that can skip some of them.
    targets: BTreeSet<Target>,
}

/// The memory that a statement may change.
pub(super) fn written(statement: &Statement) -> Option<MemoryId> {
    match &statement.kind {
        StatementKind::Load { .. } | StatementKind::Atomic { op: AtomicOp::Load, .. } => None,
        other => other.access().map(|access| access.memory),
    }
}

/// The targets that lie within `statement`.
pub(super) fn inner_targets(statement: &Statement) -> BTreeSet<Target> {
    let mut inner = BTreeSet::new();
    walk(std::slice::from_ref(statement), &mut |nested| {
        if let StatementKind::Scope { label, .. } | StatementKind::Loop { label, .. } = nested.kind {
            inner.extend([Target::After(label), Target::Head(label)]);
        }
    });
    inner
}

impl Slice {
    /// Empty for a loop that has no way out.
    pub fn of(statement: &Statement, label: Label, body: &[Statement]) -> Self {
        let mut slice = Slice::default();
        let inner = inner_targets(statement);
        walk(body, &mut |nested| {
            slice.targets.extend(Target::of(nested).filter(|to| *to == Target::After(label) || !inner.contains(to)));
        });
        if !slice.targets.is_empty() {
            slice.targets.insert(Target::Head(label));
        }
        loop {
            let before = slice.statements.len();
            slice.grow(body);
            if slice.statements.len() == before {
                return slice;
            }
        }
    }

    pub fn contains(&self, statement: &Statement) -> bool {
        self.statements.contains(&std::ptr::from_ref(statement))
    }

    /// Says whether any statement of the block belongs.
    fn grow(&mut self, block: &[Statement]) -> bool {
        let mut any = false;
        for statement in block.iter().rev() {
            let kind = &statement.kind;
            let belongs = kind.blocks().into_iter().filter(|nested| self.grow(nested)).count() > 0
                || Target::of(statement).is_some_and(|target| self.targets.contains(&target))
                || written(statement).is_some_and(|memory| self.read.contains(&memory))
                || kind.results().iter().any(|result| self.variables.contains(result));
            any |= belongs;
            if !belongs || !self.statements.insert(statement) {
                continue;
            }
            if let StatementKind::Scope { label, .. } | StatementKind::Loop { label, .. } = kind {
                self.targets.extend([Target::After(*label), Target::Head(*label)]);
            }
            self.read.extend(kind.access().map(|access| access.memory));
            for expr in kind.expressions() {
                expr.visit(&mut |node| {
                    if let ExprKind::Variable(variable) = node.kind() {
                        self.variables.insert(*variable);
                    }
                });
            }
        }
        any
    }
}
