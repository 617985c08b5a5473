//! Follows control flow: which threads are still together at each statement.

use super::Facts;
use super::level::{Level, Origin, Taint};
use super::locals::Locals;
use super::value::Value;
use crate::check::flow::{StatementKey, Target};
use crate::check::table::Table;
use crate::ir::{
    BinaryOp, Collective, Constant, Counter, Expr, ExprKind, Kernel, Label, Scalar, SiteId, Statement, StatementKind,
};
use std::collections::BTreeMap;

/// Loops are followed trip by trip, while their tests are known, for at most this many trips and statements.
const UNROLLED_TRIPS: usize = 64;
const UNROLLED_STEPS: usize = 2_000;
/// Past this many statements, an inner loop starts from its last fixed point, so that nests stay cheap.
const PRECISE_STEPS: usize = 10_000;

/// What parted the threads.
#[derive(Clone, Copy)]
pub(super) struct Parting<'a> {
    pub taint: Taint,
    /// An `If`, or a counted `Loop`.
    pub test: &'a Statement,
    /// The jump that only some took, if they are still apart after the test's own statement.
    pub jump: Option<&'a Statement>,
}

/// `None` while the whole grid is together.
type Control<'a> = Option<Parting<'a>>;

fn level(control: Control) -> Level {
    control.map_or(Level::Grid, |parting| parting.taint.level)
}

fn finer<'a>(first: Control<'a>, second: Control<'a>) -> Control<'a> {
    if level(second) > level(first) { second } else { first }
}

fn assigned_under(control: Control) -> Taint {
    control.map_or(Taint::NONE, |parting| Taint::new(parting.taint.level, Origin::AssignedUnder(parting.test.site)))
}

pub(super) enum Fault<'a> {
    /// Threads that must agree at this level may not.
    Parted(Parting<'a>, Level),
    /// The block's last warp or tile, of this width, lacks lanes.
    Incomplete(u32),
    /// A block may make this call once, and the one at this site may have run before.
    Repeated(SiteId),
    /// The threads of a block may name different tiles.
    Position(Taint),
}

#[derive(Clone)]
pub(super) struct State {
    pub variables: Table<Value>,
    pub locals: Locals,
    /// The threads from this number on are not here.
    present: u32,
    /// The `last_block()`, the `next_tile()` and the `look_back()` that may have run.
    called: [Option<SiteId>; 3],
}

impl State {
    /// What `expr` holds, if it is a variable.
    pub fn value_of(&self, expr: &Expr) -> Option<&Value> {
        match expr.kind() {
            ExprKind::Variable(id) => self.variables.get(id.index()),
            _ => None,
        }
    }

    fn merge(&mut self, other: &State, looping: bool) -> bool {
        let old = (self.locals.clone(), self.present, self.called);
        self.locals.merge(&other.locals);
        self.present = self.present.max(other.present);
        self.called = std::array::from_fn(|call| self.called[call].or(other.called[call]));
        let join = |_, old: &Value, new: &Value| Some(old.merge(new)).filter(|merged| merged != old);
        self.variables.merge(&other.variables, looping, join) || old != (self.locals.clone(), self.present, self.called)
    }
}

fn either(first: Option<State>, second: Option<State>) -> Option<State> {
    let Some(mut first) = first else { return second };
    second.inspect(|second| _ = first.merge(second, false));
    Some(first)
}

/// How a statement can end.
#[derive(Default)]
struct Outcome<'a> {
    next: Option<State>,
    jumps: BTreeMap<Target, (State, Control<'a>)>,
}

impl<'a> Outcome<'a> {
    fn add_jumps(&mut self, jumps: BTreeMap<Target, (State, Control<'a>)>) {
        for (target, (state, control)) in jumps {
            let (all, all_control) = self.jumps.entry(target).or_insert_with(|| (state.clone(), control));
            all.merge(&state, false);
            *all_control = finer(*all_control, control);
        }
    }

    /// Those who jumped to `target` join the others.
    fn arrive(mut self, target: Target) -> Self {
        self.next = either(self.next, self.jumps.remove(&target).map(|(state, _)| state));
        self
    }

    /// The control of those who took none of the jumps.
    fn left_behind(&self, control: Control<'a>) -> Control<'a> {
        self.jumps.values().fold(control, |all, (_, jumped)| finer(all, *jumped))
    }
}

pub(super) struct Walk<'f, 'a> {
    pub kernel: &'a Kernel,
    pub facts: &'f Facts<'a>,
    pub thread_idx: [Value; 3],
    faults: Vec<(&'a Statement, Fault<'a>)>,
    heads: BTreeMap<StatementKey, (State, Control<'a>)>,
    pub steps: usize,
}

/// The collectives that are at fault. If `exact`, each thread of a block and each trip of a short loop is
/// followed by itself, which is slower.
pub(super) fn faults<'a>(kernel: &'a Kernel, facts: &Facts<'a>, exact: bool) -> Vec<(&'a Statement, Fault<'a>)> {
    let threads = kernel.threads_per_block();
    let thread_idx = [0, 1, 2].map(|axis| {
        let (inner, extent) = (kernel.block[..axis].iter().product::<u32>(), kernel.block[axis]);
        if exact || extent == 1 {
            Value::exact(Scalar::Usize, (0..threads).map(|thread| (thread / inner % extent).into()).collect())
        } else {
            Value::unknown(Scalar::Usize, Taint::new(Level::lanes(1, threads), Origin::ThreadIdx))
        }
    });
    let steps = if exact { 0 } else { UNROLLED_STEPS };
    let mut walk = Walk { kernel, facts, thread_idx, faults: Vec::new(), heads: BTreeMap::new(), steps };
    let (variables, locals) = (Table::new(kernel.variables.len()), Locals::default());
    walk.block(&kernel.body, State { variables, locals, present: threads, called: [None; 3] }, None);
    walk.faults
}

impl<'a> Walk<'_, 'a> {
    pub fn lanes(&self, width: u32) -> Level {
        Level::lanes(width, self.kernel.threads_per_block())
    }

    fn block(&mut self, block: &'a [Statement], state: State, mut control: Control<'a>) -> Outcome<'a> {
        let mut all = Outcome { next: Some(state), jumps: BTreeMap::new() };
        for statement in block.iter().filter(|statement| self.facts.slice.contains(statement)) {
            let Some(state) = all.next.take() else { break };
            let outcome = self.statement(statement, state, control);
            control = outcome.left_behind(control);
            all.next = outcome.next;
            all.add_jumps(outcome.jumps);
        }
        all
    }

    fn statement(&mut self, statement: &'a Statement, mut state: State, control: Control<'a>) -> Outcome<'a> {
        self.steps += 1;
        if let Some(target) = Target::of(statement) {
            let control = control.map(|parting| Parting { jump: parting.jump.or(Some(statement)), ..parting });
            return Outcome { next: None, jumps: [(target, (state, control))].into() };
        }
        match &statement.kind {
            StatementKind::If { condition, then, otherwise } => {
                return self.branch(statement, condition, [otherwise, then], &state, control);
            }
            StatementKind::Scope { label, body } => {
                return self.block(body, state, control).arrive(Target::After(*label));
            }
            StatementKind::Loop { label, counter, body, .. } => {
                return self.repeat(statement, *label, counter.as_ref(), body, state, control);
            }
            StatementKind::Collective { op, .. } => self.meet(statement, *op, &mut state, control),
            StatementKind::Tensor { op, operands, .. } => {
                self.meet(statement, Collective::SyncThreads, &mut state, control);
                let position = self.taint(operands, &state);
                if op.takes_positions() && position.level > Level::Block {
                    self.record(statement, Fault::Position(position));
                }
            }
            _ => {}
        }
        self.apply(statement, assigned_under(control), &mut state);
        Outcome { next: Some(state), jumps: BTreeMap::new() }
    }

    fn parting(&self, test: &'a Statement, mut taint: Taint) -> Control<'a> {
        taint.level = self.facts.agreed.get(&std::ptr::from_ref(test)).map_or(taint.level, |at| taint.level.min(*at));
        Some(Parting { taint, test, jump: None })
    }

    /// `sides` are the blocks for false and for true.
    fn branch(
        &mut self,
        statement: &'a Statement,
        condition: &Expr,
        sides: [&'a [Statement]; 2],
        state: &State,
        control: Control<'a>,
    ) -> Outcome<'a> {
        let condition = self.evaluate(condition, state);
        let control = finer(control, self.parting(statement, condition.taint()));
        let mut all = Outcome::default();
        for (value, side) in [(1, sides[1]), (0, sides[0])] {
            let present = match condition.numbers() {
                Some([only]) if *only != value => 0,
                None | Some([_]) => state.present,
                Some(each) => each[..state.present as usize]
                    .iter()
                    .rposition(|own| *own == value)
                    .map_or(0, |last| last as u32 + 1),
            };
            if present > 0 {
                let outcome = self.block(side, State { present, ..state.clone() }, control);
                all.next = either(all.next, outcome.next);
                all.add_jumps(outcome.jumps);
            }
        }
        all
    }

    fn repeat(
        &mut self,
        statement: &'a Statement,
        label: Label,
        counter: Option<&Counter>,
        body: &'a [Statement],
        mut head: State,
        mut control: Control<'a>,
    ) -> Outcome<'a> {
        if let Some((earlier, parted)) = self.heads.get(&(statement as _)).filter(|_| self.steps > PRECISE_STEPS) {
            head.merge(earlier, true);
            control = finer(control, *parted);
        }
        let mut all = Outcome::default();
        // The number of this trip, for as long as every thread is known to make it.
        let mut trip = Some(0);
        loop {
            trip = trip.filter(|trip| *trip < UNROLLED_TRIPS && self.steps < UNROLLED_STEPS);
            let mut state = head.clone();
            if let Some(counter) = counter {
                let (value, goes_on) = self.count(statement, counter, trip, &state);
                match goes_on.constant() {
                    Some(0) => break,
                    None if trip.take().is_some() => continue,
                    _ => control = finer(control, self.parting(statement, goes_on.taint())),
                }
                self.assign(counter.variable, &value, assigned_under(control), &mut state);
            }
            let outcome = self.block(body, state, control).arrive(Target::Head(label));
            let (before, leaves) = (level(control), !outcome.jumps.is_empty());
            control = outcome.left_behind(control);
            all.add_jumps(outcome.jumps);
            let Some(back) = outcome.next else { break };
            if trip.is_some() && !leaves {
                (head, trip) = (back, trip.map(|trip| trip + 1));
            } else if !(head.merge(&back, true) | trip.take().is_some()) && level(control) == before {
                break;
            }
        }
        self.heads.insert(statement, (head.clone(), control));
        all.next = counter.map(|_| head);
        all.arrive(Target::After(label))
    }

    /// The counter on this trip, or on any, and whether the trip is made.
    fn count(&self, statement: &Statement, counter: &Counter, trip: Option<usize>, state: &State) -> (Value, Value) {
        let [start, end, step] = [&counter.start, &counter.end, &counter.step].map(|bound| self.evaluate(bound, state));
        let ty = counter.start.ty;
        let trips = Value::compute(Scalar::I128, &[&start, &end, &step], |bounds| {
            let span = bounds[1].value - bounds[0].value + i128::from(counter.inclusive);
            let trips = (span.max(0) + bounds[2].value - 1).checked_div(bounds[2].value)?;
            Some(Constant::new(Scalar::I128, trips))
        });
        let trip = trip
            .map_or(Value::unknown(Scalar::I128, Taint::NONE), |trip| Value::exact(Scalar::I128, vec![trip as i128]));
        let value = start.binary(BinaryOp::Add, &trip.cast(ty).binary(BinaryOp::Mul, &step, ty), ty);
        let goes_on = match trips.numbers() {
            Some(_) => trip.binary(BinaryOp::Lt, &trips, Scalar::Bool),
            None => {
                let test =
                    value.binary(if counter.inclusive { BinaryOp::Le } else { BinaryOp::Lt }, &end, Scalar::Bool);
                let span = end.binary(BinaryOp::Sub, &start, ty).taint().join(step.taint());
                let by_span =
                    span.level < test.taint().level && self.facts.are_near(statement, &counter.start, &counter.end);
                Value::unknown(Scalar::Bool, if by_span { span } else { test.taint() })
            }
        };
        (value, goes_on)
    }

    /// Records the fault, if any, of a collective that is reached under `control`.
    fn meet(&mut self, statement: &'a Statement, op: Collective, state: &mut State, control: Control<'a>) {
        let threads = self.kernel.threads_per_block();
        let once = match op {
            Collective::LastBlock => Some(0),
            Collective::NextTile => Some(1),
            Collective::LookBack { .. } => Some(2),
            _ => None,
        };
        let needed = match super::lanes(op) {
            Some(width) => self.lanes(width),
            _ if (op == Collective::SyncGrid || once.is_some()) && !self.facts.launch.is_single_block() => Level::Grid,
            _ => Level::Block,
        };
        let incomplete = super::lanes(op).filter(|width| state.present > threads - threads % width);
        let repeated = once.and_then(|call| state.called[call].replace(statement.site));
        let parted = control.filter(|_| level(control) > needed).map(|parting| Fault::Parted(parting, needed));
        if let Some(fault) = incomplete.map(Fault::Incomplete).or(parted).or(repeated.map(Fault::Repeated)) {
            self.record(statement, fault);
        }
    }

    fn record(&mut self, statement: &'a Statement, fault: Fault<'a>) {
        if !self.faults.iter().any(|(known, _)| std::ptr::eq(*known, statement)) {
            self.faults.push((statement, fault));
        }
    }
}
