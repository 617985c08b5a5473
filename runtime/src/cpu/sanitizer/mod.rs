//! Watches a launch on the CPU for races, divergent collectives and reads of unwritten shared memory.
//!
//! It sees only what the running threads do, and knows nothing of the compiler's checks. All threads run on one
//! thread of the host, block after block, in an order that the seed decides.

mod history;
mod memory;
mod path;
mod shadow;

pub(super) use memory::Use;
pub use shadow::Label;

use super::fault::{self, At, Cause};
use super::grid::{Outcome, Shape};
use super::thread::{Arrival, Group, Offer};
use crate::{Fault, OtherThread};
use history::{History, Time};
use shadow::Regions;
use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::Range;

/// Blocks are shuffled this many at a time.
const SHUFFLED_BLOCKS: usize = 1 << 16;

/// All that is remembered about one launch.
pub struct Sanitizer(RefCell<State>);

struct State {
    shape: Shape,
    /// Blocks that look back start in the order of their numbers.
    is_ordered: bool,
    random: fastrand::Rng,
    history: History,
    regions: Regions,
    /// By the address of an atomic cell, the event that a thread learns of when it acquires the cell's value.
    released: HashMap<usize, Time>,
    /// The event that follows all tickets of `last_block` so far.
    tickets: Option<Time>,
    /// Those of the blocks that run now. Threads are counted through the whole grid.
    threads: Vec<Knowledge>,
    first_thread: usize,
    running: usize,
    /// The first such read of these blocks. It is held back, since it may turn out to be half of a race.
    unwritten: Option<(usize, fault::Fault)>,
}

#[derive(Clone, Default)]
struct Knowledge {
    /// The event that leads to all which comes before the thread's next access.
    knows: Option<Time>,
    /// The last of its block or grid, which answers most questions without a search.
    block_barrier: Option<Time>,
    /// Its last fence, which its relaxed writes release.
    fenced: Option<Time>,
    /// What its relaxed reads have seen released, which its next fence acquires.
    seen: Vec<Time>,
    path: Vec<path::Step>,
}

impl State {
    fn running(&mut self) -> &mut Knowledge {
        &mut self.threads[self.running - self.first_thread]
    }

    fn other(&self, thread: usize, site: At) -> Box<OtherThread> {
        self.other_at(thread, site.file, site.line)
    }

    fn other_at(&self, thread: usize, file: &'static str, line: u32) -> Box<OtherThread> {
        let [block, thread] = self.shape.locate(thread);
        Box::new(OtherThread { file, line, block, thread })
    }
}

/// The scheduler numbers its threads from the first of the blocks that run now.
impl Sanitizer {
    pub(super) fn new(seed: u64, grid: [usize; 3], block: [usize; 3], is_ordered: bool) -> Self {
        Sanitizer(RefCell::new(State {
            shape: Shape { grid, block, stack: 0 },
            is_ordered,
            random: fastrand::Rng::with_seed(seed),
            history: History::default(),
            regions: Regions::default(),
            released: HashMap::new(),
            tickets: None,
            threads: Vec::new(),
            first_thread: 0,
            running: 0,
            unwritten: None,
        }))
    }

    /// The numbers below `count`, in the order in which those blocks run.
    pub(super) fn order(&self, count: usize) -> impl Iterator<Item = usize> {
        (0..count).step_by(SHUFFLED_BLOCKS).flat_map(move |first| {
            let (mut state, mut blocks) =
                (self.0.borrow_mut(), Vec::from_iter(first..count.min(first + SHUFFLED_BLOCKS)));
            if !state.is_ordered {
                state.random.shuffle(&mut blocks);
            }
            blocks
        })
    }

    /// Watches `run`, which runs these threads.
    pub(super) fn batch(&self, threads: Range<usize>, run: impl FnOnce() -> Outcome) -> Outcome {
        let mut state = self.0.borrow_mut();
        (state.first_thread, state.threads) = (threads.start, vec![Knowledge::default(); threads.len()]);
        drop(state);
        let outcome = run();
        let state = &mut *self.0.borrow_mut();
        // The next block gets the same shared memory.
        state.released.retain(|address, _| state.regions.find(*address).is_some_and(|region| !region.is_shared));
        state.regions.forget_shared();
        match &outcome {
            Err((_, fault::Fault { cause: Cause::Found(_), .. })) => outcome,
            _ => state.unwritten.take().map_or(outcome, Err),
        }
    }

    /// Which of this many ready threads runs next.
    pub(super) fn choose(&self, ready: usize) -> usize {
        self.0.borrow_mut().random.usize(..ready)
    }

    pub(super) fn resume(&self, thread: usize) {
        let mut state = self.0.borrow_mut();
        state.running = state.first_thread + thread;
    }

    /// All `members` have come to one place. `is_last_block` is the answer to a ticket.
    pub(super) fn meet(&self, members: Range<usize>, arrival: Arrival, is_last_block: bool) -> Outcome {
        let state = &mut *self.0.borrow_mut();
        let threads = state.first_thread + members.start..state.first_thread + members.end;
        for member in members.clone().skip(1) {
            if let Some(how) = path::difference(&state.threads[members.start].path, &state.threads[member].path) {
                let other = state.other(state.first_thread + member, arrival.site);
                let how = format!("this thread comes here {}, and that one {}", how[0], how[1]);
                return Err(divergence(members.start, arrival, other, how));
            }
        }
        let is_of_lanes = matches!(arrival.group, Group::Lanes(_));
        if is_of_lanes && !matches!(arrival.offer, Offer::Barrier) {
            return Ok(());
        }
        let members = &mut state.threads[members];
        let mut event = state.history.record(threads.clone(), members.iter().map(|member| member.knows));
        if let Offer::Ticket = arrival.offer {
            let tickets = state.history.record(threads, [Some(event), state.tickets]);
            state.tickets = Some(tickets);
            event = if is_last_block { tickets } else { event };
        }
        for member in members {
            member.knows = Some(event);
            member.block_barrier = if is_of_lanes { member.block_barrier } else { Some(event) };
        }
        Ok(())
    }

    /// `thread` waits at `arrival` for `missing`, which waits `elsewhere` or has returned.
    pub(super) fn deadlock(&self, thread: usize, arrival: Arrival, missing: usize, elsewhere: Option<At>) -> Outcome {
        let state = self.0.borrow();
        let (file, line) = elsewhere.map_or(("", 0), |site| (site.file, site.line));
        let how = if elsewhere.is_some() { "that thread waits at another call" } else { "that thread has returned" };
        Err(divergence(thread, arrival, state.other_at(state.first_thread + missing, file, line), how.into()))
    }
}

fn divergence(thread: usize, arrival: Arrival, other: Box<OtherThread>, how: String) -> (usize, fault::Fault) {
    let fault = Fault::Divergence { of_lanes: matches!(arrival.group, Group::Lanes(_)), other, how };
    (thread, fault::Fault { site: Some(arrival.site), cause: Cause::Found(fault) })
}
