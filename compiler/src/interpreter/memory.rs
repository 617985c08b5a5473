//! The cells of memory, each with the accesses that a later one must be ordered after.

use super::thread::Thread;
use super::{Act, Block, Fault, Machine};
use crate::ir::{Access, Constant, MemoryId, Scalar, Space, WARP};
use std::collections::BTreeMap;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    Read,
    Write,
    AtomicLoad,
    AtomicStore,
    AtomicTally,
    AtomicOther,
}

/// By offset in bytes.
pub(super) type Cells<'a> = BTreeMap<u64, Cell<'a>>;

#[derive(Clone, Default)]
pub(super) struct Cell<'a> {
    /// `None` until it is written.
    bits: Option<u64>,
    /// The accesses since the last plain write and that one, by mode.
    history: Vec<(Mode, Vec<Touch<'a>>)>,
}

/// An access, and when it took place.
#[derive(Clone)]
struct Touch<'a> {
    act: Act<'a>,
    /// The linear numbers of the block and the thread.
    block: u64,
    rank: u32,
    grid_epoch: u32,
    block_epoch: u32,
    warp_epoch: u32,
    /// Its block had yet to call `last_block()`.
    early: bool,
}

impl Touch<'_> {
    fn happens_before(&self, now: &Touch, block: &Block, thread: &Thread) -> bool {
        if self.grid_epoch < now.grid_epoch {
            return true;
        }
        if self.block != now.block {
            return self.early && block.last == Some(true);
        }
        let same_warp = self.rank / WARP == now.rank / WARP;
        self.rank == now.rank
            || self.block_epoch < now.block_epoch
            || (same_warp && self.warp_epoch < thread.seen[(self.rank % WARP) as usize])
    }
}

impl<'a> Machine<'a, '_> {
    /// Looks for faults in an access, and gives the offset at which it starts unless it does not take place.
    pub(super) fn touch(
        &mut self,
        block: &mut Block<'a>,
        thread: &Thread,
        access: &Access,
        mode: Mode,
    ) -> Option<Option<u64>> {
        if self.value(block, thread, &access.guard)?.value == 0 {
            return Some(None);
        }
        let (id, memory) = (access.memory, &self.kernel.memories[access.memory]);
        let (mut start, mut inside) = (access.offset as i128, true);
        for term in &access.terms {
            start += self.value(block, thread, &term.index)?.value * term.stride as i128;
        }
        if let Space::Global { view: Some(view), .. } = &memory.space {
            let argument = |id: &crate::ir::ArgumentId| self.simulation.launch.arguments[id.index()].value;
            for ((coordinate, extent), stride) in access.coordinates.iter().zip(&view.shape).zip(&view.strides) {
                let coordinate = self.value(block, thread, coordinate)?.value;
                inside &= coordinate < argument(extent);
                start = start.saturating_add(coordinate.saturating_mul(argument(stride) * memory.element_size as i128));
            }
        }
        if !inside || start < 0 || start > self.sizes[id.index()].unwrap_or(u64::MAX / 2) as i128 - access.size as i128
        {
            self.fault(Fault::Outside { memory: id, at: thread.act(self.program, block) });
            return Some(None);
        }
        let start = start as u64;
        if matches!(memory.space, Space::Shared)
            || (matches!(memory.space, Space::Global { .. }) && self.program.written.contains(&id))
        {
            let ([x, y, z], [width, height, _]) = (block.index, self.simulation.launch.grid);
            let now = Touch {
                act: thread.act(self.program, block),
                block: (z as u64 * height as u64 + y as u64) * width as u64 + x as u64,
                rank: thread.rank,
                grid_epoch: self.epoch,
                block_epoch: block.epoch,
                warp_epoch: thread.seen[(thread.rank % WARP) as usize],
                early: block.last.is_none(),
            };
            let mut offset = start;
            while offset < start + access.size {
                self.touch_cell(block, thread, (id, offset), mode, &now);
                offset += self.program.grain[id.index()];
            }
        }
        Some(Some(start))
    }

    fn touch_cell(
        &mut self,
        block: &mut Block<'a>,
        thread: &Thread,
        (memory, offset): (MemoryId, u64),
        mode: Mode,
        now: &Touch<'a>,
    ) {
        use Mode::*;
        let shared = matches!(self.kernel.memories[memory].space, Space::Shared);
        let mut all = std::mem::take(&mut if shared { &mut block.shared } else { &mut self.global }[memory.index()]);
        let cell = all.entry(offset).or_default();
        self.report.steps += 10;
        for (earlier, touches) in &cell.history {
            let race = match (*earlier, mode) {
                (Read | AtomicLoad, Read | AtomicLoad) => continue,
                (Read | Write, _) | (_, Read | Write) => true,
                (AtomicTally, AtomicLoad | AtomicStore) | (AtomicLoad | AtomicStore, AtomicTally) => false,
                _ => continue,
            };
            self.report.steps += touches.len() as u64 / 4;
            if let Some(other) = touches.iter().find(|other| !other.happens_before(now, block, thread)) {
                let (first, second) = (other.act.clone(), now.act.clone());
                self.fault(if race {
                    Fault::Race { memory, offset, first, second }
                } else {
                    Fault::UnorderedAtomics { memory, offset, first, second }
                });
            }
        }
        if shared && cell.bits.is_none() && !matches!(mode, Write | AtomicStore) {
            self.fault(Fault::Unwritten { memory, offset, read: now.act.clone() });
        }
        if matches!(mode, Write) {
            cell.history.clear();
        }
        match cell.history.iter_mut().find(|entry| entry.0 as u8 == mode as u8) {
            Some((_, touches)) => {
                // What is ordered after this access is also ordered after those that are before it.
                while touches
                    .pop_if(|last| last.happens_before(now, block, thread) && (last.early == now.early || shared))
                    .is_some()
                {}
                touches.push(now.clone());
            }
            None => cell.history.push((mode, vec![now.clone()])),
        }
        (if shared { &mut block.shared } else { &mut self.global })[memory.index()] = all;
    }

    pub(super) fn read(&self, block: &Block, thread: &Thread, id: MemoryId, start: u64, ty: Scalar) -> Constant {
        let (memory, size) = (&self.kernel.memories[id], ty.size());
        let grain =
            if matches!(memory.space, Space::Constant(_)) { 1 } else { self.program.grain[id.index()].min(size) };
        let (mut bits, mut at) = (0, 0);
        while at < size {
            let offset = start + at;
            let part = match &memory.space {
                Space::Constant(bytes) => bytes[offset as usize].into(),
                Space::Local => thread.locals.get(&(id.index(), offset)).copied().unwrap_or(0),
                Space::Shared => block.shared[id.index()].get(&offset).and_then(|cell| cell.bits).unwrap_or(0),
                _ => self.global[id.index()].get(&offset).and_then(|cell| cell.bits).unwrap_or_else(|| {
                    let unit = memory.scalar.filter(|unit| unit.size() >= grain).unwrap_or(ty);
                    let within = offset % unit.size();
                    ((self.simulation.contents)(id, offset - within, unit).value >> (8 * within)) as u64
                }),
            };
            bits |= (part as i128 & ((1 << (8 * grain)) - 1)) << (8 * at);
            at += grain;
        }
        Constant::new(ty, bits)
    }

    pub(super) fn write(
        &mut self,
        block: &mut Block<'a>,
        thread: &mut Thread,
        id: MemoryId,
        start: u64,
        value: Constant,
    ) {
        let (space, size, mut at) = (&self.kernel.memories[id].space, value.ty.size(), 0);
        while at < size {
            let bits = (value.value >> (8 * at)) as u64;
            match space {
                Space::Local => drop(thread.locals.insert((id.index(), start + at), bits)),
                Space::Shared => block.shared[id.index()].entry(start + at).or_default().bits = Some(bits),
                _ => self.global[id.index()].entry(start + at).or_default().bits = Some(bits),
            }
            at += self.program.grain[id.index()];
        }
        if matches!(space, Space::Global { .. }) {
            self.report.stores.push((id, start, value));
        }
    }
}
