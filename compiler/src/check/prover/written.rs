//! Finds the shared memories of which every cell is written before it is read.
//!
//! It rests on the kernel being free of races: a write that stands earlier in the text, in the same
//! iterations, is then either the reader's own or lies before a barrier.

use super::enumerate::{Domain, common_unit, is_free, support, value_at};
use crate::check::arithmetic::{Definition, Formula, Level, Needs};
use crate::check::symbolic::{Event, EventKind, Group, Trace};
use crate::ir::{MemoryId, Space};
use std::collections::{BTreeMap, BTreeSet};

const MOST_WORK: u64 = 150_000;
const MOST_UNITS: i128 = 1 << 18;

/// Returns those memories, and for each of the others a read that is in doubt.
pub fn decide<'k>(trace: &mut Trace<'k>, enforced: Needs) -> (BTreeSet<MemoryId>, Vec<Event<'k>>) {
    let (mut written, mut doubted) = (BTreeSet::new(), Vec::new());
    let end = trace.theory.work + MOST_WORK;
    for (id, memory) in trace.kernel.memories.iter().filter(|(_, memory)| matches!(memory.space, Space::Shared)) {
        let events: Vec<Event> = trace.events.iter().filter(|event| event.memory == id).cloned().collect();
        let unit = common_unit(events.iter());
        let units = memory.len.as_integer().map_or(0, |len| len * i128::from(memory.element_size) / unit);
        let mut cover = Cover {
            unit,
            cells: vec![false; units.min(MOST_UNITS) as usize],
            missing: units,
            applied: BTreeMap::new(),
            enforced,
        };
        let is_write = |event: &Event| matches!(event.kind, EventKind::Write | EventKind::AtomicStore);
        let open = events.iter().enumerate().find(|(at, event)| {
            let writes = || events[..*at].iter().enumerate().filter(|(_, earlier)| is_write(earlier));
            !is_write(event) && (trace.theory.work > end || !cover.covers(trace, &writes().collect::<Vec<_>>(), event))
        });
        match open {
            Some((_, read)) => doubted.push(read.clone()),
            None if !trace.exhausted => drop(written.insert(id)),
            None => {}
        }
    }
    (written, doubted)
}

/// The cells that some writes are sure to fill.
struct Cover {
    unit: i128,
    cells: Vec<bool>,
    missing: i128,
    /// The writes that are counted, each with the conditions that it was counted under.
    applied: BTreeMap<usize, Vec<Formula>>,
    enforced: Needs,
}

impl Cover {
    fn covers(&mut self, trace: &mut Trace, writes: &[(usize, &Event)], read: &Event) -> bool {
        let trusted = |event: &Event| (event.needs | event.guard.needs) & !self.enforced == 0;
        if !trusted(read) {
            return false;
        }
        let writes: Vec<_> = writes.iter().filter(|(_, write)| trusted(write)).collect();
        trace.theory.work += writes.len() as u64;
        // The cells counted so far stand if their writes are as sure for this read as for the last.
        let stands = |trace: &Trace, (at, known): (&usize, &Vec<Formula>)| {
            writes
                .iter()
                .find(|write| write.0 == *at)
                .and_then(|write| conditions(trace, write.1, read, self.enforced))
                .as_ref()
                == Some(known)
        };
        if !self.applied.iter().all(|entry| stands(trace, entry)) {
            self.missing += self.cells.iter().filter(|cell| **cell).count() as i128;
            self.cells.fill(false);
            self.applied.clear();
        }
        if self.is_full()
            || writes.iter().any(|(_, write)| is_own(write, read) || fills_below(trace, write, read, self.enforced))
        {
            return true;
        }
        for &&(at, write) in &writes {
            if !self.is_full()
                && !self.applied.contains_key(&at)
                && let Some(conditions) = conditions(trace, write, read, self.enforced)
            {
                self.add(trace, write, &conditions);
                self.applied.insert(at, conditions);
            }
        }
        self.is_full() || self.holds(trace, read)
    }

    fn is_full(&self) -> bool {
        self.missing == 0 && !self.cells.is_empty()
    }

    fn units(&self, event: &Event, values: &[i128]) -> Option<std::ops::Range<usize>> {
        let start = usize::try_from(value_at(&event.offset, values)? / self.unit).ok()?;
        Some(start..start.checked_add((i128::from(event.size) / self.unit) as usize)?)
    }

    fn add(&mut self, trace: &mut Trace, write: &Event, conditions: &[Formula]) {
        let theory = &mut trace.theory;
        let Some(mut domain) =
            Domain::new(theory, write.offset.symbols().chain(conditions.iter().flat_map(Formula::symbols)))
        else {
            return;
        };
        conditions.iter().for_each(|condition| domain.restrict(theory, condition));
        domain.all(theory, |values| {
            let units = self.units(write, values)?;
            for cell in self.cells.get_mut(units)? {
                self.missing -= i128::from(!std::mem::replace(cell, true));
            }
            Some(true)
        });
    }

    fn holds(&self, trace: &mut Trace, read: &Event) -> bool {
        let Some(mut domain) = Domain::new(&trace.theory, read.offset.symbols()) else { return false };
        domain.restrict_to(&trace.theory, &read.path(&trace.inputs));
        domain.all(&mut trace.theory, |values| Some(!self.cells.get(self.units(read, values)?)?.contains(&false)))
    }
}

/// Whether the reading thread has itself written those bytes.
fn is_own(write: &Event, read: &Event) -> bool {
    let same_bytes = write.offset == read.offset && write.size >= read.size;
    let unguarded = write.guard.formula == Formula::TRUE || write.guard == read.guard;
    let common = write.reached.common(&read.reached);
    same_bytes
        && unguarded
        && read.loops.starts_with(&write.loops)
        && write.reached.decisions(&common) == Formula::TRUE.into()
}

/// Whether the block strides over all the cells below some end, and the read stays below it.
fn fills_below(trace: &mut Trace, write: &Event, read: &Event, enforced: Needs) -> bool {
    let Some(&trip) = write.loops.last().filter(|_| !read.loops.starts_with(&write.loops)) else { return false };
    let (cell, size) =
        (trace.rank().combine(1, &trip.into(), trace.kernel.threads_per_block().into()), write.size.into());
    if write.offset != cell.times(size) || !read.loops.starts_with(&write.loops[..write.loops.len() - 1]) {
        return false;
    }
    let Some(mut conditions) = before(trace, write, read, enforced) else { return false };
    // Where the trips' range decides the loop's own test, that test is not among the conditions.
    let trips = trace.theory.symbols[trip].range.high.min(1 << 64) + 1;
    conditions.push(Formula::less(&cell, &(trips * i128::from(trace.kernel.threads_per_block())).into()));
    conditions.iter().all(|condition| {
        // The condition is `cell <= last`, for a `last` that is the same in the whole block.
        let Formula::NonNegative(room) = condition else { return false };
        let last = room + &cell;
        let inside = Formula::at_most(&read.offset.plus(read.size.into()), &last.plus(1).times(size));
        trace.theory.symbols.level(&last) < Level::Thread
            && trace.theory.prove(&read.path(&trace.inputs), &inside).is_some_and(|needs| needs & !enforced == 0)
    })
}

/// Like [`before`], if the conditions and the address are about the thread's position and the
/// iterations of the write's own loops alone.
fn conditions(trace: &Trace, write: &Event, read: &Event, enforced: Needs) -> Option<Vec<Formula>> {
    let conditions = before(trace, write, read, enforced)?;
    let own = |symbol| {
        trace.inputs.thread.contains(&symbol) || (write.loops.contains(&symbol) && !read.loops.contains(&symbol))
    };
    let mentioned = support(&trace.theory, write.offset.symbols().chain(conditions.iter().flat_map(Formula::symbols)));
    mentioned.into_iter().all(|symbol| own(symbol) || !is_free(&trace.theory, symbol)).then_some(conditions)
}

/// If the write is sure to come before the read: the conditions under which it takes place.
fn before(trace: &Trace, write: &Event, read: &Event, enforced: Needs) -> Option<Vec<Formula>> {
    let symbols = &trace.theory.symbols;
    let clock = |event: &Event| event.clocks[Group::Block.index()].clone();
    // Atomics do not race, so they need a barrier that can be seen.
    if write.kind == EventKind::AtomicStore && symbols.range(&(&clock(read) - &clock(write))).low < 1 {
        return None;
    }
    let shared = write.loops.iter().zip(&read.loops).take_while(|(a, b)| a == b).count();
    let (around, own) = write.loops.split_at(shared);
    if !around.iter().all(|k| trace.loops[k].plain || trace.loops[k].in_step)
        || !own.iter().all(|k| trace.loops[k].plain)
    {
        return None;
    }
    let uniform = |formula: &Formula| {
        let mut inputs = symbols
            .closure(formula.map(&mut |poly| trace.spelled_out(poly)).symbols())
            .into_iter()
            .filter(|symbol| symbols[*symbol].definition == Definition::Input);
        inputs.all(|symbol| symbols[symbol].level < Level::Thread || around.contains(&symbol))
    };
    let common = write.reached.common(&read.reached);
    let (before, after) = (common.decisions(&trace.start), write.reached.decisions(&common));
    let divergent = before.formula.conjuncts().iter().filter(|decision| !uniform(decision));
    let conditions: Vec<Formula> =
        divergent.chain(after.formula.conjuncts()).chain(write.guard.formula.conjuncts()).cloned().collect();
    ((before.needs | after.needs) & !enforced == 0).then_some(conditions)
}
