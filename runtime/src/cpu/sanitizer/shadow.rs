//! What is remembered about the memory that threads can write: the last accesses of each byte.

use super::history::Time;
use crate::cpu::fault::At;
use std::ops::Range;

/// The bytes of a [`Word`].
const WORD: usize = 4;
/// Words are made this many at a time, when the first is accessed.
const PAGE: usize = 256;

/// How a parameter or a shared declaration is named in a report.
pub struct Label {
    /// As it is declared.
    pub name: &'static str,
    /// The bytes that each index steps over, for a slice and the arrays nested in it.
    pub steps: &'static [usize],
}

#[derive(Clone, Copy)]
pub struct Access {
    /// Counted through the whole grid.
    pub thread: usize,
    pub time: Time,
    pub site: At,
    /// A bit for each byte of the word.
    pub bytes: u8,
}

#[derive(Clone, Default)]
pub struct Word {
    /// The last of each byte.
    pub writes: Vec<Access>,
    /// Those since the last write.
    pub reads: Vec<Access>,
    /// A bit for each byte that has been written, plainly or atomically.
    pub written: u8,
}

/// The memory of one parameter, or of one shared declaration in one block.
pub struct Region {
    pub addresses: Range<usize>,
    pub is_shared: bool,
    label: &'static Label,
    /// For a view, the bytes that each coordinate steps over, or zero where there is only one.
    view_steps: Vec<usize>,
    pages: Vec<Vec<Word>>,
}

impl Region {
    pub fn new(addresses: Range<usize>, label: &'static Label, view_steps: Vec<usize>, is_shared: bool) -> Self {
        Region { addresses, is_shared, label, view_steps, pages: Vec::new() }
    }

    /// The word that has the byte at `address`, the bits of its bytes from there up to `end`, and the address after those.
    pub fn word(&mut self, address: usize, end: usize) -> (&mut Word, u8, usize) {
        let offset = address - self.addresses.start;
        let (word, first) = (offset / WORD, offset % WORD);
        if self.pages.len() <= word / PAGE {
            self.pages.resize(word / PAGE + 1, Vec::new());
        }
        let page = &mut self.pages[word / PAGE];
        if page.is_empty() {
            page.resize(PAGE.min(self.addresses.len().div_ceil(WORD)), Word::default());
        }
        let count = (WORD - first).min(end - address);
        (&mut page[word % PAGE], ((1 << count) - 1) << first, address + count)
    }

    /// As the kernel would name it: the element with the first of these `bytes` of the word at `address`.
    pub fn cell(&self, address: usize, bytes: u8) -> String {
        let mut rest = (address - self.addresses.start) / WORD * WORD + bytes.trailing_zeros() as usize;
        let mut index = |step: usize| rest.checked_div(step).inspect(|index| rest -= index * step).unwrap_or(0);
        let mut cell = self.label.name.to_owned();
        if !self.view_steps.is_empty() {
            // In a mutable view each step passes all that the smaller ones span.
            let mut axes: Vec<_> = self.view_steps.iter().copied().enumerate().collect();
            axes.sort_by_key(|(_, step)| std::cmp::Reverse(*step));
            let mut coordinates = vec![0; axes.len()];
            axes.into_iter().for_each(|(axis, step)| coordinates[axis] = index(step));
            cell += &format!("[{coordinates:?}]");
        }
        cell.extend(self.label.steps.iter().map(|step| format!("[{}]", index(*step))));
        cell
    }
}

/// In the order of their addresses. What lies in none is a thread's own or cannot be written, so it cannot race.
#[derive(Default)]
pub struct Regions(Vec<Region>);

impl Regions {
    /// Does nothing if the region is known already.
    pub fn add(&mut self, region: Region) {
        let place = self.0.binary_search_by_key(&region.addresses.start, |known| known.addresses.start);
        if let (Err(place), false) = (place, region.addresses.is_empty()) {
            self.0.insert(place, region);
        }
    }

    pub fn find(&mut self, address: usize) -> Option<&mut Region> {
        let place = self.0.partition_point(|region| region.addresses.end <= address);
        self.0.get_mut(place).filter(|region| region.addresses.start <= address)
    }

    pub fn forget_shared(&mut self) {
        self.0.retain(|region| !region.is_shared);
    }
}
