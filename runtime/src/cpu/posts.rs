//! The slots through which the blocks of a launch look back. Blocks start in the order of their numbers.

use super::fault::{At, fail};
use super::thread::{Group, Thread};
use std::any::Any;
use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

#[derive(Default)]
pub(super) struct Posts(Mutex<Board>);

#[derive(Default)]
struct Board {
    slots: HashMap<usize, Box<dyn Any + Send>>,
    /// The first block that has failed, and so may never post.
    failed: Option<usize>,
}

impl Posts {
    fn board(&self) -> MutexGuard<'_, Board> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn give_up_after(&self, block: usize) {
        let mut board = self.board();
        board.failed = Some(board.failed.map_or(block, |first| first.min(block)));
    }
}

impl Thread<'_> {
    fn board(&self, site: At) -> MutexGuard<'_, Board> {
        self.posts.unwrap_or_else(|| fail("a thread that runs alone cannot look back", site)).board()
    }

    /// Puts `value` where later blocks find it.
    pub fn post<T: Any + Send>(&self, value: T, slot: usize, site: At) {
        self.board(site).slots.insert(slot, Box::new(value));
    }

    /// Whether the slot is posted or not `wanted`, and its value, or `like` if there is none.
    pub fn peek<T: Any + Copy>(&self, like: T, slot: usize, wanted: bool, site: At) -> (bool, T) {
        if !wanted {
            return (true, like);
        }
        let board = self.board(site);
        if let Some(value) = board.slots.get(&slot).and_then(|value| value.downcast_ref()) {
            return (true, *value);
        }
        let hopeless = board.failed.is_some_and(|first| first < self.block_idx[0]);
        drop(board);
        if hopeless {
            // The earlier block's failure is the one that is reported.
            fail("an earlier tile has failed", site);
        }
        // The poster runs on another core or, in a cooperative launch, on this scheduler.
        std::thread::yield_now();
        self.vote(Group::Lanes(1), true, site);
        (false, like)
    }
}
