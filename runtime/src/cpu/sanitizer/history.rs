//! Which accesses happen before which: a graph of the events at which threads have synchronised.
//!
//! Vector clocks would have an entry for each thread of the grid. An event takes a few words, and most questions
//! are answered by the latest one.

use std::collections::{BinaryHeap, HashMap, HashSet};
use std::ops::Range;

/// The number of an event. An access has that of the next event to come.
pub type Time = usize;

/// Whoever knows of it comes after all that `threads` did before it, and knows of the events `after`.
struct Event {
    threads: Range<usize>,
    after: Vec<Time>,
}

#[derive(Default)]
pub struct History {
    events: Vec<Event>,
    search: Search,
}

/// A walk back from one event, latest first. It is kept, since the next question is mostly about the same event.
#[derive(Default)]
struct Search {
    root: Option<Time>,
    frontier: BinaryHeap<Time>,
    /// The latest event of each group that the walk has passed.
    passed: HashMap<Range<usize>, Time>,
    /// Of those groups. Each starts at a multiple of its size, counted from the first thread of its block.
    sizes: HashSet<usize>,
}

impl History {
    pub fn now(&self) -> Time {
        self.events.len()
    }

    pub fn record(&mut self, threads: Range<usize>, after: impl IntoIterator<Item = Option<Time>>) -> Time {
        let mut after: Vec<_> = after.into_iter().flatten().collect();
        after.sort_unstable();
        after.dedup();
        after.shrink_to_fit();
        self.events.push(Event { threads, after });
        self.events.len() - 1
    }

    /// Whether what `thread` did at `time` comes before `event` itself, whatever the events behind that say.
    pub fn includes(&self, event: Option<Time>, thread: usize, time: Time) -> bool {
        event.is_some_and(|event| event >= time && self.events[event].threads.contains(&thread))
    }

    /// Whether what `thread` did at `time` comes before all that is done in the knowledge of `event`.
    pub fn leads_to(&mut self, event: Time, thread: usize, time: Time, block_size: usize) -> bool {
        let Self { events, search } = self;
        if search.root != Some(event) {
            *search = Search { root: Some(event), frontier: [event].into(), ..Search::default() };
        }
        let is_passed = |size: &usize| {
            let first = thread - if *size > block_size { thread } else { thread % block_size % size };
            search.passed.get(&(first..first + size)).is_some_and(|passed| *passed >= time)
        };
        if search.sizes.iter().any(is_passed) {
            return true;
        }
        while let Some(&latest) = search.frontier.peek().filter(|latest| **latest >= time) {
            while search.frontier.peek() == Some(&latest) {
                search.frontier.pop();
            }
            let Event { threads, after } = &events[latest];
            search.frontier.extend(after);
            search.passed.entry(threads.clone()).or_insert(latest);
            search.sizes.extend(Some(threads.len()).filter(|size| *size > 0));
            if threads.contains(&thread) {
                return true;
            }
        }
        false
    }
}
