//! Small allocations that have been freed, kept for the next of their size. The driver's pool takes microseconds
//! to do the same, which is as long as a launch takes.

use std::sync::{Mutex, MutexGuard, PoisonError};

const MOST_BLOCKS: usize = 16;
const MOST_BYTES: usize = 4 << 20;

/// Sizes and addresses, oldest first. All their uses are on one stream, which orders the old before the new.
#[derive(Default)]
pub(super) struct Spare(Mutex<Vec<(usize, u64)>>);

impl Spare {
    fn blocks(&self) -> MutexGuard<'_, Vec<(usize, u64)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn take(&self, bytes: usize) -> Option<u64> {
        let mut blocks = self.blocks();
        let newest = blocks.iter().rposition(|(size, _)| *size == bytes)?;
        Some(blocks.remove(newest).1)
    }

    /// Returns the address that must be freed now, if there is one.
    pub fn keep(&self, address: u64, bytes: usize) -> Option<u64> {
        if bytes > MOST_BYTES {
            return Some(address);
        }
        let mut blocks = self.blocks();
        blocks.push((bytes, address));
        (blocks.len() > MOST_BLOCKS).then(|| blocks.remove(0).1)
    }

    pub fn take_all(&self) -> impl Iterator<Item = u64> {
        std::mem::take(&mut *self.blocks()).into_iter().map(|(_, address)| address)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_block_comes_back_once() {
        let spare = Spare::default();
        assert_eq!(spare.keep(100, MOST_BYTES + 1), Some(100));
        let freed: Vec<u64> = (0..MOST_BLOCKS as u64 + 2).filter_map(|address| spare.keep(address, 8)).collect();
        assert_eq!(freed, [0, 1]);
        assert_eq!((spare.take(4), spare.take(8)), (None, Some(MOST_BLOCKS as u64 + 1)));
        assert!(spare.take_all().eq(2..=MOST_BLOCKS as u64));
        assert_eq!(spare.take(8), None);
    }
}
