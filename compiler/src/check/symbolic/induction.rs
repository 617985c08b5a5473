//! What a loop carries from one iteration to the next, as a function of the iteration's number.
//!
//! The body is first run with nothing known about these values. What it makes of them shows how they evolve.

use super::loops::{Loop, Pass};
use super::state::{Form, Number, Value};
use super::{Group, Thread};
use crate::check::arithmetic::{Definition, Formula, Interval, Level, Needs, Poly, Symbol};
use crate::ir::Scalar;
use std::collections::BTreeSet;

/// Invariants are looked for among this many values; between two that do not feed each other, among fewer.
const MOST_VALUES: usize = 8;
const MOST_RELATED: usize = 3;

pub(super) struct Carried {
    pub slot: usize,
    ty: Scalar,
    start: Number,
    course: Course,
    needs: Needs,
}

enum Course {
    /// Not yet looked at.
    Open,
    /// `start + k * step`. If `exact`, it never wraps.
    Steady { step: Poly, exact: bool },
    /// A clock that rises by at least `least` each time: by more, by some function that never falls.
    Rising { least: i128, function: u32, operands: Vec<Poly> },
    /// Some function of `operands` and `k`.
    Varying(Varying),
}

struct Varying {
    function: u32,
    operands: Vec<Poly>,
    single_bit: bool,
    /// What stands for this value and for `k` in the invariants.
    placeholder: Symbol,
    iteration: Symbol,
    invariants: Vec<Formula>,
}

/// Puts values for symbols that none of the values mention.
fn instantiate(formula: &Formula, values: &[(Symbol, Poly)]) -> Formula {
    formula.map(&mut |poly| values.iter().fold(poly.clone(), |poly, (symbol, value)| poly.substitute(*symbol, value)))
}

impl Thread<'_> {
    /// The values that the loop changes and that its next iteration may read.
    pub(super) fn carried(&mut self, this: &Loop) -> Vec<Carried> {
        let mut carried = Vec::new();
        for &slot in &this.summary.assigned {
            if let Some(value) =
                self.state.values[slot].clone().filter(|_| self.outline.is_live(slot, u32::MAX, this.summary.start))
            {
                carried.push(Carried {
                    slot,
                    ty: self.outline.slot_type(slot),
                    start: self.as_number(&value),
                    course: Course::Open,
                    needs: 0,
                });
            }
        }
        carried
    }

    /// Sets the carried values for the start of the iteration `k`.
    pub(super) fn enter_iteration(&mut self, this: &Loop, carried: &[Carried], k: &Poly) {
        this.summary.assigned.iter().for_each(|&slot| self.state.values[slot] = None);
        let counted = this.count.as_ref().map_or(0, |count| count.needs);
        let (mut values, mut invariants) = (Vec::new(), Vec::new());
        for carried in carried {
            let (ty, start, needs) = (carried.ty, &carried.start, carried.needs | carried.start.needs | counted);
            let value = match &carried.course {
                Course::Open => self.unknown(ty),
                Course::Steady { step, exact } => {
                    let mut value = &start.poly + &(k * step);
                    if *exact && carried.slot >= Group::COUNT {
                        self.bound_steady(&mut value, &start.poly, step, ty, needs);
                    }
                    if *exact { self.typed(value, ty, needs) } else { self.lazy(value, ty, start.form, needs) }
                }
                Course::Rising { .. } => Value::Number(Number::exact(self.rising(carried, k), needs)),
                Course::Varying(varying) => {
                    let mut range = Interval::from(ty.range());
                    for invariant in &varying.invariants {
                        if let Formula::NonNegative(poly) = invariant
                            && let [(monomial, sign)] = poly.varying()
                            && monomial.as_symbol() == Some(varying.placeholder)
                        {
                            range = range.narrow(
                                if *sign > 0 { (-poly.constant(), range.high) } else { (range.low, poly.constant()) }
                                    .into(),
                            );
                        }
                    }
                    let symbol = self.apply(varying.function, false, &varying.operands, k, range);
                    let info = &mut self.trace.theory.symbols[symbol];
                    (info.single_bit, info.natural) = (varying.single_bit, ty.range().into());
                    values.extend([(varying.placeholder, symbol.into()), (varying.iteration, k.clone())]);
                    invariants.extend(varying.invariants.iter().map(|invariant| (invariant, needs)));
                    self.typed(symbol.into(), ty, needs)
                }
            };
            self.state.set(carried.slot, value);
        }
        invariants.into_iter().for_each(|(invariant, needs)| self.learn(instantiate(invariant, &values), needs));
    }

    /// Says what is known of a value that moves steadily and never wraps.
    fn bound_steady(&mut self, value: &mut Poly, start: &Poly, step: &Poly, ty: Scalar, needs: Needs) {
        let (steps, range) = (self.trace.theory.symbols.range(step), Interval::from(ty.range()));
        if step.as_constant().is_none() {
            let low = if steps.low >= 0 { self.trace.theory.symbols.range(start).low } else { range.low };
            self.name(value, range.narrow((low, range.high).into()), needs);
            self.learn(if steps.low >= 0 { Formula::at_most(start, value) } else { Formula::TRUE }, needs);
        } else if steps.low < 0 {
            self.learn(Formula::at_most(&range.low.into(), value), needs);
        }
    }

    fn apply(&mut self, function: u32, monotone: bool, operands: &[Poly], k: &Poly, range: Interval) -> Symbol {
        let operands = operands.iter().chain([k]).cloned().collect();
        self.trace.theory.symbols.define(Definition::Unknown { function, monotone, operands }, range)
    }

    fn rising(&mut self, carried: &Carried, k: &Poly) -> Poly {
        let Course::Rising { least, function, operands } = &carried.course else { return carried.start.poly.clone() };
        let extra = self.apply(*function, true, operands, k, Interval::NATURAL);
        &carried.start.poly.combine(1, k, *least) + &extra.into()
    }

    /// At the end of an iteration: the name of a value in the iteration `next`, and what it will be.
    pub(super) fn ahead(&mut self, carried: &Carried, next: &Poly) -> Option<(Number, Number)> {
        let end = self.state.values[carried.slot].clone()?;
        let end = self.as_number(&end);
        let (ahead, end) = match &carried.course {
            Course::Rising { .. } => (self.rising(carried, next), end),
            Course::Varying(varying) => (
                self.apply(varying.function, false, &varying.operands, next, Interval::ALL).into(),
                self.wrapped(&end, carried.ty, false),
            ),
            _ => return None,
        };
        Some((Number::exact(ahead, carried.needs | carried.start.needs), end))
    }

    /// Works out each value's course from a pass in which all were open.
    pub(super) fn classify(&mut self, this: &Loop, pass: &Pass, carried: &mut [Carried]) {
        let Some(back) = &pass.back else {
            return carried.iter_mut().for_each(|carried| {
                carried.course = Course::Steady { step: 0.into(), exact: carried.start.form == Form::Exact }
            });
        };
        let mut ends = Vec::new();
        for carried in carried.iter() {
            let head = match pass.head.values[carried.slot].as_deref() {
                Some(Value::Number(number)) => number.poly.as_symbol(),
                Some(Value::Truth(fact)) => fact.formula.symbols().pop(),
                None => None,
            };
            let end = back.values[carried.slot].as_deref().cloned().unwrap_or_else(|| self.unknown(carried.ty));
            ends.push((head.expect("an open value is a symbol"), self.as_number(&end)));
        }
        for at in 0..carried.len() {
            let (head, end) = &ends[at];
            let step = &end.poly - &(*head).into();
            let symbols = &self.trace.theory.symbols;
            let steady = !symbols
                .closure(step.symbols())
                .range(pass.iteration..)
                .any(|symbol| symbols[*symbol].definition == Definition::Input);
            let (course, needs) = if carried[at].slot < Group::COUNT {
                (self.clock_course(Group::at(carried[at].slot), step), end.needs)
            } else if steady && !step.overflowed() && carried[at].ty != Scalar::Bool {
                self.state = back.clone();
                let fits = this.count.is_none().then(|| self.fits(&end.poly, carried[at].ty)).flatten();
                if fits.is_some() {
                    self.make_start_exact(this, &mut carried[at]);
                }
                (Course::Steady { step, exact: fits.is_some() }, end.needs | fits.unwrap_or(0))
            } else {
                let (operands, needs) = self.sources(this, pass, carried, &ends, at);
                let function = self.trace.theory.symbols.new_function();
                let varying = Varying {
                    function,
                    operands,
                    single_bit: false,
                    placeholder: *head,
                    iteration: pass.iteration,
                    invariants: Vec::new(),
                };
                (Course::Varying(varying), needs)
            };
            (carried[at].course, carried[at].needs) = (course, needs);
        }
        self.find_invariants(this, pass, carried, &ends);
    }

    fn make_start_exact(&mut self, this: &Loop, carried: &mut Carried) {
        self.state = this.entry.clone();
        carried.start = self.wrapped(&carried.start, carried.ty, false);
    }

    fn clock_course(&mut self, group: Group, step: Poly) -> Course {
        if step.as_constant().is_some() {
            return Course::Steady { step, exact: true };
        }
        let least = self.trace.theory.symbols.range(&step).low.max(0);
        Course::Rising { least, function: self.trace.theory.symbols.new_function(), operands: self.occasion(group) }
    }

    /// All that a carried value depends on, apart from `k` and what is the same in the whole grid.
    fn sources(
        &mut self,
        this: &Loop,
        pass: &Pass,
        carried: &[Carried],
        ends: &[(Symbol, Number)],
        at: usize,
    ) -> (Vec<Poly>, Needs) {
        let symbols = &mut self.trace.theory.symbols;
        let (mut seen, mut waiting, mut operands, mut needs) = (BTreeSet::new(), vec![ends[at].0], Vec::new(), 0);
        while let Some(symbol) = waiting.pop() {
            if !seen.insert(symbol) || symbol == pass.iteration || symbols[symbol].level <= Level::Grid {
                continue;
            }
            if symbol < pass.iteration {
                operands.push(symbol.into());
            } else if let Some(other) = ends.iter().position(|end| end.0 == symbol) {
                let (start, end) = (&carried[other].start, &ends[other].1);
                waiting.extend(start.poly.symbols().chain(end.poly.symbols()));
                needs |= start.needs | end.needs;
            } else if let Some(count) = this.count.as_ref().filter(|_| pass.counter == Some(symbol)) {
                waiting.extend(count.start.symbols().chain(count.step.symbols()));
            } else if symbols[symbol].definition == Definition::Input {
                return (vec![symbols.input(Level::Thread, Interval::ALL).into()], 0);
            } else {
                waiting.extend(symbols[symbol].definition.operands());
            }
        }
        (operands, needs)
    }

    /// Guesses invariants for the values that bear on addresses, and keeps those that together are inductive.
    fn find_invariants(&mut self, this: &Loop, pass: &Pass, carried: &mut [Carried], ends: &[(Symbol, Number)]) {
        let Some(back) = &pass.back else { return };
        // Among the values that only decide branches, those that take turns at being constants choose between buffers.
        let wanted = |at: usize| {
            let (carried, (head, end)) = (&carried[at], &ends[at]);
            let takes_turns = carried.start.poly.as_constant().is_some() && end.poly.split(*head).0 != 1.into();
            matches!(carried.course, Course::Varying(_))
                && carried.ty != Scalar::Bool
                && (self.outline.indexes(carried.slot) || takes_turns)
        };
        let chosen: Vec<usize> = (0..carried.len()).filter(|&at| wanted(at)).take(MOST_VALUES).collect();
        let (mut first, mut next, mut needs) = (Vec::new(), Vec::new(), 0);
        for &at in &chosen {
            self.make_start_exact(this, &mut carried[at]);
            self.state = back.clone();
            let end = self.wrapped(&ends[at].1, carried[at].ty, false);
            needs |= end.needs | carried[at].start.needs;
            first.push((ends[at].0, carried[at].start.poly.clone()));
            next.push((ends[at].0, end.poly));
        }
        // A value that may be set to the counter stays within the counter's range or at its start.
        let last = this.count.as_ref().map(|count| count.end.plus(-1));
        let widened: Vec<_> =
            first.iter().map(|(_, start)| Some(self.trace.theory.symbols.maximum(start, last.as_ref()?))).collect();
        let mut guesses = self.guesses(pass, &first, &next, &widened);
        first.push((pass.iteration, 0.into()));
        guesses.retain(|guess| {
            self.trace.theory.prove(&this.entry.path, &instantiate(guess, &first)).map(|more| needs |= more).is_some()
        });
        // The values are all replaced at once, by way of their twins.
        let mut following: Vec<_> = next.iter().map(|(head, _)| (*head, head.twin().into())).collect();
        following.push((pass.iteration, Poly::from(pass.iteration).plus(1)));
        following.extend(next.iter().map(|(head, end)| (head.twin(), end.clone())));
        loop {
            let (count, path) = (guesses.len(), back.path.knowing(Formula::all(guesses.iter().cloned()).into()));
            let mut more = 0;
            guesses.retain(|guess| {
                self.trace.theory.prove(&path, &instantiate(guess, &following)).map(|own| more |= own).is_some()
            });
            if guesses.len() == count {
                needs |= more;
                break;
            }
        }
        for (position, &at) in chosen.iter().enumerate() {
            let (head, ty) = (ends[at].0, carried[at].ty);
            let end = if ty.is_unsigned() { &ends[at].1.poly } else { &next[position].1 };
            let single_bit =
                self.trace.theory.symbols.is_single_bit(&carried[at].start.poly) && self.keeps_single_bit(end, head);
            if let Course::Varying(varying) = &mut carried[at].course {
                varying.invariants = guesses.extract_if(.., |guess| guess.symbols().contains(&head)).collect();
                varying.invariants.extend(single_bit.then(|| Formula::non_negative(head.into())));
                (varying.single_bit, carried[at].needs) = (single_bit, carried[at].needs | needs);
            }
        }
    }

    /// `first` and `next` give each value at the start and after one more iteration.
    fn guesses(
        &self,
        pass: &Pass,
        first: &[(Symbol, Poly)],
        next: &[(Symbol, Poly)],
        widened: &[Option<Poly>],
    ) -> Vec<Formula> {
        let symbols = &self.trace.theory.symbols;
        let mut guesses = Vec::new();
        for (at, ((head, start), (_, end))) in first.iter().zip(next).enumerate() {
            let own = Poly::from(*head);
            let mut ceilings = vec![start.clone(), 1.into(), start + &pass.iteration.into()];
            ceilings.extend(Some(symbols.range(end).high).filter(|high| *high < 1 << 16).map(Poly::from));
            ceilings.extend(pass.limits.iter().cloned().chain(widened[at].clone()));
            for symbol in symbols.closure(end.symbols()) {
                match &symbols[symbol].definition {
                    Definition::Remainder(_, divisor) if symbols.range(divisor).low < 1 << 32 => {
                        ceilings.push(divisor.plus(-1))
                    }
                    Definition::Choice(test, ..) => drop(test.has(&mut |poly| {
                        guesses.extend([poly.clone(), -poly].map(Formula::non_negative));
                        false
                    })),
                    _ => {}
                }
            }
            guesses.extend(ceilings.iter().map(|ceiling| Formula::at_most(&own, ceiling)));
            guesses.extend([start, &0.into(), &1.into()].map(|floor| Formula::at_most(floor, &own)));
            let coupled = |other: usize| {
                let reads = |a: usize, b: usize| symbols.closure(next[a].1.symbols()).contains(&next[b].0);
                first.len() <= MOST_RELATED || reads(at, other) || reads(other, at)
            };
            for (other, other_start) in (0..at).filter(|other| coupled(*other)).map(|other| &first[other]) {
                let other = Poly::from(*other);
                guesses.extend([Formula::at_most(&own, &other), Formula::at_most(&other, &own)]);
                guesses.push(Formula::equal(&(&own + &other), &(start + other_start)));
                if symbols.is_single_bit(start) && symbols.is_single_bit(other_start) {
                    guesses.push(Formula::at_most(&(&own * &other), &(start * other_start)));
                }
            }
        }
        let is_head = |symbol: &Symbol| first.iter().any(|entry| entry.0 == *symbol);
        guesses.retain(|guess| {
            let mentioned = guess.symbols();
            let stated =
                symbols.closure(mentioned.iter().copied()).iter().all(|symbol| match symbols[*symbol].definition {
                    Definition::Input => *symbol <= pass.iteration || is_head(symbol),
                    _ => symbols
                        .closure([*symbol])
                        .range(pass.iteration..)
                        .all(|used| symbols[*used].definition != Definition::Input),
                });
            stated && mentioned.iter().any(is_head) && !matches!(symbols.simplify(guess), Formula::Constant(_))
        });
        guesses.sort();
        guesses.dedup();
        guesses
    }

    /// Whether `poly` is a power of two or 0, given that `head` is.
    fn keeps_single_bit(&self, poly: &Poly, head: Symbol) -> bool {
        let symbols = &self.trace.theory.symbols;
        let factor_keeps = |symbol: Symbol| match &symbols[symbol].definition {
            _ if symbol == head || symbols[symbol].single_bit => true,
            Definition::Quotient(a, b) | Definition::Minimum(a, b) | Definition::Choice(_, a, b) => {
                symbol > head && self.keeps_single_bit(a, head) && self.keeps_single_bit(b, head)
            }
            _ => false,
        };
        match poly.terms() {
            [] => true,
            [(monomial, coefficient)] => {
                symbols.is_single_bit(&(*coefficient).into())
                    && !poly.overflowed()
                    && monomial.factors().all(factor_keeps)
            }
            _ => false,
        }
    }
}
