//! Runs the threads of one block, or of a cooperative grid, as coroutines on one thread of the host.

use super::fault::Fault;
use super::thread::{Arrival, Group, Offer, Tally};
use corosensei::stack::DefaultStack;
use corosensei::{Coroutine, CoroutineResult};
use std::collections::VecDeque;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

pub(super) type Routine<'a> = Coroutine<Tally, Arrival, (), &'a mut DefaultStack>;

pub(super) struct Scheduler<'a> {
    /// Block after block, each in the order of `thread_rank`.
    threads: Vec<Routine<'a>>,
    waiting: Vec<Option<Arrival>>,
    ready: VecDeque<(usize, Tally)>,
    block_size: usize,
}

impl<'a> Scheduler<'a> {
    pub fn new(threads: Vec<Routine<'a>>, block_size: usize) -> Self {
        let ready = (0..threads.len()).map(|thread| (thread, Tally::default())).collect();
        Scheduler { waiting: vec![None; threads.len()], threads, ready, block_size }
    }

    /// Runs until every thread has returned, or one has failed, whose number is then returned.
    /// `is_last_block` takes a ticket.
    pub fn run(mut self, is_last_block: &dyn Fn() -> bool) -> Result<(), (usize, Fault)> {
        while let Some((thread, tally)) = self.ready.pop_front() {
            let routine = &mut self.threads[thread];
            match catch_unwind(AssertUnwindSafe(|| routine.resume(tally))) {
                Ok(CoroutineResult::Yield(arrival)) => self.arrive(thread, arrival, is_last_block),
                Ok(CoroutineResult::Return(())) => {}
                Err(payload) => return Err((thread, Fault::caught(payload))),
            }
        }
        let stuck = self.waiting.iter().enumerate().find_map(|(thread, arrival)| Some((thread, (*arrival)?.site)));
        stuck.map_or(Ok(()), |(thread, site)| {
            Err((
                thread,
                Fault::at(site, "deadlock: this thread waits for others that have returned or wait elsewhere"),
            ))
        })
    }

    fn members(&self, thread: usize, group: Group) -> Range<usize> {
        let rank = thread % self.block_size;
        let block = thread - rank..thread - rank + self.block_size;
        match group {
            Group::Lanes(width) => thread - rank % width..block.end.min(thread - rank % width + width),
            Group::Block => block,
            Group::Grid => 0..self.threads.len(),
        }
    }

    fn arrive(&mut self, thread: usize, arrival: Arrival, is_last_block: &dyn Fn() -> bool) {
        self.waiting[thread] = Some(arrival);
        let members = self.members(thread, arrival.group);
        // Threads mostly arrive in order, so the next one is the likeliest to be missing.
        let complete = (thread + 1..members.end).chain(members.start..thread).all(|member| {
            self.waiting[member]
                .is_some_and(|other| other.group == arrival.group && std::ptr::eq(other.site, arrival.site))
        });
        if !complete {
            return;
        }
        let tally = match arrival.offer {
            Offer::Ticket => Tally { count: is_last_block().into(), ..Tally::default() },
            _ => exchange(&self.waiting[members.clone()]),
        };
        self.waiting[members.clone()].fill(None);
        self.ready.extend(members.map(|member| (member, tally)));
    }
}

/// Counts the votes, or moves the shuffled values, of a group that has gathered.
fn exchange(group: &[Option<Arrival>]) -> Tally {
    let mut tally = Tally::default();
    for (lane, arrival) in group.iter().flatten().enumerate() {
        match arrival.offer {
            Offer::Vote(true) => {
                tally.count += 1;
                tally.ballot |= 1u32.unbounded_shl(lane as u32);
            }
            Offer::Vote(false) | Offer::Ticket => tally.opposed = true,
            Offer::Shuffle { received, size, source, .. } => {
                if let Some(Some(Arrival { offer: Offer::Shuffle { value, size: offered, .. }, .. })) =
                    group.get(source)
                    && *offered == size
                {
                    // SAFETY: both threads are suspended in `Thread::shuffle`, whose two distinct variables these are.
                    unsafe { received.copy_from_nonoverlapping(*value, size) }
                }
            }
        }
    }
    tally
}

impl Drop for Scheduler<'_> {
    fn drop(&mut self) {
        for thread in self.threads.iter_mut().filter(|thread| thread.started() && !thread.done()) {
            // SAFETY: nothing on the stack of a kernel's thread needs its destructor.
            unsafe { thread.force_reset() }
        }
    }
}
