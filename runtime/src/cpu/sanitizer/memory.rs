//! Watches loads, stores and atomics.

use super::shadow::{Access, Label, Region, Word};
use super::{Sanitizer, State};
use crate::Fault;
use crate::cpu::fault::{self, At, Cause, stop};
use crate::cpu::thread::{Group, Thread};
use std::iter::zip;
use std::ops::Range;
use std::sync::atomic::Ordering::{self, AcqRel, Acquire, Release, SeqCst};

#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    Read,
    Write,
    /// Both at once, which only an atomic can do.
    Update,
}

impl Sanitizer {
    pub(in crate::cpu) fn watch(
        &self,
        addresses: Range<usize>,
        label: &'static Label,
        view_steps: Vec<usize>,
        is_shared: bool,
    ) {
        self.0.borrow_mut().regions.add(Region::new(addresses, label, view_steps, is_shared));
    }

    /// `size` is that of an element.
    pub(in crate::cpu) fn watch_view(
        &self,
        start: usize,
        size: usize,
        shape: &[usize],
        strides: &[usize],
        label: &'static Label,
    ) {
        if !shape.contains(&0) {
            let steps: Vec<_> =
                zip(shape, strides).map(|(len, stride)| if *len > 1 { stride * size } else { 0 }).collect();
            let last: usize = zip(shape, &steps).map(|(len, step)| (len - 1) * step).sum();
            self.watch(start..start + last + size, label, steps, false);
        }
    }

    /// Stops the thread if this plain access races with an earlier one.
    #[cold]
    #[inline(never)]
    pub(in crate::cpu) fn access(&self, address: usize, size: usize, usage: Use, site: At) {
        let race = self.0.borrow_mut().access(address..address + size, usage, false, site);
        if let Some(race) = race {
            stop(site, Cause::Found(race))
        }
    }

    /// Notes an atomic that has just been done. Its cell is only ever accessed atomically, so it cannot race.
    #[cold]
    #[inline(never)]
    pub(in crate::cpu) fn atomic(&self, thread: &Thread, cell: Range<usize>, usage: Use, order: Ordering, site: At) {
        let mut state = self.0.borrow_mut();
        state.access(cell.clone(), usage, true, site);
        state.synchronise(cell.start, usage, order);
        drop(state);
        // Other threads get a turn: what they do between two atomics can change this one's course.
        thread.vote(Group::Lanes(1), true, site);
    }

    /// Makes the relaxed atomics before it acquire, and those after it release.
    pub(in crate::cpu) fn fence(&self) {
        let state = &mut *self.0.borrow_mut();
        let (thread, own) = (state.running, &mut state.threads[state.running - state.first_thread]);
        own.knows = Some(state.history.record(thread..thread + 1, own.seen.drain(..).map(Some).chain([own.knows])));
        own.fenced = own.knows;
    }
}

impl State {
    fn access(&mut self, addresses: Range<usize>, usage: Use, is_atomic: bool, site: At) -> Option<Fault> {
        let region = self.regions.find(addresses.start)?;
        let (thread, own, history) = (self.running, &self.threads[self.running - self.first_thread], &mut self.history);
        let (is_shared, writes, mut address) = (region.is_shared, usage != Use::Read, addresses.start);
        while address < addresses.end {
            let (word, bytes, next) = region.word(address, addresses.end);
            let unwritten = if is_shared && usage != Use::Write { bytes & !word.written } else { 0 };
            word.written |= if writes { bytes } else { 0 };
            if !is_atomic {
                let is_plainly_before = |history: &super::History, earlier: &Access| {
                    earlier.thread == thread || history.includes(own.block_barrier, earlier.thread, earlier.time)
                };
                let mut races = |earlier: &&Access| {
                    earlier.bytes & bytes != 0
                        && !is_plainly_before(history, earlier)
                        && !history.includes(own.knows, earlier.thread, earlier.time)
                        && !own.knows.is_some_and(|event| {
                            history.leads_to(event, earlier.thread, earlier.time, self.shape.block_size())
                        })
                };
                let racing_write = word.writes.iter().find(&mut races).map(|earlier| (*earlier, true));
                let reads = if writes { &word.reads[..] } else { &[] };
                if let Some((earlier, other_writes)) =
                    racing_write.or_else(|| Some((*reads.iter().find(races)?, false)))
                {
                    let (cell, other) =
                        (region.cell(address, earlier.bytes & bytes), self.other(earlier.thread, earlier.site));
                    return Some(Fault::Race { cell, writes, other, other_writes });
                }
                let access = Access { thread, time: history.now(), site, bytes };
                match writes {
                    true => word.note_write(access),
                    false => word.note_read(access, |earlier| is_plainly_before(history, earlier)),
                }
            }
            if unwritten != 0 && self.unwritten.is_none() {
                let cause = Cause::Found(Fault::Unwritten { cell: region.cell(address, unwritten) });
                self.unwritten = Some((thread - self.first_thread, fault::Fault { site: Some(site), cause }));
            }
            address = next;
        }
        None
    }

    /// Release sequences as in Rust and PTX: an update carries one on, and a store ends it.
    fn synchronise(&mut self, address: usize, usage: Use, order: Ordering) {
        let (thread, own) = (self.running, &mut self.threads[self.running - self.first_thread]);
        let carried = self.released.get(&address).copied().filter(|_| usage != Use::Write);
        match carried {
            Some(_) if matches!(order, Acquire | AcqRel | SeqCst) => {
                own.knows = Some(self.history.record(0..0, [own.knows, carried]));
            }
            Some(event) if own.seen.last() != Some(&event) => own.seen.push(event),
            _ => {}
        }
        if usage == Use::Read {
            return;
        }
        if matches!(order, Release | AcqRel | SeqCst) {
            self.released.insert(address, self.history.record(thread..thread + 1, [own.knows, carried]));
        } else if own.fenced.is_some() {
            self.released.insert(address, self.history.record(0..0, [own.fenced, carried]));
        } else if usage == Use::Write {
            self.released.remove(&address);
        }
    }
}

impl Word {
    fn note_write(&mut self, write: Access) {
        for accesses in [&mut self.writes, &mut self.reads] {
            accesses.retain_mut(|earlier| {
                earlier.bytes &= !write.bytes;
                earlier.bytes != 0
            });
        }
        self.writes.reserve_exact(1);
        self.writes.push(write);
    }

    /// A write that races with a read which `is_before` this one races with this one too, so that can be forgotten.
    fn note_read(&mut self, read: Access, is_before: impl Fn(&Access) -> bool) {
        let is_needless = |earlier: &Access| earlier.bytes & !read.bytes == 0 && is_before(earlier);
        self.reads.pop_if(|last| is_needless(last));
        if self.reads.len() == self.reads.capacity() {
            self.reads.retain(|earlier| !is_needless(earlier));
            self.reads.reserve_exact(self.reads.len() + 1);
        }
        self.reads.push(read);
    }
}
