//! A kernel as a flat list of instructions, so that a thread can stop anywhere.

use super::{Part, Parts};
use crate::ir::*;
use std::collections::{BTreeMap, BTreeSet};

pub(super) enum Op<'a> {
    /// A statement that holds no others.
    Do,
    /// A load or a store that moves no value of interest.
    Touch(&'a Access),
    /// Goes to the place unless the condition holds.
    Unless(&'a Expr, Place),
    Jump(Place),
    /// Starts a loop's first or next trip, or else goes to the place. The variables control the loop.
    Trip {
        first: bool,
        counter: Option<&'a Counter>,
        shown: Vec<VariableId>,
        body: Place,
        exit: Place,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place(usize);

pub(super) struct Instruction<'a> {
    pub op: Op<'a>,
    pub statement: &'a Statement,
    /// The number of loops around it.
    pub depth: usize,
    /// The number of expression nodes that it evaluates, and one.
    pub cost: u64,
}

pub(super) struct Program<'a> {
    pub instructions: Vec<Instruction<'a>>,
    places: Vec<usize>,
    /// Where a `break` and a `continue` go.
    labels: BTreeMap<Label, (Place, Place)>,
    /// For each memory, a number of bytes of which every scalar in every access is made.
    pub grain: Vec<u64>,
    pub written: BTreeSet<MemoryId>,
    pub has_collectives: bool,
    pub totals: Totals,
    /// A zero for each variable.
    pub blank: Vec<Constant>,
}

impl<'a> Program<'a> {
    pub fn new(kernel: &'a Kernel, part: &Parts) -> Self {
        let (mut grain, mut written) = (vec![8; kernel.memories.len()], BTreeSet::new());
        walk(&kernel.body, &mut |statement| {
            let Some(access) = statement.kind.access() else { return };
            let fields: Vec<u64> = match &statement.kind {
                StatementKind::Load { results, .. } => {
                    results.iter().map(|(id, at)| at | kernel.variables[*id].ty.size()).collect()
                }
                StatementKind::Store { values, .. } => values.iter().map(|(value, at)| at | value.ty.size()).collect(),
                _ => Vec::new(),
            };
            let own =
                [access.offset, access.size, kernel.memories[access.memory].element_size, grain[access.memory.index()]];
            let all =
                access.terms.iter().map(|term| term.stride).chain(own).chain(fields).fold(0, |all, size| all | size);
            grain[access.memory.index()] = 1 << all.trailing_zeros();
            if !matches!(statement.kind, StatementKind::Load { .. }) {
                written.insert(access.memory);
            }
        });
        let blank = kernel.variables.iter().map(|(_, variable)| Constant::new(variable.ty, 0)).collect();
        let has_collectives = kernel.has_collectives();
        let mut program = Program {
            instructions: Vec::new(),
            places: Vec::new(),
            labels: BTreeMap::new(),
            grain,
            written,
            has_collectives,
            totals: Totals::of(kernel),
            blank,
        };
        program.add(kernel, part, &kernel.body, 0);
        program
    }

    pub fn address(&self, place: Place) -> usize {
        self.places[place.0]
    }

    fn place(&mut self) -> Place {
        self.places.push(0);
        Place(self.places.len() - 1)
    }

    fn mark(&mut self, place: Place) {
        self.places[place.0] = self.instructions.len();
    }

    fn add(&mut self, kernel: &Kernel, part: &Parts, block: &'a Block, depth: usize) {
        for statement in block.iter().filter(|statement| part(statement) != Part::Nothing) {
            let cost = 1 + statement.kind.expressions().iter().map(|expr| u64::from(expr.size())).sum::<u64>();
            let push = |program: &mut Self, op| program.instructions.push(Instruction { op, statement, depth, cost });
            let [middle, end] = [self.place(), self.place()];
            match &statement.kind {
                StatementKind::If { condition, then, otherwise } => {
                    push(self, Op::Unless(condition, middle));
                    self.add(kernel, part, then, depth);
                    if !otherwise.is_empty() {
                        push(self, Op::Jump(end));
                    }
                    self.mark(middle);
                    self.add(kernel, part, otherwise, depth);
                }
                StatementKind::Scope { label, body } => {
                    self.labels.insert(*label, (end, end));
                    self.add(kernel, part, body, depth);
                }
                StatementKind::Loop { label, counter, body, .. } => {
                    let (start, shown) = (self.place(), controlling(kernel, counter.as_ref(), body));
                    let trip = |first| Op::Trip {
                        first,
                        counter: counter.as_ref(),
                        shown: shown.clone(),
                        body: start,
                        exit: end,
                    };
                    self.labels.insert(*label, (end, middle));
                    push(self, trip(true));
                    self.mark(start);
                    self.add(kernel, part, body, depth + 1);
                    self.mark(middle);
                    push(self, trip(false));
                }
                StatementKind::Break(label) => push(self, Op::Jump(self.labels[label].0)),
                StatementKind::Continue(label) => push(self, Op::Jump(self.labels[label].1)),
                StatementKind::Load { access, .. } | StatementKind::Store { access, .. }
                    if part(statement) == Part::Place =>
                {
                    push(self, Op::Touch(access))
                }
                _ => push(self, Op::Do),
            }
            self.mark(end);
        }
    }
}

/// A loop's counter, or else the named variables that its first test reads and that it changes.
fn controlling(kernel: &Kernel, counter: Option<&Counter>, body: &Block) -> Vec<VariableId> {
    let mut changed = Vec::new();
    walk(body, &mut |statement| changed.extend(statement.kind.results()));
    let mut shown: Vec<_> = counter.iter().map(|counter| counter.variable).collect();
    if let (None, Some(StatementKind::If { condition, .. })) = (counter, body.first().map(|first| &first.kind)) {
        condition.visit(&mut |node| match node.kind() {
            ExprKind::Variable(id) if changed.contains(id) && !shown.contains(id) => shown.push(*id),
            _ => {}
        });
    }
    shown.retain(|id| kernel.variables[*id].name.is_some());
    shown
}
