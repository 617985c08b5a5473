//! Runs a forward analysis over structured control flow, to a fixed point.

use crate::ir::{Counter, Expr, Label, Statement, StatementKind};
use std::collections::BTreeMap;

/// Identifies a statement for as long as its kernel is borrowed. Sites can repeat.
pub(crate) type StatementKey = *const Statement;

/// Where a jump goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Target {
    After(Label),
    Head(Label),
    Exit,
}

impl Target {
    pub fn of(statement: &Statement) -> Option<Target> {
        match statement.kind {
            StatementKind::Break(label) => Some(Target::After(label)),
            StatementKind::Continue(label) => Some(Target::Head(label)),
            StatementKind::Return => Some(Target::Exit),
            _ => None,
        }
    }
}

/// Past this many statements, an inner loop starts from its last fixed point, so that nests stay cheap.
const PRECISE_STEPS: usize = 20_000;

pub(super) trait Analysis<'a> {
    type State: Clone;

    /// Makes `state` cover `other`, and says whether it changed. `looping` is true at a loop's head.
    fn merge(&self, state: &mut Self::State, other: &Self::State, looping: bool) -> bool;

    /// Applies a statement's own effect. It is called for every statement reached, last at the fixed point.
    fn step(&mut self, statement: &'a Statement, state: &mut Self::State);

    /// Narrows `state` to where `condition` has this value. False if it cannot.
    fn assume(&self, condition: &Expr, value: bool, state: &mut Self::State) -> bool;

    /// Starts a trip of a counted loop. False if there is none.
    fn count(&mut self, _counter: &Counter, _state: &mut Self::State) -> bool {
        true
    }
}

pub(super) fn run<'a, A: Analysis<'a>>(analysis: &mut A, body: &'a [Statement], start: A::State) {
    Flow { analysis, jumps: BTreeMap::new(), heads: BTreeMap::new(), steps: 0 }.block(body, start);
}

struct Flow<'r, A, S> {
    analysis: &'r mut A,
    jumps: BTreeMap<Target, S>,
    heads: BTreeMap<Label, S>,
    steps: usize,
}

impl<'a, S: Clone, A: Analysis<'a, State = S>> Flow<'_, A, S> {
    fn either(&self, first: Option<S>, second: Option<S>) -> Option<S> {
        let Some(mut first) = first else { return second };
        if let Some(second) = second {
            self.analysis.merge(&mut first, &second, false);
        }
        Some(first)
    }

    fn arrive(&mut self, target: Target, state: Option<S>) -> Option<S> {
        let jumped = self.jumps.remove(&target);
        self.either(state, jumped)
    }

    fn block(&mut self, block: &'a [Statement], state: S) -> Option<S> {
        block.iter().try_fold(state, |state, statement| self.statement(statement, state))
    }

    fn statement(&mut self, statement: &'a Statement, mut state: S) -> Option<S> {
        self.steps += 1;
        self.analysis.step(statement, &mut state);
        if let Some(target) = Target::of(statement) {
            let all = self.arrive(target, Some(state))?;
            self.jumps.insert(target, all);
            return None;
        }
        match &statement.kind {
            StatementKind::If { condition, then, otherwise } => {
                let [then, otherwise] =
                    [(true, then, state.clone()), (false, otherwise, state)].map(|(value, block, mut state)| {
                        self.analysis.assume(condition, value, &mut state).then(|| self.block(block, state))?
                    });
                self.either(then, otherwise)
            }
            StatementKind::Scope { label, body } => {
                let end = self.block(body, state);
                self.arrive(Target::After(*label), end)
            }
            StatementKind::Loop { label, counter, body, .. } => self.repeat(*label, counter.as_ref(), body, state),
            _ => Some(state),
        }
    }

    fn repeat(&mut self, label: Label, counter: Option<&Counter>, body: &'a [Statement], mut head: S) -> Option<S> {
        if let Some(earlier) = self.heads.get(&label).filter(|_| self.steps > PRECISE_STEPS) {
            self.analysis.merge(&mut head, earlier, true);
        }
        loop {
            let mut state = head.clone();
            if counter.is_some_and(|counter| !self.analysis.count(counter, &mut state)) {
                break;
            }
            let end = self.block(body, state);
            match self.arrive(Target::Head(label), end) {
                Some(back) if self.analysis.merge(&mut head, &back, true) => {}
                _ => break,
            }
        }
        self.heads.insert(label, head.clone());
        self.arrive(Target::After(label), counter.map(|_| head))
    }
}
