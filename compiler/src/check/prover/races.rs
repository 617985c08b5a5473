//! Decides each pair of accesses of which one writes, cheapest test first.

use super::enumerate::Footprints;
use super::pairs::{Pair, Reach};
use super::{quiet, tickets};
use crate::check::arithmetic::{Answer, Definition, Formula, Interval, Needs};
use crate::check::symbolic::{Event, EventKind, Group, Trace};
use crate::ir::{MemoryId, Space};
use std::collections::{BTreeMap, BTreeSet};

/// The steps that all of a kernel's pairs may take, and that one may.
pub const MOST_WORK: u64 = 1_200_000;
const PAIR_WORK: u64 = 100_000;
const SHORT_WORK: u64 = 8_000;
/// The search ends once this many pairs are open.
const MOST_OPEN: usize = 3;

pub struct Races<'k> {
    /// The pairs that are not proved apart.
    pub open: Vec<Pair<'k>>,
    /// What the proofs for the others rest on.
    pub needs: Needs,
    /// The memories in which stores are apart by their tickets.
    pub ticketed: BTreeSet<MemoryId>,
}

pub fn decide<'k>(trace: &mut Trace<'k>, most_work: u64) -> Races<'k> {
    use EventKind::*;
    let conflict = |a, b| {
        matches!(
            (a, b),
            (Write, _)
                | (_, Write)
                | (Read, AtomicStore | AtomicTally | AtomicOther)
                | (AtomicStore | AtomicTally | AtomicOther, Read)
        )
    };
    let (races, exhausted) = search(trace, most_work, &conflict);
    trace.exhausted |= exhausted;
    races
}

/// The pairs of an update of a total and an atomic load or store that are not proved to be ordered.
pub fn unordered_atomics<'k>(trace: &mut Trace<'k>) -> Vec<Pair<'k>> {
    use EventKind::*;
    search(trace, MOST_WORK / 8, &|a, b| {
        matches!((a, b), (AtomicTally, AtomicLoad | AtomicStore) | (AtomicLoad | AtomicStore, AtomicTally))
    })
    .0
    .open
}

/// Also says whether it ran out of steps with no pair open.
fn search<'k>(
    trace: &mut Trace<'k>,
    most_work: u64,
    conflict: &dyn Fn(EventKind, EventKind) -> bool,
) -> (Races<'k>, bool) {
    let mut races = Races { open: Vec::new(), needs: 0, ticketed: BTreeSet::new() };
    let end = trace.theory.work + most_work;
    for (memory, events) in by_memory(trace, conflict) {
        let shared = matches!(trace.kernel.memories[memory].space, Space::Shared);
        let glances: Vec<Glance> = events.iter().map(|event| Glance::new(trace, event)).collect();
        let mut footprints = Footprints::default();
        for j in 0..events.len() {
            trace.theory.work += j as u64 / 4;
            for i in (0..=j).rev().filter(|&i| conflict(events[i].kind, events[j].kind)) {
                let (first, second) = (&events[i], &events[j]);
                races.needs |= first.needs | second.needs;
                for &reach in glances[i].reaches(&glances[j], shared) {
                    if races.open.len() == MOST_OPEN || trace.theory.work > end {
                        let exhausted = races.open.is_empty();
                        return (races, exhausted);
                    }
                    trace.theory.work += 15;
                    let Some(mut pair) = Pair::new(trace, first, second, reach) else { continue };
                    let scrambled = glances[i].scrambled || glances[j].scrambled;
                    if reach == Reach::SameBlock && scrambled && footprints.are_apart(trace, (i, first), (j, second)) {
                        continue;
                    }
                    let limit = PAIR_WORK.min(most_work / 8);
                    if let Some(needs) =
                        rule_out(trace, &mut pair, limit).or_else(|| quiet::keep_apart(trace, &pair, limit))
                    {
                        races.needs |= needs;
                    } else if let Some(needs) = tickets::keep_apart(trace, &pair, limit) {
                        races.needs |= needs;
                        races.ticketed.insert(memory);
                    } else {
                        races.open.push(pair);
                    }
                }
            }
        }
    }
    (races, false)
}

/// What it takes for the pair never to clash. Most need only a short search.
fn rule_out(trace: &mut Trace, pair: &mut Pair, limit: u64) -> Option<Needs> {
    if let Answer::Impossible(needs) = pair.solve(trace, &Formula::TRUE, limit.min(SHORT_WORK)) {
        return Some(needs);
    }
    pair.split_into_digits(trace);
    let symbols = &trace.theory.symbols;
    let in_address = symbols.closure(pair.first.offset.symbols());
    let root = trace.squared.iter().find(|root| root.symbols().all(|symbol| in_address.contains(&symbol)));
    let squares = root.and_then(|root| symbols.cases_of_squares(root, &symbols.twin(root, pair.reach.shared())));
    squares.map_or(vec![Formula::TRUE], Vec::from).iter().try_fold(0, |needs, case| {
        match pair.solve(trace, case, limit) {
            Answer::Impossible(more) => Some(needs | more),
            Answer::Open(_) => None,
        }
    })
}

/// The accesses to each memory that can be in a conflict, with those that ask the same question merged.
fn by_memory<'k>(
    trace: &Trace<'k>,
    conflict: &dyn Fn(EventKind, EventKind) -> bool,
) -> BTreeMap<MemoryId, Vec<Event<'k>>> {
    let mut kinds: Vec<_> = trace.events.iter().map(|event| (event.memory, event.kind)).collect();
    kinds.sort_unstable();
    kinds.dedup();
    let mut memories: BTreeMap<MemoryId, Vec<Event>> = BTreeMap::new();
    let mut places = BTreeMap::new();
    for event in
        trace.events.iter().filter(|event| event.statement.kind.access().is_some_and(|access| !access.unchecked))
    {
        if !kinds.iter().any(|&(memory, kind)| memory == event.memory && conflict(kind, event.kind)) {
            continue;
        }
        let events = memories.entry(event.memory).or_default();
        // Tickets keep only stores apart, so there a store cannot stand for a load.
        let as_write = event.kind == EventKind::Read && tickets::in_address(trace, event).is_empty();
        let class = if as_write { EventKind::Write } else { event.kind };
        let alike: &mut Vec<usize> = places
            .entry((event.memory, class, &event.offset, &event.coordinates, event.size, &event.clocks))
            .or_default();
        if !alike.iter().rev().take(4).any(|&at| absorb(&mut events[at], event)) {
            alike.push(events.len());
            events.push(event.clone());
        }
    }
    memories
}

/// Makes `known` stand for `event` too, which touches the same cells at the same time, if little is lost by that.
fn absorb<'k>(known: &mut Event<'k>, event: &Event<'k>) -> bool {
    let common = known.reached.common(&event.reached);
    let only_minor = |event: &Event| event.reached.since(&common).all(|step| step.minor);
    let covers = only_minor(known) && (event.kind <= known.kind || only_minor(event));
    if !covers || known.guard != event.guard || !event.loops.starts_with(&known.loops) || known.later != event.later {
        return false;
    }
    if event.kind > known.kind {
        (known.kind, known.statement) = (event.kind, event.statement);
    }
    (known.reached, known.needs) = (common, known.needs | event.needs);
    (known.opened, known.fenced) = (known.opened.min(event.opened), known.fenced.min(event.fenced));
    true
}

/// What can be seen of an access without looking at the other.
struct Glance {
    bytes: Interval,
    /// The values of the block's clock.
    phase: Interval,
    /// A barrier within the block, or `last_block`, may come before it.
    timed: bool,
    /// Its address is more than a polynomial.
    scrambled: bool,
}

impl Glance {
    fn new(trace: &Trace, event: &Event) -> Self {
        let symbols = &trace.theory.symbols;
        let derived = event.offset.symbols().filter(|symbol| symbols[*symbol].definition != Definition::Input);
        let mut timed = event.clocks.iter().enumerate().filter(|(index, _)| *index != Group::Grid.index());
        Glance {
            bytes: symbols.range(&event.offset).plus((0, i128::from(event.size) - 1).into()),
            phase: symbols.range(&event.clocks[Group::Block.index()]),
            timed: timed.any(|(_, clock)| !clock.terms().is_empty()),
            scrambled: symbols.closure(derived).iter().any(|symbol| trace.inputs.thread.contains(symbol)),
        }
    }

    /// Where two threads must be looked for.
    fn reaches(&self, other: &Glance, shared: bool) -> &'static [Reach] {
        let apart = |a: Interval, b: Interval| a.high < b.low || b.high < a.low;
        match (shared, apart(self.phase, other.phase)) {
            _ if apart(self.bytes, other.bytes) => &[],
            (true, true) => &[],
            (true, false) => &[Reach::SameBlock],
            (false, true) => &[Reach::OtherBlock],
            _ if self.timed || other.timed || self.scrambled || other.scrambled => {
                &[Reach::SameBlock, Reach::OtherBlock]
            }
            _ => &[Reach::Anywhere],
        }
    }
}
