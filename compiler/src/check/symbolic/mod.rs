//! Runs one symbolic thread over a kernel, and records what it may do: its accesses and its checks.
//!
//! Each group of threads that has a barrier has a clock, the number of those barriers passed. Since the
//! whole group passes each together, two accesses within it are ordered exactly if their clocks differ.

mod accesses;
mod bits;
mod collectives;
mod counters;
mod cycles;
mod division;
mod expressions;
mod induction;
mod invariants;
mod launch;
mod loops;
mod outline;
mod path;
mod state;
mod statements;
mod tickets;
mod votes;
mod wrapping;

pub use collectives::Group;
pub use launch::{Assumption, Inputs};
pub use path::{Path, Theory};
pub use tickets::{MOST_TAKEN, Ticket};

use super::arithmetic::{Fact, Formula, Needs, Poly, Symbol};
use crate::ir::{AtomicOp, Check, Kernel, Label, MemoryId, SiteId, Statement};
use outline::Outline;
use state::State;
use std::collections::{BTreeMap, BTreeSet};

/// What the thread may take for granted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Options {
    /// Without this the clocks mean nothing.
    convergent: bool,
    bold: bool,
    /// Unroll loops and follow the cells of local arrays, where that may help.
    thorough: bool,
    /// Also record the reads of buffers that nothing writes.
    every_access: bool,
}

/// All that the thread may do.
pub struct Trace<'k> {
    pub kernel: &'k Kernel,
    pub theory: Theory,
    pub inputs: Inputs,
    /// What is known before the first statement.
    pub start: Path,
    /// The conditions on the launch that [`Needs`] refer to.
    pub assumptions: Vec<Assumption>,
    /// The accesses to memory that is shared between threads and written, in program order.
    pub events: Vec<Event<'k>>,
    pub obligations: Vec<Obligation<'k>>,
    pub branches: Vec<Branch<'k>>,
    /// The distance in bytes from the memory's start of each access of more than one scalar.
    pub wide: Vec<(SiteId, Poly, Needs)>,
    /// The reads of global memory whose results matter, each with its coordinates and offset.
    pub reads: Vec<(Symbol, MemoryId, Vec<Poly>)>,
    /// The numbers that were drawn from a counter.
    pub tickets: BTreeMap<Symbol, Ticket<'k>>,
    /// The atomic loads, by their results.
    pub looks: BTreeMap<Symbol, Event<'k>>,
    /// The numbers that the kernel multiplies by themselves, give or take a constant.
    pub squared: BTreeSet<Poly>,
    /// The loops that are not unrolled, by their iteration numbers.
    pub loops: BTreeMap<Symbol, LoopShape>,
    /// The inputs that merely name a polynomial, such as a counter whose step is not a constant.
    names: BTreeMap<Symbol, Poly>,
    /// The integers that are cast from floats which the kernel seems to have clamped.
    pub clamped: BTreeSet<Symbol>,
    /// Whether being bold would have made a difference.
    pub timid: bool,
    /// Whether a budget ran out, so that the lists are incomplete.
    pub exhausted: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum EventKind {
    Read,
    Write,
    AtomicLoad,
    AtomicStore,
    /// An update that [`Totals`](crate::ir::Totals) takes, by anything but zero.
    AtomicTally,
    AtomicOther,
}

#[derive(Clone)]
pub struct Event<'k> {
    pub statement: &'k Statement,
    pub memory: MemoryId,
    pub kind: EventKind,
    /// In a view.
    pub coordinates: Vec<Poly>,
    /// In bytes.
    pub offset: Poly,
    pub size: u64,
    /// By [`Group::index`].
    pub clocks: Vec<Poly>,
    /// What the address and the clocks rest on.
    pub needs: Needs,
    /// Where the statement is reached, and where the access then takes place.
    pub reached: Path,
    pub guard: Fact,
    /// The iteration numbers of the loops around it, outermost first.
    pub loops: Vec<Symbol>,
    /// What is known about those loops' next iterations.
    pub later: Vec<Fact>,
    /// What it takes for this to be a `fetch_add` of at most [`MOST_TAKEN`], and of nothing negative.
    pub advances: Option<Needs>,
    /// In how many of those loops, from the outermost, this iteration is sure to have passed a block barrier.
    pub opened: usize,
    /// The number of loops around a block barrier that is sure to follow before any jump, if one is.
    pub fenced: Option<usize>,
}

pub struct LoopShape {
    /// The index of the first symbol made after it.
    end: usize,
    /// It has a counter, and no other way out.
    pub plain: bool,
    /// It holds a barrier for the whole block.
    pub in_step: bool,
}

/// One execution of a check.
#[derive(Clone)]
pub struct Obligation<'k> {
    pub site: SiteId,
    pub check: &'k Check,
    /// Enough for it to pass.
    pub goal: Fact,
    /// For a bound that fails unless the goal holds: the index or the range's end, and the length.
    pub bound: Option<(Poly, Poly)>,
    pub path: Path,
}

/// One execution of an `if`, or of a counted loop's head.
pub struct Branch<'k> {
    pub statement: &'k Statement,
    /// Threads that agree on these go the same way.
    pub deciders: Vec<Poly>,
    pub needs: Needs,
    pub path: Path,
    pub loops: Vec<Symbol>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Jump {
    Break(Label),
    Continue(Label),
}

/// The symbolic thread.
struct Thread<'k> {
    trace: Trace<'k>,
    options: Options,
    outline: Outline,
    state: State,
    /// The states that have jumped and not yet landed.
    jumps: Vec<(Jump, State)>,
    /// The iteration numbers of the enclosing loops that are not unrolled.
    loops: Vec<Symbol>,
    /// The block's clock at the start of each of those iterations.
    openings: Vec<Poly>,
    /// The position of the innermost enclosing loop.
    loop_start: u32,
    /// The loops that could not be unrolled.
    rolled: BTreeSet<Label>,
    /// The loops that a branch with a constant condition has just left or stayed in.
    decided: BTreeSet<Label>,
    /// The last value of each counted loop so far.
    limits: Vec<Poly>,
    fits: wrapping::Memo,
    /// For each ballot, the thread's own vote and the number of lanes.
    ballots: BTreeMap<Symbol, (Fact, u32)>,
    /// What follows from each outcome of a vote.
    outcomes: BTreeMap<Formula, Fact>,
    /// The tickets that a block has been given through a shared scalar.
    posted: BTreeSet<Symbol>,
    /// The unknown functions that count a ballot's lowest ones, and that reverse a number's lowest bits.
    votes: u32,
    mirror: u32,
    site: SiteId,
    steps: u64,
    /// The work spent in vain on showing that values do not wrap.
    wasted: u64,
}

/// The most statements to run, and the most steps to spend on arithmetic while doing so.
const MOST_STEPS: u64 = 200_000;
const MOST_WORK: u64 = 400_000;

impl<'k> Trace<'k> {
    /// With `convergent`, every collective is taken to be reached by its whole group. With `bold`, the launcher
    /// may be asked to rule out overflow even in what looks like a hash.
    ///
    /// A kernel that is too much for a thorough run gets a quicker one.
    pub fn new(kernel: &'k Kernel, convergent: bool, bold: bool) -> Self {
        Self::within_budget(kernel, Options { convergent, bold, thorough: true, every_access: false })
    }

    /// For the report, on a kernel that has passed the checks: with an event for each access to a buffer.
    pub fn of_every_access(kernel: &'k Kernel) -> Self {
        Self::within_budget(kernel, Options { convergent: true, bold: false, thorough: true, every_access: true })
    }

    fn within_budget(kernel: &'k Kernel, options: Options) -> Self {
        let trace = Self::run(kernel, options);
        if trace.exhausted { Self::run(kernel, Options { thorough: false, ..options }) } else { trace }
    }

    /// The polynomial that an input merely names, if it is such.
    pub fn named(&self, symbol: Symbol) -> Option<&Poly> {
        self.names.get(&symbol)
    }

    fn run(kernel: &'k Kernel, options: Options) -> Self {
        let outline = Outline::new(kernel, options.thorough, options.every_access);
        let mut theory = Theory::default();
        let inputs = Inputs::new(kernel, &mut theory.symbols);
        let (votes, mirror) = (theory.symbols.new_function(), theory.symbols.new_function());
        let trace = Trace {
            kernel,
            theory,
            inputs,
            start: Path::default(),
            assumptions: Vec::new(),
            events: Vec::new(),
            obligations: Vec::new(),
            branches: Vec::new(),
            wide: Vec::new(),
            reads: Vec::new(),
            tickets: BTreeMap::new(),
            looks: BTreeMap::new(),
            squared: BTreeSet::new(),
            loops: BTreeMap::new(),
            names: BTreeMap::new(),
            clamped: BTreeSet::new(),
            timid: false,
            exhausted: false,
        };
        let mut thread = Thread {
            trace,
            options,
            state: State::new(outline.slots()),
            outline,
            jumps: Vec::new(),
            loops: Vec::new(),
            openings: Vec::new(),
            loop_start: 0,
            rolled: BTreeSet::new(),
            decided: BTreeSet::new(),
            limits: Vec::new(),
            fits: wrapping::Memo::default(),
            ballots: BTreeMap::new(),
            outcomes: BTreeMap::new(),
            posted: BTreeSet::new(),
            votes,
            mirror,
            site: kernel.site.unwrap_or(SiteId::new(0)),
            steps: 0,
            wasted: 0,
        };
        thread.enter();
        thread.block(&kernel.body);
        thread.trace.exhausted |= thread.trace.theory.symbols.exhausted;
        thread.trace
    }

    /// `poly` with each name replaced by what it names, which holds wherever `poly` was computed.
    pub fn spelled_out(&self, poly: &Poly) -> Poly {
        self.names.iter().rev().fold(poly.clone(), |poly, (name, value)| poly.substitute(*name, value))
    }
}

impl Event<'_> {
    /// What holds when the access takes place.
    pub fn path(&self, inputs: &Inputs) -> Path {
        self.reached.checked(&self.guard, inputs)
    }
}

impl EventKind {
    fn of_atomic(op: AtomicOp, is_tally: bool) -> Self {
        match op {
            AtomicOp::Load => Self::AtomicLoad,
            AtomicOp::Store => Self::AtomicStore,
            _ if is_tally => Self::AtomicTally,
            _ => Self::AtomicOther,
        }
    }
}

impl Thread<'_> {
    /// Records something that is true from here on.
    fn learn(&mut self, formula: Formula, needs: Needs) {
        let formula = self.trace.theory.symbols.simplify(&formula);
        let fact = Fact { formula, needs };
        if !self.state.path.steps().take(4).any(|step| step.fact == fact) {
            self.state.path = self.state.path.knowing(fact);
        }
    }
}
