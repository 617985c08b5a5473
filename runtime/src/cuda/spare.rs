//! Allocations that have been freed, kept for the next of their size. The driver's pool takes as long as a launch to
//! do the same, and once the memory in use is over its threshold it gives the rest back at every wait.

use std::sync::{Mutex, MutexGuard, PoisonError};

const MOST_BLOCKS: usize = 16;

pub(super) struct Spare {
    /// Sizes and addresses, oldest first. All their uses are on one stream, which orders the old before the new.
    blocks: Mutex<Vec<(usize, u64)>>,
    most_bytes: usize,
}

impl Spare {
    pub fn new(most_bytes: usize) -> Self {
        Self { blocks: Mutex::default(), most_bytes }
    }

    fn blocks(&self) -> MutexGuard<'_, Vec<(usize, u64)>> {
        self.blocks.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn take(&self, bytes: usize) -> Option<u64> {
        let mut blocks = self.blocks();
        let newest = blocks.iter().rposition(|(size, _)| *size == bytes)?;
        Some(blocks.remove(newest).1)
    }

    /// Calls `free` with each address that there is no room for.
    pub fn keep(&self, address: u64, bytes: usize, mut free: impl FnMut(u64)) {
        if bytes > self.most_bytes {
            return free(address);
        }
        let mut blocks = self.blocks();
        blocks.push((bytes, address));
        while blocks.len() > MOST_BLOCKS || blocks.iter().map(|(size, _)| size).sum::<usize>() > self.most_bytes {
            free(blocks.remove(0).1);
        }
    }

    pub fn take_all(&self) -> Vec<u64> {
        self.blocks().drain(..).map(|(_, address)| address).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_block_comes_back_once() {
        let (spare, mut freed) = (Spare::new(1000), Vec::new());
        spare.keep(100, 1001, |address| freed.push(address));
        (0..18).for_each(|address| spare.keep(address, 8, |address| freed.push(address)));
        assert_eq!(freed, [100, 0, 1]);
        assert_eq!((spare.take(4), spare.take(8)), (None, Some(17)));
        spare.keep(200, 984, |address| freed.push(address));
        assert_eq!(freed[3..], Vec::from_iter(2..15));
        assert_eq!(spare.take_all(), [15, 16, 200]);
        assert_eq!(spare.take(8), None);
    }
}
