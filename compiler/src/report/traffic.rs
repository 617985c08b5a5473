//! Accesses that take a warp more sectors or more turns than their bytes need.

use super::sample::Sample;
use super::{Finding, warp};
use crate::ir::{Access, Kernel, SiteId, Space, Statement, StatementKind};
use std::collections::{BTreeMap, BTreeSet};

/// The sizes of the sample launches. Only what is slow with both is reported, so that no finding is due to the choice.
const SIZES: [i128; 2] = [4096, 4099];
const SECTOR_BYTES: i128 = 32;
const BANKS: i128 = 32;
const BANK_BYTES: i128 = 4;
const WIDEST_BYTES: u64 = 16;

/// The better of two compares as less.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Pattern {
    Fine,
    Scattered,
    Uncoalesced { sectors: usize, needed: usize },
    Conflict { ways: usize },
}

pub(super) fn findings(kernel: &Kernel) -> Vec<Finding> {
    let mut patterns = BTreeMap::new();
    for (access, pattern) in SIZES.into_iter().flat_map(|size| worst_patterns(kernel, &Sample::new(kernel, size))) {
        patterns.entry(access).and_modify(|other| *other = pattern.min(*other)).or_insert(pattern);
    }
    let finding = |((site, verb), pattern)| {
        let (kind, message) = match pattern {
            Pattern::Fine => return None,
            Pattern::Scattered => ("scattered", format!("where a warp {verb} depends on the data")),
            Pattern::Uncoalesced { sectors, needed } => {
                ("uncoalesced", format!("a warp {verb} {sectors} sectors of 32 bytes where {needed} would do"))
            }
            Pattern::Conflict { ways } => ("bank-conflict", format!("a warp {verb} {ways} words of one bank at once")),
        };
        Some(Finding { kind, site, message })
    };
    patterns.into_iter().filter_map(finding).collect()
}

fn worst_patterns(kernel: &Kernel, sample: &Sample) -> BTreeMap<(SiteId, &'static str), Pattern> {
    let mut patterns = BTreeMap::new();
    warp::run(kernel, sample, &mut |statement, access, addresses| {
        let pattern = match (&kernel.memories[access.memory].space, addresses) {
            (Space::Global { .. }, None) => Pattern::Scattered,
            (Space::Global { .. }, Some(addresses)) => coalescing(access, addresses),
            (Space::Shared, Some(addresses)) => conflict(access, addresses),
            _ => return,
        };
        let worst = patterns.entry((statement.site, verb(statement))).or_insert(pattern);
        *worst = pattern.max(*worst);
    });
    patterns
}

fn verb(statement: &Statement) -> &'static str {
    match statement.kind {
        StatementKind::Load { .. } => "reads",
        StatementKind::Store { .. } => "writes",
        _ => "accesses",
    }
}

/// The units of `unit` bytes that `size` bytes at `address` lie in.
fn units(address: i128, size: u64, unit: i128) -> impl Iterator<Item = i128> {
    address / unit..=(address + i128::from(size) - 1) / unit
}

fn coalescing(access: &Access, addresses: &[(usize, i128)]) -> Pattern {
    let starts: BTreeSet<i128> = addresses.iter().map(|(_, address)| *address).collect();
    let sectors = BTreeSet::from_iter(starts.iter().flat_map(|start| units(*start, access.size, SECTOR_BYTES))).len();
    let needed = (starts.len() * access.size as usize).div_ceil(SECTOR_BYTES as usize);
    // A run that starts within a sector takes one more.
    if sectors >= 2 * needed && sectors > needed + 1 { Pattern::Uncoalesced { sectors, needed } } else { Pattern::Fine }
}

/// Accesses of 8 and 16 bytes are served for a half and a quarter of the warp at a time.
fn conflict(access: &Access, addresses: &[(usize, i128)]) -> Pattern {
    let width = 1 << (access.size | WIDEST_BYTES).trailing_zeros();
    let lanes_at_once = (BANKS * BANK_BYTES) as usize / width as usize;
    let mut banks: BTreeMap<_, BTreeSet<i128>> = BTreeMap::new();
    for (lane, address) in addresses {
        for word in units(*address, width, BANK_BYTES) {
            banks.entry((lane / lanes_at_once, word % BANKS)).or_default().insert(word);
        }
    }
    match banks.values().map(BTreeSet::len).max() {
        Some(ways @ 2..) => Pattern::Conflict { ways },
        _ => Pattern::Fine,
    }
}
