//! How uniform the contents of a thread's own arrays are.

use super::level::Taint;
use crate::ir::MemoryId;
use std::collections::BTreeMap;
use std::ops::Range;

/// Cells beyond this many are as divergent as their whole array.
const MOST_CELLS: usize = 64;

#[derive(Clone, Default, PartialEq)]
pub(super) struct Locals {
    /// All that was ever stored in each array.
    arrays: BTreeMap<MemoryId, Taint>,
    /// What the bytes from one offset to another hold, where that is known better.
    cells: BTreeMap<(MemoryId, u64, u64), Taint>,
}

impl Locals {
    /// `bytes` is `None` if the place is not a constant.
    pub fn load(&self, memory: MemoryId, bytes: Option<Range<u64>>) -> Taint {
        let cell = bytes.and_then(|bytes| self.cells.get(&(memory, bytes.start, bytes.end)));
        cell.or(self.arrays.get(&memory)).copied().unwrap_or(Taint::NONE)
    }

    pub fn store(&mut self, memory: MemoryId, bytes: Option<Range<u64>>, stored: Taint) {
        self.arrays.insert(memory, self.load(memory, None).join(stored));
        for ((array, start, end), taint) in &mut self.cells {
            if *array == memory && bytes.as_ref().is_none_or(|bytes| bytes.start < *end && *start < bytes.end) {
                *taint = taint.join(stored);
            }
        }
        if let Some(bytes) = bytes.filter(|_| self.cells.len() < MOST_CELLS) {
            self.cells.insert((memory, bytes.start, bytes.end), stored);
        }
    }

    pub fn merge(&mut self, other: &Self) {
        for ((memory, start, end), taint) in &mut self.cells {
            *taint = taint.join(other.load(*memory, Some(*start..*end)));
        }
        for (memory, taint) in &other.arrays {
            self.arrays.insert(*memory, self.load(*memory, None).join(*taint));
        }
    }
}
