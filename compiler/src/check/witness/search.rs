//! Looks for small launches that show a fault. The solver proposes and the interpreter decides.

use super::replay::{Filling, Trial, Witness};
use crate::check::arithmetic::{Answer, Effort, Formula, Level, Poly, Symbol};
use crate::check::prover::Pair;
use crate::check::symbolic::{Event, EventKind, Obligation, Trace};
use crate::interpreter::Fault;
use crate::ir::ArgumentKind;
use std::collections::BTreeSet;

/// The interpreter's steps for a kernel that is rejected anyway, and for one that may well be right.
const STEPS_TO_EXPLAIN: u64 = 3_000_000;
const STEPS_TO_DOUBT: u64 = 1_200_000;
const SOLVER_STEPS: u64 = 25_000;
const FILLINGS: [Filling; 5] =
    [Filling::Below(8), Filling::Below(1 << 16), Filling::Below(1), Filling::Ones, Filling::Indices];

/// What a launch should look like, best first: the least and the greatest scalar, and the most trips of a loop.
type Taste = (i128, i128, i128);
const TASTES: [Taste; 4] = [(2, 70, 2), (1, 5000, 4), (0, 1 << 20, 40), (i128::MIN / 8, i128::MAX / 8, 1000)];

/// Blocks along x, the least values of the arguments in turn, and what the buffers hold.
type Sample = (i128, [i128; 4], Filling);
const SAMPLES: [Sample; 6] = [
    (2, [37, 21, 50, 19], Filling::Below(8)),
    (2, [5, 7, 3, 9], Filling::Below(1)),
    (3, [8, 6, 2, 4], Filling::Below(8)),
    (3, [6, 12, 4, 1], Filling::Below(1 << 16)),
    (3, [300, 2, 40, 3], Filling::Indices),
    (9, [2, 600, 1, 2], Filling::Below(8)),
];

pub struct Search<'t, 'k> {
    trace: &'t mut Trace<'k>,
    /// The launch values that decide a branch.
    steering: BTreeSet<Symbol>,
    budget: u64,
}

impl<'t, 'k> Search<'t, 'k> {
    pub fn new(trace: &'t mut Trace<'k>) -> Self {
        Search { trace, steering: BTreeSet::new(), budget: 0 }
    }

    fn begin(&mut self, budget: u64) {
        self.budget = budget;
        if self.steering.is_empty() {
            let trace = &self.trace;
            let paths = trace
                .events
                .iter()
                .map(|event| &event.reached)
                .chain(trace.obligations.iter().map(|obligation| &obligation.path));
            let decided: BTreeSet<Symbol> =
                paths.take(2000).flat_map(|path| path.steps()).flat_map(|step| step.decision.symbols()).collect();
            let mut steering = trace.theory.symbols.closure(decided);
            steering.extend(trace.inputs.grid);
            self.steering = steering;
        }
    }

    /// The integer arguments whose values matter.
    fn scalars(&self) -> Vec<Symbol> {
        let inputs = &self.trace.inputs;
        let arguments = self
            .trace
            .kernel
            .arguments
            .iter()
            .filter(|(_, argument)| argument.ty.is_integer() && argument.kind != ArgumentKind::Address);
        let symbols = arguments.map(|(id, _)| inputs.arguments[id.index()]);
        symbols.filter(|symbol| !inputs.is_length(*symbol) || self.steering.contains(symbol)).collect()
    }

    /// That the launch meets its contracts and is to this taste. `loops` are those around the accesses.
    fn wish(&self, (least, most, trips): Taste, loops: &[Symbol]) -> Formula {
        let symbols = &self.trace.theory.symbols;
        let between = |symbol: Symbol, least: i128, most: i128| {
            let range = symbols[symbol].range;
            let (least, most) = (
                if range.size() > 4 { range.clamp(least) } else { range.low },
                range.clamp(most.max(range.low.saturating_mul(4))),
            );
            Formula::all([
                Formula::at_most(&least.into(), &symbol.into()),
                Formula::at_most(&symbol.into(), &most.into()),
            ])
        };
        let room =
            |symbol| if self.trace.inputs.is_length(symbol) { most.saturating_mul(8).min(1 << 48) } else { most };
        let scalars = self.scalars().into_iter().map(|symbol| between(symbol, least, room(symbol)));
        let contracts = self.trace.start.steps().map(|step| step.fact.formula.clone());
        let wishes =
            Formula::all(scalars.chain(loops.iter().map(|&iteration| between(iteration, 0, trips))).chain(contracts));
        // Bounds that wrap round a whole type would only slow the solver.
        Formula::all(wishes.conjuncts().iter().filter(|wish| symbols.simplify(wish) != Formula::TRUE).cloned())
    }

    /// Runs the launch that `answer` suggests, with buffers filled in these ways.
    fn attempt(
        &mut self,
        answer: Answer,
        fillings: &[Filling],
        wanted: &dyn Fn(&Fault) -> bool,
    ) -> Option<Witness<'k>> {
        let Answer::Open(Some(mut model)) = answer else { return None };
        let mut trial = Trial::new(self.trace, &mut model, &self.steering)?;
        fillings.iter().find_map(|&filling| {
            trial.filling = filling;
            (self.budget > 10_000)
                .then(|| trial.run(self.trace.kernel, wanted, self.budget * 2 / 3, &mut self.budget))?
        })
    }

    /// Tries each of `count` questions with each taste, first with one filling and then with the others.
    fn explore(
        &mut self,
        count: usize,
        wanted: &dyn Fn(&Fault) -> bool,
        ask: &dyn Fn(&mut Self, usize, Taste) -> Answer,
    ) -> Option<Witness<'k>> {
        let (mut answers, end) = (Vec::new(), self.trace.theory.work + 6 * SOLVER_STEPS);
        for (taste, at) in TASTES.into_iter().flat_map(|taste| (0..count).map(move |at| (taste, at))) {
            if self.budget <= 10_000 || self.trace.theory.work > end {
                break;
            }
            let answer = ask(self, at, taste);
            answers.push(answer.clone());
            if let Some(witness) = self.attempt(answer, &FILLINGS[..1], wanted) {
                return Some(witness);
            }
        }
        answers.into_iter().find_map(|answer| self.attempt(answer, &FILLINGS[1..], wanted))
    }

    /// A race, or else unordered atomics.
    pub fn clash(&mut self, pairs: &[Pair<'k>], atomics: bool) -> Option<Witness<'k>> {
        pairs.first()?;
        self.begin(if atomics { STEPS_TO_DOUBT } else { STEPS_TO_EXPLAIN });
        let wanted = |fault: &Fault| match fault {
            Fault::Race { first, second, .. } => {
                !atomics
                    && [first, second]
                        .iter()
                        .all(|act| act.statement.kind.access().is_some_and(|access| !access.unchecked))
            }
            other => atomics && matches!(other, Fault::UnorderedAtomics { .. }),
        };
        let guided = self.explore(pairs.len(), &wanted, &|search, at, taste| {
            let pair = &pairs[at];
            let loops: Vec<_> = pair
                .first
                .loops
                .iter()
                .copied()
                .chain(pair.second.loops.iter().map(|iteration| iteration.twin()))
                .collect();
            let wish = search.wish(taste, &loops);
            pair.solve(search.trace, &wish, SOLVER_STEPS)
        });
        guided.or_else(|| {
            self.budget = self.budget.max(STEPS_TO_DOUBT / if atomics { 2 } else { 1 });
            self.sample(if atomics { &SAMPLES[..2] } else { &SAMPLES }, &wanted)
        })
    }

    pub fn out_of_bounds(&mut self, suspects: &[(Obligation<'k>, Formula)]) -> Option<Witness<'k>> {
        suspects.first()?;
        self.begin(STEPS_TO_DOUBT);
        let wanted = |fault: &Fault| matches!(fault, Fault::FailedCheck { passed, .. } if suspects.iter().any(|suspect| suspect.0.check.passed == *passed));
        self.explore(suspects.len().min(6), &wanted, &|search, at, taste| {
            let (obligation, goal) = &suspects[at];
            let question = Formula::all([goal.negated(), search.wish(taste, &[])]);
            search.trace.theory.solve(&obligation.path, &question, Effort::Full, SOLVER_STEPS)
        })
    }

    pub fn unwritten(&mut self, reads: &[Event<'k>]) -> Option<Witness<'k>> {
        reads.first()?;
        self.begin(STEPS_TO_DOUBT);
        let wanted = |fault: &Fault| matches!(fault, Fault::Unwritten { .. });
        self.sample(&SAMPLES[..2], &wanted).or_else(|| reads.iter().find_map(|read| self.skip_a_write(read, &wanted)))
    }

    /// Tries launches on which the read takes place while some thread of its block skips an earlier write.
    fn skip_a_write(&mut self, read: &Event<'k>, wanted: &dyn Fn(&Fault) -> bool) -> Option<Witness<'k>> {
        let writes = self.trace.events.iter().filter(|event| {
            event.memory == read.memory && matches!(event.kind, EventKind::Write | EventKind::AtomicStore)
        });
        let symbols = &self.trace.theory.symbols;
        let decisions = writes.flat_map(|write| {
            write.reached.decisions(&write.reached.common(&read.reached)).formula.conjuncts().to_vec()
        });
        let on_launch = |decision: &Formula| {
            symbols.closure(decision.symbols()).iter().any(|symbol| symbols[*symbol].level < Level::Thread)
        };
        let skipped: BTreeSet<Formula> = decisions
            .filter(on_launch)
            .map(|decision| decision.negated().map(&mut |poly| symbols.twin(poly, Level::Block)))
            .collect();
        skipped.into_iter().take(3).chain([Formula::TRUE]).find_map(|skipped| {
            let answer = TASTES[..if self.budget > 0 { 3 } else { 0 }].iter().find_map(|&taste| {
                let question = Formula::all([skipped.clone(), self.wish(taste, &read.loops)]);
                let answer =
                    self.trace.theory.solve(&read.path(&self.trace.inputs), &question, Effort::Full, SOLVER_STEPS);
                matches!(answer, Answer::Open(_)).then_some(answer)
            });
            self.attempt(answer?, &FILLINGS[..1], wanted)
        })
    }

    /// Tries a few launches of ragged sizes, as far as the contracts allow.
    fn sample(&mut self, samples: &[Sample], wanted: &dyn Fn(&Fault) -> bool) -> Option<Witness<'k>> {
        let mut tried = Vec::new();
        for &(blocks, sizes, filling) in samples {
            let mut wishes: Vec<Formula> = self.trace.start.steps().map(|step| step.fact.formula.clone()).collect();
            let scalars = self.scalars().into_iter().zip(sizes.into_iter().cycle());
            let mut best = None;
            for (symbol, size) in self.trace.inputs.grid.into_iter().zip([blocks, 2, 2]).chain(scalars) {
                let (own, size) = (Poly::from(symbol), Poly::from(self.trace.theory.symbols[symbol].range.clamp(size)));
                for wish in [1, 2, 8].map(|part| Formula::at_most(&size.floor_div(part), &own)) {
                    let question = Formula::all(wishes.iter().cloned().chain([wish.clone()]));
                    if let Answer::Open(model) =
                        self.trace.theory.solve(&Default::default(), &question, Effort::Full, SOLVER_STEPS / 8)
                    {
                        best = model;
                        wishes.push(wish);
                        break;
                    }
                }
            }
            let Some(mut trial) = best.and_then(|mut model| Trial::new(self.trace, &mut model, &self.steering)) else {
                continue;
            };
            if trial.blocks.len() == 1 {
                trial.blocks = trial.launch.blocks().take(if blocks > 2 { 64 } else { 2 }).collect();
            }
            if !tried.contains(&trial) || !self.trace.reads.is_empty() {
                tried.push(trial.clone());
                trial.filling = filling;
                if let Some(witness) = trial.run(self.trace.kernel, wanted, self.budget / 2, &mut self.budget) {
                    return Some(witness);
                }
            }
        }
        None
    }
}
