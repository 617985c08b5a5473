//! Decides questions about the threads of one block by trying them all. That copes with any bit trick.

use crate::check::arithmetic::{Definition, Formula, Level, Poly, Symbol, gcd};
use crate::check::symbolic::{Event, Group, Path, Theory, Trace};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

const MOST_POINTS: i128 = 9000;

/// All the values of some symbols with small ranges, and of those defined by them.
pub struct Domain {
    free: Vec<Symbol>,
    /// The free and the defined.
    all: BTreeSet<Symbol>,
    filters: Vec<Formula>,
}

pub fn is_free(theory: &Theory, symbol: Symbol) -> bool {
    matches!(theory.symbols[symbol].definition, Definition::Input | Definition::Unknown { .. })
}

/// The symbols and all that it takes to compute them.
pub fn support(theory: &Theory, symbols: impl IntoIterator<Item = Symbol>) -> BTreeSet<Symbol> {
    let (mut found, mut waiting) = (BTreeSet::new(), Vec::from_iter(symbols));
    while let Some(symbol) = waiting.pop() {
        if found.insert(symbol) && !is_free(theory, symbol) {
            waiting.extend(theory.symbols[symbol].definition.operands());
        }
    }
    found
}

impl Domain {
    /// `None` if the symbols have too many values.
    pub fn new(theory: &Theory, symbols: impl IntoIterator<Item = Symbol>) -> Option<Self> {
        let all = support(theory, symbols);
        let free: Vec<Symbol> = all.iter().copied().filter(|&symbol| is_free(theory, symbol)).collect();
        let points =
            free.iter().fold(1, |points: i128, symbol| points.saturating_mul(theory.symbols[*symbol].range.size()));
        (points <= MOST_POINTS).then_some(Domain { free, all, filters: Vec::new() })
    }

    /// Leaves out the points at which `formula` is false, if it is about these symbols alone.
    pub fn restrict(&mut self, theory: &Theory, formula: &Formula) {
        let more = support(theory, formula.symbols());
        if more.iter().all(|symbol| !is_free(theory, *symbol) || self.free.contains(symbol)) {
            self.all.extend(more);
            self.filters.push(formula.clone());
        }
    }

    /// Leaves out points that are sure not to lie on `path`.
    pub fn restrict_to(&mut self, theory: &Theory, path: &Path) {
        let steps = path.steps().filter(|step| step.fact.needs == 0 && !step.minor);
        steps.flat_map(|step| step.fact.formula.conjuncts()).for_each(|formula| self.restrict(theory, formula));
    }

    /// Whether `test`, given each symbol's value by its index, says yes at every point.
    pub fn all(&self, theory: &mut Theory, mut test: impl FnMut(&[i128]) -> Option<bool>) -> bool {
        let symbols = &theory.symbols;
        let mut values = vec![0; self.all.last().map_or(0, |last| last.index() + 1)];
        let values = values.as_mut_slice();
        self.free.iter().for_each(|symbol| values[symbol.index()] = symbols[*symbol].range.low);
        let defined = self.all.iter().filter(|symbol| !self.free.contains(symbol));
        let defined: Vec<_> = defined.map(|symbol| (symbol.index(), &symbols[*symbol].definition)).collect();
        'points: loop {
            theory.work += 1 + (defined.len() + self.filters.len()) as u64 / 3;
            for (index, definition) in &defined {
                let Some(value) = definition.evaluate(&mut |symbol| Some(values[symbol.index()])) else { return false };
                values[*index] = value;
            }
            let mut inside = true;
            for filter in &self.filters {
                let Some(holds) = filter.evaluate(&mut |symbol| Some(values[symbol.index()])) else { return false };
                inside &= holds;
            }
            if inside && test(values) != Some(true) {
                return false;
            }
            for symbol in &self.free {
                let (value, range) = (&mut values[symbol.index()], symbols[*symbol].range);
                *value = if *value < range.high { *value + 1 } else { range.low };
                if *value != range.low {
                    continue 'points;
                }
            }
            return true;
        }
    }
}

pub fn value_at(poly: &Poly, values: &[i128]) -> Option<i128> {
    poly.evaluate(&mut |symbol| Some(values[symbol.index()]))
}

/// The offsets at which an access may start, ascending, each with the thread that uses it.
type Footprint = Vec<(i64, u32)>;

/// The footprints worked out so far, by the access's number and whether its block-wide part is left out.
#[derive(Default)]
pub struct Footprints(BTreeMap<(usize, bool), Option<Rc<Footprint>>>);

impl Footprints {
    /// Whether no two threads of a block that no warp barrier orders can touch one cell.
    pub fn are_apart(&mut self, trace: &mut Trace, (i, first): (usize, &Event), (j, second): (usize, &Event)) -> bool {
        let symbols = &trace.theory.symbols;
        let parts = [first, second].map(|event| {
            event.offset.partition(|monomial, _| {
                monomial.factors().map(|symbol| symbols[symbol].level).max().is_some_and(|level| level < Level::Thread)
            })
        });
        let relative = parts[0].0 == parts[1].0;
        let mut footprint = |at: usize, event: &Event, local: &Poly| {
            let offset = if relative { local } else { &event.offset };
            self.0.entry((at, relative)).or_insert_with(|| footprint(trace, event, offset).map(Rc::new)).clone()
        };
        let (Some(a), Some(b)) = (footprint(i, first, &parts[0].1), footprint(j, second, &parts[1].1)) else {
            return false;
        };
        let ordered = |index: &usize| {
            (&first.clocks[*index] - &second.clocks[*index])
                .as_constant()
                .is_some_and(|gap| gap != 0 && first.clocks[*index].varying().is_empty())
        };
        let width = 1 << (0..=Group::Lanes(32).index()).rev().find(ordered).unwrap_or(0);
        let (mut others, sizes) = (b.as_slice(), (first.size as i64, second.size as i64));
        let mut steps = a.len() + b.len();
        for &(offset, thread) in a.iter() {
            while let [(start, _), rest @ ..] = others
                && start + sizes.1 <= offset
            {
                others = rest;
            }
            let mut near = others;
            while let [(start, other), rest @ ..] = near
                && *start < offset + sizes.0
            {
                if other / width != thread / width {
                    return false;
                }
                (near, steps) = (rest, steps + 1);
            }
        }
        trace.theory.work += steps as u64 / 16;
        true
    }
}

fn footprint(trace: &mut Trace, event: &Event, offset: &Poly) -> Option<Footprint> {
    let (rank, theory) = (trace.rank(), &mut trace.theory);
    let mut domain = Domain::new(theory, offset.symbols().chain(rank.symbols()))?;
    domain.restrict_to(theory, &event.path(&trace.inputs));
    let mut cells = Vec::new();
    let complete = domain.all(theory, |values| {
        let offset = i32::try_from(value_at(offset, values)?).ok()?;
        cells.push((offset.into(), value_at(&rank, values)? as u32));
        Some(true)
    });
    cells.sort_unstable_by_key(|cell: &(i64, u32)| cell.0);
    cells.dedup();
    complete.then_some(cells)
}

/// The largest number of bytes of which every access is made.
pub fn common_unit<'a, 'k: 'a>(events: impl Iterator<Item = &'a Event<'k>>) -> i128 {
    events.flat_map(|event| [event.offset.content(), event.offset.constant(), event.size.into()]).fold(0, gcd).max(1)
}
