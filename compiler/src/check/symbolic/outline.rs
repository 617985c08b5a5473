//! What can be told about a kernel without running it: which values matter, and what each construct holds.

use super::Group;
use crate::ir::*;
use std::collections::{BTreeMap, BTreeSet};

/// Local arrays of up to this many integers are followed cell by cell; of fewer, if they hold loaded data.
const MOST_CELLS: u64 = 64;
const MOST_CELLS_OF_DATA: u64 = 4;

/// A variable, or all the cells of a local array.
#[derive(Clone, Default)]
struct Holder {
    /// The holders that its values are computed from.
    sources: Vec<usize>,
    /// Positions of the first and the last statement that mention it.
    first: u32,
    last: u32,
    assignments: u32,
    /// It bears on an address or a check.
    indexes: bool,
    /// Empty if it bears on nothing that the prover looks at.
    slots: std::ops::Range<usize>,
}

/// What an `if`, a scope or a loop holds. Statements are numbered from 1 in source order.
#[derive(Clone, Default)]
pub struct Summary {
    pub start: u32,
    /// The position after it.
    pub end: u32,
    /// The slots that it assigns, clocks included.
    pub assigned: BTreeSet<usize>,
    /// The widest group that a collective in it waits for.
    pub group: Option<Group>,
    /// The labels outside it to which it jumps; `None` for a return.
    pub exits: BTreeSet<Option<Label>>,
    /// Whether a `break` or a jump further out can leave this loop.
    pub breaks: bool,
    /// It doubles or halves a value that matters, shifts by a variable, or looks in a table of integers.
    pub gains_by_unrolling: bool,
}

pub struct Outline {
    /// The variables, then the memories.
    holders: Vec<Holder>,
    variables: usize,
    /// For each slot after the clocks, its holder and type.
    slots: Vec<(usize, Scalar)>,
    summaries: BTreeMap<*const Statement, Summary>,
    /// The variables that always hold one launch value.
    launch_values: BTreeMap<VariableId, Expr>,
    /// The floats that may have been limited from above by a constant.
    clamped: BTreeSet<VariableId>,
    /// The memories on which threads can meet.
    pub contested: BTreeSet<MemoryId>,
    /// The slots of the shared scalars through which a number drawn from a counter may be passed on.
    /// Each holds what this thread last stored there.
    pub mailboxes: Vec<usize>,
    pub has_collectives: bool,
    pub totals: Totals,
}

fn variables_of<'a>(expressions: impl IntoIterator<Item = &'a Expr>) -> Vec<usize> {
    let mut found = Vec::new();
    for expr in expressions {
        expr.visit(&mut |node| {
            if let ExprKind::Variable(id) = node.kind() {
                found.push(id.index());
            }
        });
    }
    found
}

impl Outline {
    pub fn new(kernel: &Kernel, follow_cells: bool, every_access: bool) -> Self {
        let variables = kernel.variables.len();
        let mut outline = Outline {
            holders: vec![Holder::default(); variables + kernel.memories.len()],
            variables,
            slots: Vec::new(),
            summaries: BTreeMap::new(),
            launch_values: BTreeMap::new(),
            clamped: BTreeSet::new(),
            contested: BTreeSet::new(),
            mailboxes: Vec::new(),
            has_collectives: kernel.has_collectives(),
            totals: Totals::of(kernel),
        };
        walk(&kernel.body, &mut |statement| {
            let Some(access) = statement.kind.access() else { return };
            let written = !matches!(
                statement.kind,
                StatementKind::Load { .. } | StatementKind::Atomic { op: AtomicOp::Load, .. }
            );
            match kernel.memories[access.memory].space {
                Space::Shared => drop(outline.contested.insert(access.memory)),
                Space::Global { .. } if written || every_access => drop(outline.contested.insert(access.memory)),
                _ => {}
            }
        });
        let (indexing, deciding) = outline.read_statements(kernel);
        let arrays = kernel.memories.iter().filter(|(_, memory)| follow_cells && matches!(memory.space, Space::Local));
        let mut cells: BTreeMap<usize, (Scalar, u64)> = arrays
            .filter_map(|(id, memory)| {
                let (ty, holder) = (memory.scalar.filter(|ty| !ty.is_float())?, variables + id.index());
                let cells = (memory.len.as_integer()? as u64).saturating_mul(memory.element_size) / ty.size();
                (cells <= MOST_CELLS_OF_DATA || (cells <= MOST_CELLS && !outline.holds_data(kernel, holder)))
                    .then_some((holder, (ty, cells)))
            })
            .collect();
        let mailboxes = outline.mailboxes(kernel);
        cells.extend(mailboxes.iter().map(|&(holder, ty)| (holder, (ty, 1))));
        outline.give_slots(kernel, &cells, indexing, true);
        outline.give_slots(kernel, &cells, deciding, false);
        outline.mailboxes = mailboxes.iter().flat_map(|(holder, _)| outline.holders[*holder].slots.clone()).collect();
        walk(&kernel.body, &mut |statement| {
            if let StatementKind::Assign { variable, value } = &statement.kind
                && outline.holders[variable.index()].assignments == 1
                && let Some(value) = outline.launch_value(value)
            {
                outline.launch_values.insert(*variable, value);
            }
            if let StatementKind::Assign { variable, value } = &statement.kind
                && value.ty.is_float()
                && outline.is_clamped(value)
            {
                outline.clamped.insert(*variable);
            }
        });
        outline.summarise(kernel, &kernel.body, &mut 1, &mut Summary::default());
        outline
    }

    /// Returns the holders that addresses and checks read, and those that branches read.
    fn read_statements(&mut self, kernel: &Kernel) -> (Vec<usize>, Vec<usize>) {
        let (mut indexing, mut deciding, mut position) = (Vec::new(), Vec::new(), 0);
        walk(&kernel.body, &mut |statement| {
            position += 1;
            let mut read = variables_of(statement.kind.expressions());
            let mut written: Vec<usize> = statement.kind.results().iter().map(|id| id.index()).collect();
            match &statement.kind {
                StatementKind::Check(_) => indexing.extend(&read),
                StatementKind::If { .. } | StatementKind::Assume(_) => deciding.extend(&read),
                StatementKind::Loop { .. } => deciding.extend(read.iter().chain(&written)),
                _ => {}
            }
            if let Some(access) = statement.kind.access() {
                let memory = &kernel.memories[access.memory];
                if self.contested.contains(&access.memory) {
                    indexing.extend(variables_of(access.expressions()));
                } else if access.size > memory.align {
                    indexing.extend(variables_of(access.terms.iter().map(|term| &term.index)));
                }
                let holder = self.variables + access.memory.index();
                match statement.kind {
                    StatementKind::Store { .. } if matches!(memory.space, Space::Local | Space::Shared) => {
                        written.push(holder)
                    }
                    StatementKind::Load { .. } => read.push(holder),
                    _ => {}
                }
            }
            for &holder in read.iter().chain(&written) {
                let holder = &mut self.holders[holder];
                (holder.first, holder.last) = (if holder.first == 0 { position } else { holder.first }, position);
            }
            for holder in written {
                self.holders[holder].sources.extend(&read);
                self.holders[holder].assignments += 1;
            }
        });
        (indexing, deciding)
    }

    /// The holders whose values can flow into this one, and itself.
    fn upstream(&self, holder: usize) -> BTreeSet<usize> {
        let (mut seen, mut waiting) = (BTreeSet::new(), vec![holder]);
        while let Some(at) = waiting.pop() {
            if seen.insert(at) {
                waiting.extend(&self.holders[at].sources);
            }
        }
        seen
    }

    /// The holders and types of the shared scalars into which the result of a `fetch_add` can flow.
    fn mailboxes(&self, kernel: &Kernel) -> Vec<(usize, Scalar)> {
        let mut draws = Vec::new();
        walk(&kernel.body, &mut |statement| {
            if let StatementKind::Atomic { op: AtomicOp::Add, result: Some(result), .. } = statement.kind {
                draws.push(result.index());
            }
        });
        let scalars = kernel
            .memories
            .iter()
            .filter(|(_, memory)| matches!(memory.space, Space::Shared) && memory.len.as_integer() == Some(1));
        let scalars = scalars.filter_map(|(id, memory)| {
            Some((
                self.variables + id.index(),
                memory.scalar.filter(|ty| ty.is_integer() && ty.size() == memory.element_size)?,
            ))
        });
        scalars.filter(|(holder, _)| self.upstream(*holder).iter().any(|source| draws.contains(source))).collect()
    }

    /// Whether a value loaded from a buffer or from shared memory can flow into a holder.
    fn holds_data(&self, kernel: &Kernel, holder: usize) -> bool {
        let seen = self.upstream(holder);
        let mut memories = seen.range(self.variables..).map(|at| &kernel.memories[MemoryId::new(at - self.variables)]);
        memories.any(|memory| matches!(memory.space, Space::Global { .. } | Space::Shared))
    }

    fn give_slots(
        &mut self,
        kernel: &Kernel,
        arrays: &BTreeMap<usize, (Scalar, u64)>,
        mut waiting: Vec<usize>,
        indexes: bool,
    ) {
        while let Some(at) = waiting.pop() {
            let variable = (at < self.variables).then(|| (kernel.variables[VariableId::new(at)].ty, 1));
            let Some((ty, cells)) = variable.or(arrays.get(&at).copied()) else { continue };
            if self.holders[at].slots.is_empty() && !ty.is_float() {
                let start = self.slots();
                self.slots.extend((0..cells).map(|_| (at, ty)));
                (self.holders[at].slots, self.holders[at].indexes) = (start..self.slots(), indexes);
                waiting.append(&mut self.holders[at].sources);
            }
        }
    }

    fn summarise(&mut self, kernel: &Kernel, block: &Block, position: &mut u32, outer: &mut Summary) {
        for statement in block {
            let mut own = Summary { start: *position, ..Summary::default() };
            *position += 1;
            let results: Vec<usize> = statement.kind.results().into_iter().filter_map(|id| self.slot(id)).collect();
            statement.kind.blocks().into_iter().for_each(|nested| self.summarise(kernel, nested, position, &mut own));
            match &statement.kind {
                StatementKind::Break(label) | StatementKind::Continue(label) => drop(own.exits.insert(Some(*label))),
                StatementKind::Return => drop(own.exits.insert(None)),
                StatementKind::Scope { label, .. } => drop(own.exits.remove(&Some(*label))),
                StatementKind::Loop { label, body, .. } => {
                    own.exits.remove(&Some(*label));
                    own.breaks = body.iter().any(|statement| self.leaves(statement, *label, &own.exits));
                }
                StatementKind::Collective { op, .. } => {
                    own.group = Some(Group::of(*op));
                    own.assigned.extend(Group::clocks_of(*op).iter().map(|group| group.index()));
                    // A block barrier leaves a ticket that the block already has as it is.
                    let narrower = Group::clocks_of(*op).first().is_some_and(|group| *group != Group::Block);
                    own.assigned.extend(self.mailboxes.iter().filter(|_| narrower));
                }
                StatementKind::Store { access, .. } => own.assigned.extend(self.cells(access.memory)),
                StatementKind::Load { access, .. } if !results.is_empty() => {
                    let table = matches!(kernel.memories[access.memory].space, Space::Constant(_));
                    let local = matches!(kernel.memories[access.memory].space, Space::Local);
                    own.gains_by_unrolling = table || (local && !self.cells(access.memory).is_empty());
                }
                StatementKind::Assign { variable, value } if !results.is_empty() => {
                    own.gains_by_unrolling = value.any(&mut |node| match node.kind() {
                        ExprKind::Binary(BinaryOp::Mul | BinaryOp::Div | BinaryOp::Shl | BinaryOp::Shr, a, b) => {
                            [a, b].contains(&&kernel.variable(*variable))
                        }
                        _ => false,
                    });
                }
                _ => {}
            }
            let shifts = |node: &Expr| matches!(node.kind(), ExprKind::Binary(BinaryOp::Shl | BinaryOp::Shr, _, by) if by.as_constant().is_none());
            if !results.is_empty() || matches!(statement.kind, StatementKind::If { .. } | StatementKind::Check(_)) {
                own.gains_by_unrolling |=
                    statement.kind.expressions().iter().any(|expr| expr.any(&mut |node| shifts(node)));
            }
            own.end = *position;
            outer.assigned.extend(own.assigned.iter().chain(&results));
            outer.exits.extend(&own.exits);
            outer.group = outer.group.max(own.group);
            outer.gains_by_unrolling |= own.gains_by_unrolling;
            if !statement.kind.blocks().is_empty() {
                self.summaries.insert(statement, own);
            }
        }
    }

    /// Whether a statement in the loop `label`, whose other exits are `exits`, can leave that loop.
    pub fn leaves(&self, statement: &Statement, label: Label, exits: &BTreeSet<Option<Label>>) -> bool {
        any_statement(std::slice::from_ref(statement), &mut |inner| match inner.kind {
            StatementKind::Break(target) if target == label => true,
            StatementKind::Break(target) | StatementKind::Continue(target) => exits.contains(&Some(target)),
            _ => matches!(inner.kind, StatementKind::Return),
        })
    }

    pub fn summary(&self, statement: &Statement) -> &Summary {
        &self.summaries[&std::ptr::from_ref(statement)]
    }

    pub fn slots(&self) -> usize {
        Group::COUNT + self.slots.len()
    }

    pub fn slot(&self, variable: VariableId) -> Option<usize> {
        self.holders[variable.index()].slots.clone().next()
    }

    /// The slots of a local array that is followed.
    pub fn cells(&self, memory: MemoryId) -> std::ops::Range<usize> {
        self.holders[self.variables + memory.index()].slots.clone()
    }

    fn holder(&self, slot: usize) -> Option<&Holder> {
        Some(&self.holders[self.slots[slot.checked_sub(Group::COUNT)?].0])
    }

    pub fn slot_type(&self, slot: usize) -> Scalar {
        if slot < Group::COUNT { Scalar::U64 } else { self.slots[slot - Group::COUNT].1 }
    }

    pub fn indexes(&self, slot: usize) -> bool {
        self.holder(slot).is_some_and(|holder| holder.indexes)
    }

    /// Whether the value may be read from `position` on, inside the loop that starts at `loop_start`.
    /// A wrong answer loses precision and nothing else.
    pub fn is_live(&self, slot: usize, position: u32, loop_start: u32) -> bool {
        self.holder(slot).is_none_or(|holder| holder.last >= position || holder.first < loop_start)
    }

    /// Whether a float in it looks as if it is limited from above by a constant. This is only a hint.
    pub fn is_clamped(&self, expr: &Expr) -> bool {
        let limit = |side: &Expr| side.as_constant().and_then(Constant::as_float).is_some_and(|value| value > 0.0);
        expr.any(&mut |node| match node.kind() {
            ExprKind::Variable(id) => self.clamped.contains(id),
            ExprKind::Call(Function::FloatMin, _) | ExprKind::Select(..) => node.kind().operands().any(limit),
            _ => false,
        })
    }

    /// The expression in terms of the launch alone, if it depends on nothing else.
    pub fn launch_value(&self, expr: &Expr) -> Option<Expr> {
        let open = expr.any(&mut |node| match node.kind() {
            ExprKind::Variable(id) => !self.launch_values.contains_key(id),
            kind => matches!(kind, ExprKind::Position(Position::ThreadIdx | Position::BlockIdx, _)),
        });
        let substituted = (!open).then(|| {
            expr.substitute(&mut |node| {
                if let ExprKind::Variable(id) = node.kind() { self.launch_values.get(id).cloned() } else { None }
            })
        });
        substituted.filter(|value| value.size() < 200)
    }
}
