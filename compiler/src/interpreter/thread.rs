//! One thread, and the statements that it runs alone.

use super::evaluate::Scope;
use super::memory::Mode;
use super::program::{Op, Program};
use super::{Act, Block, Fault, Iteration, Machine};
use crate::ir::{
    AtomicOp, BinaryOp, CheckKind, Collective, Constant, Counter, Expr, Function, Kernel, Scalar, StatementKind, WARP,
};
use std::collections::BTreeMap;
use std::rc::Rc;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Status {
    Running,
    /// At a collective.
    Waiting,
    Done,
}

pub(super) struct Thread {
    pub rank: u32,
    pub index: [u32; 3],
    pub status: Status,
    pub variables: Vec<Constant>,
    /// The scalars of its local arrays, by memory and offset.
    pub locals: BTreeMap<(usize, u64), u64>,
    /// For each lane of its warp, how many of that lane's warp barriers are known here to lie behind.
    pub seen: [u32; WARP as usize],
    next: usize,
    /// Entries past the next instruction's depth are stale.
    loops: Vec<Rc<Iteration>>,
}

impl Thread {
    pub fn new(kernel: &Kernel, rank: u32) -> Self {
        let [x, y, _] = kernel.block;
        Thread {
            rank,
            index: [rank % x, rank / x % y, rank / x / y],
            status: Status::Running,
            variables: Vec::new(),
            locals: BTreeMap::new(),
            seen: [0; WARP as usize],
            next: 0,
            loops: Vec::new(),
        }
    }

    fn iteration(&self, program: &Program) -> Option<&Rc<Iteration>> {
        Some(&self.loops[program.instructions[self.next].depth.checked_sub(1)?])
    }

    pub fn act<'a>(&self, program: &Program<'a>, block: &Block) -> Act<'a> {
        let statement = program.instructions[self.next].statement;
        Act { statement, block: block.index, thread: self.index, iteration: self.iteration(program).cloned() }
    }

    /// The statement at which it waits.
    pub fn awaited<'a>(&self, program: &Program<'a>) -> Option<&'a StatementKind> {
        (self.status == Status::Waiting).then(|| &program.instructions[self.next].statement.kind)
    }

    pub fn waits_for_grid(&self, program: &Program) -> bool {
        matches!(self.awaited(program), Some(StatementKind::Collective { op: Collective::SyncGrid, .. }))
    }

    /// Whether both wait at one collective, in the same iterations.
    pub fn is_with(&self, other: &Thread, program: &Program) -> bool {
        let waiting = matches!((self.status, other.status), (Status::Waiting, Status::Waiting));
        waiting
            && self.next == other.next
            && (0..program.instructions[self.next].depth).all(|at| self.loops[at].trip == other.loops[at].trip)
    }

    pub fn resume(&mut self) {
        (self.status, self.next) = (Status::Running, self.next + 1);
    }
}

impl<'a> Machine<'a, '_> {
    pub(super) fn value(&self, block: &Block, thread: &Thread, expr: &Expr) -> Option<Constant> {
        let launch = self.simulation.launch;
        Scope { launch, block: block.index, thread: thread.index, variables: &thread.variables, strict: false }
            .value(expr)
    }

    pub(super) fn run_thread(&mut self, block: &mut Block<'a>, thread: &mut Thread, mut turn: u32) {
        if thread.variables.is_empty() {
            thread.variables = self.program.blank.clone();
        }
        while turn > 0 && !self.halted && matches!(thread.status, Status::Running) {
            turn -= 1;
            if thread.next == self.program.instructions.len() {
                thread.status = Status::Done;
            } else if self.step(block, thread).is_none() || self.report.steps > self.simulation.most_steps {
                self.halted = true;
            }
        }
    }

    /// `None` if the run cannot go on.
    fn step(&mut self, block: &mut Block<'a>, thread: &mut Thread) -> Option<()> {
        let program = self.program;
        let instruction = &program.instructions.as_slice()[thread.next];
        self.report.steps += instruction.cost;
        if let (Some(watcher), Op::Do | Op::Unless(..) | Op::Trip { first: true, .. }) = (self.watcher, &instruction.op)
        {
            watcher(instruction.statement, &|expr| self.value(block, thread, expr));
        }
        thread.next = match &instruction.op {
            Op::Do => {
                self.statement(block, thread, &instruction.statement.kind)?;
                thread.next + matches!(thread.status, Status::Running) as usize
            }
            Op::Touch(access) => {
                let writes = matches!(instruction.statement.kind, StatementKind::Store { .. });
                let start = self.touch(block, thread, access, if writes { Mode::Write } else { Mode::Read })?;
                if let (Some(start), StatementKind::Store { values, .. }) = (start, &instruction.statement.kind) {
                    for (value, at) in values {
                        self.write(block, thread, access.memory, start + at, Constant { ty: value.ty, value: 0 });
                    }
                }
                thread.next + 1
            }
            Op::Unless(test, _) if self.value(block, thread, test)?.value == 1 => thread.next + 1,
            Op::Unless(_, place) | Op::Jump(place) => program.address(*place),
            Op::Trip { first, counter, shown, body, exit } => {
                let trip = if *first { 0 } else { thread.loops[instruction.depth].trip + 1 };
                let more = counter.map_or(Some(true), |counter| self.count(block, thread, counter, trip))?;
                thread.loops.truncate(instruction.depth);
                let values = shown.iter().map(|id| (*id, thread.variables[id.index()])).collect();
                thread.loops.push(Rc::new(Iteration { trip, values, outer: thread.loops.last().cloned() }));
                program.address(if more { *body } else { *exit })
            }
        };
        Some(())
    }

    /// Sets the counter for a trip, and says whether there is one.
    fn count(&self, block: &Block, thread: &mut Thread, counter: &Counter, trip: u64) -> Option<bool> {
        let slot = counter.variable.index();
        let value = match trip {
            0 => self.value(block, thread, &counter.start)?.value,
            _ => thread.variables[slot].value + self.value(block, thread, &counter.step)?.value,
        };
        let more = value < self.value(block, thread, &counter.end)?.value + counter.inclusive as i128;
        if more {
            thread.variables[slot].value = value;
        }
        Some(more)
    }

    fn statement(&mut self, block: &mut Block<'a>, thread: &mut Thread, statement: &StatementKind) -> Option<()> {
        match statement {
            StatementKind::Assign { variable, value } | StatementKind::AssumeUniform { variable, value } => {
                thread.variables.as_mut_slice()[variable.index()] = self.value(block, thread, value)?;
            }
            StatementKind::Load { access, results } => {
                let start = self.touch(block, thread, access, Mode::Read)?;
                for (variable, at) in results {
                    let ty = thread.variables[variable.index()].ty;
                    let value = start.map_or(Constant { ty, value: 0 }, |start| {
                        self.read(block, thread, access.memory, start + at, ty)
                    });
                    thread.variables[variable.index()] = value;
                }
            }
            StatementKind::Store { access, values } => {
                if let Some(start) = self.touch(block, thread, access, Mode::Write)? {
                    for (value, at) in values {
                        let value = self.value(block, thread, value)?;
                        self.write(block, thread, access.memory, start + at, value);
                    }
                }
            }
            StatementKind::Atomic { access, op, operands, result, .. } => {
                let operands: Vec<_> =
                    operands.iter().map(|operand| self.value(block, thread, operand)).collect::<Option<_>>()?;
                let ty = operands
                    .first()
                    .or(result.map(|result| &thread.variables[result.index()]))
                    .map_or(Scalar::U8, |known| known.ty);
                let mode = match (op, operands.first()) {
                    (AtomicOp::Load, _) => Mode::AtomicLoad,
                    (AtomicOp::Store, _) => Mode::AtomicStore,
                    (_, Some(operand)) if operand.value != 0 && self.program.totals.takes(access.memory, *op) => {
                        Mode::AtomicTally
                    }
                    _ => Mode::AtomicOther,
                };
                let mut old = Constant { ty, value: 0 };
                if let Some(start) = self.touch(block, thread, access, mode)? {
                    old = self.read(block, thread, access.memory, start, ty);
                    if *op != AtomicOp::Load {
                        self.write(block, thread, access.memory, start, updated(*op, old, &operands)?);
                    }
                }
                result.iter().for_each(|result| thread.variables[result.index()] = old);
            }
            StatementKind::Check(check) => {
                let value = |expr| Some(self.value(block, thread, expr)?.value);
                let (passed, bound) = match &check.kind {
                    CheckKind::Index { index, len, .. } => {
                        let (index, len) = (value(index)?, value(len)?);
                        (index < len, Some((index, len)))
                    }
                    CheckKind::Range { start, end, len, .. } => {
                        let (start, end, len) = (value(start)?, value(end)?, value(len)?);
                        (start <= end && end <= len, Some((end, len)))
                    }
                    CheckKind::Holds { condition, .. } => (value(condition)? == 1, None),
                };
                thread.variables.as_mut_slice()[check.passed.index()].value = passed as i128;
                if !passed {
                    self.fault(Fault::FailedCheck { passed: check.passed, bound, at: thread.act(self.program, block) });
                    thread.status = if self.program.has_collectives { Status::Running } else { Status::Done };
                }
            }
            StatementKind::Collective { .. } => thread.status = Status::Waiting,
            StatementKind::Return => thread.status = Status::Done,
            StatementKind::Assume(condition) => (self.value(block, thread, condition)?.value == 1).then_some(())?,
            StatementKind::Ptx { .. } => return None,
            _ => {}
        }
        Some(())
    }
}

/// What an atomic operation leaves in a cell that held `old`.
fn updated(op: AtomicOp, old: Constant, operands: &[Constant]) -> Option<Constant> {
    let operand = *operands.last()?;
    let pick = |of_floats, of_integers| {
        Constant::call(if old.ty.is_float() { of_floats } else { of_integers }, &[old, operand])
    };
    match op {
        AtomicOp::CompareExchange if old != operands[0] => Some(old),
        AtomicOp::Add => old.binary(BinaryOp::Add, operand),
        AtomicOp::Min => pick(Function::FloatMin, Function::Min),
        AtomicOp::Max => pick(Function::FloatMax, Function::Max),
        AtomicOp::And => old.binary(BinaryOp::And, operand),
        AtomicOp::Or => old.binary(BinaryOp::Or, operand),
        AtomicOp::Xor => old.binary(BinaryOp::Xor, operand),
        _ => Some(operand),
    }
}
