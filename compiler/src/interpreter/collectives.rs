//! The operations that a group of threads does together.

use super::thread::Thread;
use super::{Block, Machine};
use crate::ir::{Collective, Constant, ShuffleMode, StatementKind, WARP};

impl<'a> Machine<'a, '_> {
    /// Carries out each collective at which its whole group waits. Returns whether there was any.
    pub(super) fn meet(&mut self, block: &mut Block<'a>, threads: &mut [Thread]) -> bool {
        use Collective::*;
        let (mut first, mut met) = (0, false);
        while first < threads.len() {
            let Some(StatementKind::Collective { op, operands, result }) = threads[first].awaited(self.program) else {
                first += 1;
                continue;
            };
            let width = match *op {
                SyncWarp { width } | Shuffle { width, .. } | Ballot { width } | Any { width } | All { width } => {
                    width as usize
                }
                Match { .. } => WARP as usize,
                Post | Peek => 1,
                _ => threads.len(),
            };
            let group = threads.get_mut(first..first + width).filter(|_| first % width == 0 && *op != SyncGrid);
            let Some(group) = group.filter(|group| group.iter().all(|thread| thread.is_with(&group[0], self.program)))
            else {
                first += 1;
                continue;
            };
            let operand = |at: usize| -> Vec<i128> {
                let values = group
                    .iter()
                    .filter_map(|thread| operands.get(at).map(|operand| self.value(block, thread, operand)));
                values.map(|value| value.map_or(0, |value| value.value)).collect()
            };
            let (given, lanes) = (operand(0), operand(1));
            self.order(block, group, *op);
            let count = given.iter().filter(|value| **value != 0).count();
            for (lane, thread) in group.iter_mut().enumerate() {
                let value = match op {
                    SyncOr | Any { .. } => (count > 0).into(),
                    SyncAnd | All { .. } => (count == width).into(),
                    SyncCount => count as i128,
                    Ballot { .. } => given.iter().rev().fold(0, |bits, vote| bits << 1 | vote),
                    Match { bits } => {
                        let is_same = |other: &i128| (other ^ given[lane]).trailing_zeros() >= *bits;
                        given.iter().rev().fold(0, |same, other| same << 1 | i128::from(is_same(other)))
                    }
                    Shuffle { mode, .. } => {
                        let (own, by) = (lane as i128, lanes[lane]);
                        let source = match mode {
                            ShuffleMode::Lane => by,
                            ShuffleMode::Up => own - by,
                            ShuffleMode::Down => own + by,
                            ShuffleMode::Xor => own ^ by,
                        };
                        given[if (0..width as i128).contains(&source) { source as usize } else { lane }]
                    }
                    _ => (block.last == Some(true)).into(),
                };
                if let Some(result) = result {
                    thread.variables[result.index()] = Constant::new(self.kernel.variables[*result].ty, value);
                }
                thread.resume();
            }
            self.report.steps += 4 * width as u64;
            (first, met) = (first + width, true);
        }
        met
    }

    /// Records what a collective puts in order.
    fn order(&mut self, block: &mut Block, group: &mut [Thread], op: Collective) {
        match op {
            Collective::SyncWarp { .. } => {
                let mut seen = [0; WARP as usize];
                for thread in group.iter_mut() {
                    thread.seen[(thread.rank % WARP) as usize] += 1;
                    let mut lane = 0;
                    while lane < WARP as usize {
                        seen[lane] = if thread.seen[lane] > seen[lane] { thread.seen[lane] } else { seen[lane] };
                        lane += 1;
                    }
                }
                group.iter_mut().for_each(|thread| thread.seen = seen);
            }
            Collective::LastBlock => {
                self.arrived += 1;
                (block.epoch, block.last) =
                    (block.epoch + 1, Some(self.arrived == self.simulation.launch.block_count()));
            }
            Collective::SyncThreads
            | Collective::SyncOr
            | Collective::SyncAnd
            | Collective::SyncCount
            | Collective::NextTile
            | Collective::LookBack { .. } => block.epoch += 1,
            _ => {}
        }
    }
}
