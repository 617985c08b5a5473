//! Finds the atomic loads whose cell nothing writes between the barriers around them.
//! All threads read the same value from such a cell.

use crate::check::flow::{self, Analysis, StatementKey};
use crate::ir::{
    Access, AtomicOp, BinaryOp, Collective, Expr, ExprKind, Kernel, Space, Statement, StatementKind, UnaryOp,
    VariableId,
};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, PartialEq)]
struct Phase {
    /// The block barriers that may be the last one passed; `None` is the kernel's start.
    block: BTreeSet<Option<StatementKey>>,
    grid: BTreeSet<Option<StatementKey>>,
    /// No `last_block()` has been called yet.
    before_last: bool,
    /// It has, and gave true.
    in_last: bool,
    /// The variables that are true only in the last block.
    last_flags: BTreeSet<VariableId>,
}

#[derive(Default)]
struct Phases<'a> {
    loads: BTreeMap<StatementKey, (&'a Access, Phase)>,
    writes: BTreeMap<StatementKey, (&'a Access, Phase)>,
}

pub(super) fn quiet_loads(kernel: &Kernel, single_block: bool) -> BTreeSet<StatementKey> {
    let start = BTreeSet::from([None]);
    let start = Phase { block: start.clone(), grid: start, before_last: true, in_last: false, last_flags: [].into() };
    let mut phases = Phases::default();
    flow::run(&mut phases, &kernel.body, start);
    let is_quiet = |(load, read): &(&Access, Phase)| {
        let one_block = single_block || matches!(kernel.memories[load.memory].space, Space::Shared);
        phases.writes.values().filter(|(write, _)| may_overlap(load, write)).all(|(_, written)| {
            let by_block_barrier = one_block || (read.in_last && written.in_last);
            (by_block_barrier && read.block.is_disjoint(&written.block))
                || read.grid.is_disjoint(&written.grid)
                || (read.in_last && written.before_last)
                || (read.before_last && written.in_last)
        })
    };
    phases.loads.iter().filter(|(_, load)| is_quiet(load)).map(|(key, _)| *key).collect()
}

fn may_overlap(a: &Access, b: &Access) -> bool {
    let offset = |access| super::fixed_offset(access, Expr::as_integer);
    let apart = |a: u64, size: u64, b: u64| a + size <= b;
    a.memory == b.memory
        && !matches!((offset(a), offset(b)), (Some(x), Some(y)) if apart(x, a.size, y) || apart(y, b.size, x))
}

impl Phase {
    fn implies_last(&self, condition: &Expr, value: bool) -> bool {
        match (condition.kind(), value) {
            (ExprKind::Variable(flag), true) => self.last_flags.contains(flag),
            (ExprKind::Unary(UnaryOp::Not, inner), _) => self.implies_last(inner, !value),
            (ExprKind::Binary(BinaryOp::And, a, b), true) | (ExprKind::Binary(BinaryOp::Or, a, b), false) => {
                self.implies_last(a, value) || self.implies_last(b, value)
            }
            _ => false,
        }
    }
}

impl<'a> Analysis<'a> for Phases<'a> {
    type State = Phase;

    fn merge(&self, phase: &mut Phase, other: &Phase, _looping: bool) -> bool {
        let old = phase.clone();
        phase.block.extend(&other.block);
        phase.grid.extend(&other.grid);
        phase.before_last &= other.before_last;
        phase.in_last &= other.in_last;
        phase.last_flags.retain(|flag| other.last_flags.contains(flag));
        *phase != old
    }

    fn step(&mut self, statement: &'a Statement, phase: &mut Phase) {
        let key = std::ptr::from_ref(statement);
        let is_flag = match &statement.kind {
            StatementKind::Assign { value, .. } => !phase.before_last && phase.implies_last(value, true),
            other => matches!(other, StatementKind::Collective { op: Collective::LastBlock, .. }),
        };
        for variable in statement.kind.results() {
            if is_flag {
                phase.last_flags.insert(variable);
            } else {
                phase.last_flags.remove(&variable);
            }
        }
        match &statement.kind {
            StatementKind::Atomic { access, op: AtomicOp::Load, .. } => {
                self.loads.insert(key, (access, phase.clone()));
            }
            StatementKind::Atomic { access, .. } | StatementKind::Store { access, .. } => {
                self.writes.insert(key, (access, phase.clone()));
            }
            StatementKind::Collective { op, .. } if super::lanes(*op).is_none() => {
                phase.block = [Some(key)].into();
                phase.before_last &= *op != Collective::LastBlock;
                if *op == Collective::SyncGrid {
                    phase.grid = phase.block.clone();
                }
            }
            _ => {}
        }
    }

    fn assume(&self, condition: &Expr, value: bool, phase: &mut Phase) -> bool {
        phase.in_last |= phase.implies_last(condition, value);
        true
    }
}
