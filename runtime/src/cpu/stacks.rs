//! The stacks of coroutines, which the whole process shares.

use corosensei::stack::DefaultStack;
use std::io;
use std::sync::{Condvar, Mutex, PoisonError};

/// A stack and its guard page are two memory mappings, of which Linux allows a process 65,530 by default.
pub(super) const MAX_STACKS: usize = 16_384;

struct Pool {
    /// With their sizes.
    idle: Vec<(usize, DefaultStack)>,
    lent: usize,
}

static POOL: Mutex<Pool> = Mutex::new(Pool { idle: Vec::new(), lent: 0 });
static RETURNED: Condvar = Condvar::new();

/// Stacks that go back to the pool when this is dropped.
pub(super) struct Stacks {
    stacks: Vec<(usize, DefaultStack)>,
    count: usize,
}

impl Stacks {
    /// Waits until `count` stacks, at most [`MAX_STACKS`], are free. Whoever holds some waits for nothing else.
    pub fn borrow(count: usize, size: usize) -> io::Result<Stacks> {
        let pool = POOL.lock().unwrap_or_else(PoisonError::into_inner);
        let mut pool =
            RETURNED.wait_while(pool, |pool| pool.lent + count > MAX_STACKS).unwrap_or_else(PoisonError::into_inner);
        pool.lent += count;
        let kept = pool.idle.len().saturating_sub(count);
        let mut loan = Stacks { stacks: pool.idle.split_off(kept), count };
        drop(pool);

        loan.stacks.retain(|(own_size, _)| *own_size >= size);
        while loan.stacks.len() < count {
            loan.stacks.push((size, DefaultStack::new(size)?));
        }
        Ok(loan)
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut DefaultStack> {
        self.stacks.iter_mut().map(|(_, stack)| stack)
    }
}

impl Drop for Stacks {
    fn drop(&mut self) {
        let mut pool = POOL.lock().unwrap_or_else(PoisonError::into_inner);
        pool.idle.append(&mut self.stacks);
        pool.lent -= self.count;
        RETURNED.notify_all();
    }
}
