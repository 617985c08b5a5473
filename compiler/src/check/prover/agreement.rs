//! Whether two threads can really go different ways at a branch, for when uniformity cannot tell.
//!
//! The answers rest on arithmetic alone: not on barriers, and not on two loads of written memory being equal.

use super::pairs::assume_twice;
use crate::check::arithmetic::{Answer, Effort, Formula, Level, Needs, Poly, Solver};
use crate::check::symbolic::{Group, Trace};
use crate::ir::{Kernel, Requirement, Statement};

const STEPS: u64 = 10_000;
const MOST_WORK: u64 = 600_000;

pub struct Agreement<'k> {
    kernel: &'k Kernel,
    /// Made at the first question.
    trace: Option<Trace<'k>>,
    needs: Needs,
}

impl<'k> Agreement<'k> {
    pub fn new(kernel: &'k Kernel) -> Self {
        Agreement { kernel, trace: None, needs: 0 }
    }

    /// Whether the threads of a group that reach this `if` together take one side of it, or make the
    /// same number of trips round this counted loop.
    pub fn holds(&mut self, statement: &Statement, group: Group) -> bool {
        let trace = self.trace.get_or_insert_with(|| Trace::new(self.kernel, false, false));
        let key = trace.group_key(group);
        let shared = if group == Group::Grid { Level::Grid } else { Level::Block };
        let (mut needs, mut work) = (0, trace.theory.work);
        let symbols = &trace.theory.symbols;
        let same = |poly: &Poly| Formula::equal(poly, &symbols.twin(poly, shared));
        let agreed = trace.branches.iter().filter(|branch| std::ptr::eq(branch.statement, statement)).all(|branch| {
            let together = key
                .iter()
                .cloned()
                .chain(branch.loops.iter().map(|&iteration| iteration.into()))
                .map(|poly| same(&poly));
            let goal = Formula::all(together.chain([Formula::all(branch.deciders.iter().map(same)).negated()]));
            let mut solver = Solver::new(symbols, shared);
            assume_twice(&trace.theory, &mut solver, &goal, [&branch.path, &branch.path], shared);
            match solver.solve(Effort::Full, STEPS.min(MOST_WORK.saturating_sub(work)), &mut work) {
                Answer::Impossible(more) => needs |= more | branch.needs,
                Answer::Open(_) => return false,
            }
            true
        });
        trace.theory.work = work;
        self.needs |= if agreed { needs } else { 0 };
        agreed && !trace.exhausted
    }

    /// The conditions on the launch that the answers rest on.
    pub fn requirements(&self) -> Vec<Requirement> {
        self.trace.as_ref().map_or_else(Vec::new, |trace| super::requirements(trace, self.needs))
    }
}
