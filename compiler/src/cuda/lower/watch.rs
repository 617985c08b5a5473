//! Finds the loops that may go on for ever once a failed check has given zeros or dropped stores.

use super::tidy::each_read;
use crate::check::Target;
use crate::ir::{Kernel, Label, Space, Statement, StatementKind, VariableId};
use std::collections::BTreeSet;

/// What a failure can affect.
#[derive(Default)]
struct Spoiled {
    variables: BTreeSet<VariableId>,
    /// The loops and scopes that it can make a thread leave at another time.
    labels: BTreeSet<Label>,
    loops: BTreeSet<Label>,
}

pub(super) fn loops_to_watch(kernel: &Kernel, body: &[Statement]) -> BTreeSet<Label> {
    let mut spoiled = Spoiled::default();
    loop {
        let before = spoiled.variables.len() + spoiled.labels.len();
        spoiled.spread(kernel, body, &mut Vec::new(), None);
        if spoiled.variables.len() + spoiled.labels.len() == before {
            return spoiled.loops;
        }
    }
}

impl Spoiled {
    /// `open` has the labels around the block. `decided` counts those of them that lie around the innermost spoiled test.
    fn spread(&mut self, kernel: &Kernel, block: &[Statement], open: &mut Vec<Label>, decided: Option<usize>) {
        for statement in block {
            let mut reads_spoiled = false;
            each_read(statement, &mut |id| reads_spoiled |= self.variables.contains(&id));
            let is_source = match &statement.kind {
                StatementKind::Load { access, .. } => matches!(
                    kernel.memories[access.memory].space,
                    Space::Shared | Space::Local | Space::Global { writable: true, .. }
                ),
                other => matches!(
                    other,
                    StatementKind::Check(_)
                        | StatementKind::Atomic { .. }
                        | StatementKind::Collective { .. }
                        | StatementKind::Tensor { .. }
                ),
            };
            if reads_spoiled || is_source || decided.is_some() {
                self.variables.extend(statement.kind.results());
            }
            match (&statement.kind, Target::of(statement), decided) {
                (StatementKind::If { then, otherwise, .. }, ..) => {
                    let decided = if reads_spoiled { Some(open.len()) } else { decided };
                    [then, otherwise].into_iter().for_each(|side| self.spread(kernel, side, open, decided));
                }
                (StatementKind::Scope { label, body } | StatementKind::Loop { label, body, .. }, ..) => {
                    let is_spoiled = reads_spoiled || self.labels.contains(label);
                    if reads_spoiled
                        || (is_spoiled && matches!(statement.kind, StatementKind::Loop { counter: None, .. }))
                    {
                        self.loops.insert(*label);
                    }
                    open.push(*label);
                    self.spread(kernel, body, open, if is_spoiled { Some(open.len()) } else { decided });
                    open.pop();
                }
                (_, Some(target), Some(decided)) => {
                    let left = match target {
                        Target::After(label) | Target::Head(label) => open.iter().position(|open| *open == label),
                        Target::Exit => None,
                    };
                    self.labels.extend(open[..decided].iter().skip(left.unwrap_or(0)));
                }
                _ => {}
            }
        }
    }
}
