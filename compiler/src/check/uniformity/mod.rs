//! `divergent-barrier` and `divergent-warp-op`: every thread of a group must reach a collective together.

mod control;
mod evaluate;
mod level;
mod locals;
mod mirror;
mod phases;
mod report;
mod value;

pub(crate) use level::Level;

use super::flow::StatementKey;
use super::ranges::{Known, Ranges};
use super::slice::Slice;
use crate::diagnostic::Diagnostic;
use crate::ir::{Access, Collective, Expr, Kernel, Statement, StatementKind, Term};
use control::Fault;
use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

/// A second opinion: whether the threads of a group at this level that reach an `If` or a counted `Loop`
/// together are sure to take the same side, or to make the same number of trips.
pub(super) type Agree<'q> = dyn FnMut(&Statement, Level) -> bool + 'q;

/// What the analysis draws from others. The costly parts are worked out only if it asks.
struct Facts<'a> {
    kernel: &'a Kernel,
    launch: Known<'a>,
    slice: Slice,
    ranges: OnceCell<Ranges<'a>>,
    quiet_loads: OnceCell<BTreeSet<StatementKey>>,
    /// The tests on which the second opinion found agreement.
    agreed: BTreeMap<StatementKey, Level>,
}

impl Facts<'_> {
    fn is_quiet(&self, load: &Statement) -> bool {
        let quiet = self.quiet_loads.get_or_init(|| phases::quiet_loads(self.kernel, self.launch.is_single_block()));
        quiet.contains(&std::ptr::from_ref(load))
    }

    fn is_below(&self, statement: &Statement, lane: &Expr, width: u32) -> bool {
        self.holds_before(statement, |known| known.of(lane).high < width.into())
    }

    /// Whether the two bounds are so near that their wrapped difference tells their true one.
    fn are_near(&self, statement: &Statement, start: &Expr, end: &Expr) -> bool {
        self.holds_before(statement, |known| {
            let both = known.of(start).union(known.of(end));
            both.high - both.low < 1 << (start.ty.bits() - 1)
        })
    }

    fn holds_before(&self, statement: &Statement, fits: impl Fn(&Known) -> bool) -> bool {
        let ranges = || self.ranges.get_or_init(|| Ranges::analyse(self.kernel, self.launch.clone(), &|_| false));
        fits(&self.launch) || ranges().before(statement).is_none_or(fits)
    }
}

/// The width of a warp or tile operation; `None` for a block or grid barrier.
fn lanes(op: Collective) -> Option<u32> {
    use Collective::*;
    match op {
        SyncWarp { width } | Shuffle { width, .. } | Ballot { width } | Any { width } | All { width } => Some(width),
        SyncThreads | SyncOr | SyncAnd | SyncCount | LastBlock | SyncGrid | NextTile | LookBack { .. } => None,
        Match { .. } => Some(crate::ir::WARP),
        Post | Peek => Some(1),
    }
}

/// The distance of an access from its memory's start, if `constant` knows each of its indices.
fn fixed_offset(access: &Access, constant: impl Fn(&Expr) -> Option<i128>) -> Option<u64> {
    let bytes = |term: &Term| u64::try_from(constant(&term.index)?).ok()?.checked_mul(term.stride);
    let offset = access.terms.iter().try_fold(access.offset, |sum, term| sum.checked_add(bytes(term)?))?;
    (access.coordinates.is_empty() && offset.checked_add(access.size).is_some()).then_some(offset)
}

pub(super) fn check(kernel: &Kernel, agree: &mut Agree) -> Vec<Diagnostic> {
    if !kernel.has_collectives() {
        return Vec::new();
    }
    let launch = Known::at_launch(kernel, []);
    let mut facts = Facts {
        kernel,
        launch,
        slice: Slice::of_collectives(kernel),
        ranges: OnceCell::new(),
        quiet_loads: OnceCell::new(),
        agreed: [].into(),
    };
    let mut faults = control::faults(kernel, &facts, false);
    let mut asked = BTreeSet::new();
    let mut worth_another_look = true;
    while worth_another_look && !faults.is_empty() {
        faults = control::faults(kernel, &facts, true);
        worth_another_look = false;
        for (_, fault) in &faults {
            if let Fault::Parted(parting, needed) = *fault
                && asked.insert((std::ptr::from_ref(parting.test), needed))
                && agree(parting.test, needed)
            {
                let agreed = facts.agreed.entry(parting.test).or_insert(needed);
                *agreed = needed.min(*agreed);
                worth_another_look = true;
            }
        }
    }
    let mut diagnostics: Vec<Diagnostic> = Vec::new();
    // The bounds that a tile's position is tested against part the threads too.
    let misplaced = faults.iter().filter(|(_, fault)| matches!(fault, Fault::Position(_)));
    let misplaced: BTreeSet<_> = misplaced.map(|(statement, _)| statement.site).collect();
    faults.retain(|(_, fault)| !matches!(fault, Fault::Parted(parting, _) if misplaced.contains(&parting.test.site)));
    for (statement, fault) in faults {
        let op = match statement.kind {
            StatementKind::Collective { op, .. } => op,
            // A tensor operation needs the same threads as a barrier.
            _ => Collective::SyncThreads,
        };
        let new = report::diagnostic(kernel, statement.site, op, &fault);
        // One cause gives one error, at the first collective that it spoils.
        if !diagnostics.iter().any(|old| old.tag == new.tag && old.notes == new.notes && old.related == new.related) {
            diagnostics.push(new);
        }
    }
    diagnostics
}
