//! Makes a launch of the solver's model, and runs it.

use crate::check::arithmetic::{Model, Symbol};
use crate::check::slice::Slice;
use crate::check::symbolic::Trace;
use crate::interpreter::{self, Act, Fault, Launch, Part, Simulation};
use crate::ir::{
    ArgumentKind, Collective, Constant, Kernel, MAX_BUFFER_BYTES, MAX_GRID, Memory, MemoryId, Scalar, SiteId, Space,
};
use std::collections::{BTreeMap, BTreeSet};

/// A buffer whose length steers nothing is made at least this long, so that no check gets in the way.
pub const AMPLE: i128 = 1 << 20;

/// What the buffers hold, apart from the cells that the model chose.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Filling {
    /// Numbers that look random, below this.
    Below(u64),
    /// All bits set, as a mark for "none" often is.
    Ones,
    /// Each element's own index.
    Indices,
    /// Small numbers, half of them negative.
    Signed,
    /// Numbers that look random in all their bits.
    Wide,
}

/// A launch, the blocks of it that are run, and what its buffers hold.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trial {
    pub launch: Launch,
    pub blocks: Vec<[u32; 3]>,
    first_thread: u32,
    /// By memory and offset in bytes.
    cells: BTreeMap<(MemoryId, u64), i128>,
    pub(super) filling: Filling,
    /// The buffers that hold indices into others. Wild values there would only make checks fail.
    pub(super) tame: BTreeSet<MemoryId>,
}

pub struct Witness<'k> {
    pub trial: Trial,
    pub fault: Fault<'k>,
    /// A condition that had failed by then, and past which its thread went on.
    pub overrun: Option<SiteId>,
    /// The buffers whose contents the run has looked at.
    pub data: Vec<MemoryId>,
}

impl Trial {
    /// `None` if the launcher would refuse it. The `steering` lengths are those that decide a branch.
    pub(super) fn new(
        trace: &Trace,
        model: &mut Model,
        steering: &BTreeSet<Symbol>,
        tame: &BTreeSet<MemoryId>,
    ) -> Option<Self> {
        let (kernel, inputs, symbols) = (trace.kernel, &trace.inputs, &trace.theory.symbols);
        let chosen = model.entries();
        let mut position = |axes: [Symbol; 3], twin: bool| {
            axes.map(|axis| model.value(symbols, if twin { axis.twin() } else { axis }) as u32)
        };
        let (grid, mut blocks) = (position(inputs.grid, false), vec![position(inputs.block, false)]);
        if chosen.iter().any(|(symbol, _)| inputs.block.map(Symbol::twin).contains(symbol)) {
            blocks.push(position(inputs.block, true));
            blocks.dedup();
        }
        let first_thread = model.evaluate(symbols, &trace.rank())? as u32;
        let arguments = kernel.arguments.iter().map(|(id, argument)| match argument.kind {
            _ if argument.ty.is_float() && !argument.ty.is_pair() => Constant::float(argument.ty, 1.0),
            ArgumentKind::Address => Constant::new(argument.ty, (id.index() as i128 + 1) << 40),
            _ => Constant::new(argument.ty, model.value(symbols, inputs.arguments[id.index()])),
        });
        let mut launch = Launch { grid, arguments: arguments.collect() };
        lay_out_views(kernel, &mut launch)?;
        let free = |at: &usize| inputs.is_length(inputs.arguments[*at]) && !steering.contains(&inputs.arguments[*at]);
        let free: Vec<usize> = (0..launch.arguments.len()).filter(free).collect();
        for group in [&free[..]].into_iter().chain(free.chunks(1)) {
            let mut longer = launch.clone();
            group.iter().for_each(|&at| longer.arguments[at].value = launch.arguments[at].value.max(AMPLE));
            if longer.meets(&kernel.contracts) {
                launch = longer;
            }
        }
        let mut cells = BTreeMap::new();
        for (symbol, value) in chosen {
            let Some((_, memory, place)) = trace.reads.iter().find(|read| read.0.index() == symbol.index()) else {
                continue;
            };
            if let [offset] = &place[..] {
                let offset = if symbol.is_twin() { offset.rename(Symbol::twin) } else { offset.clone() };
                cells.insert((*memory, model.evaluate(symbols, &offset)? as u64), value);
            }
        }
        if spans_grid(kernel) {
            // The model's first block is to be the last, where it says so.
            let last = blocks[if model.value(symbols, inputs.last) == 1 { 0 } else { blocks.len() - 1 }];
            blocks = launch.blocks().take(4096).filter(|block| *block != last).chain([last]).collect();
        }
        let can_exist = |(_, memory): (_, &Memory)| {
            let len = launch.evaluate(&memory.len).map_or(0, |len| len.value);
            len.saturating_mul(memory.element_size.into()) <= MAX_BUFFER_BYTES.into()
        };
        kernel.memories.iter().all(can_exist).then_some(())?;
        let inside =
            blocks.iter().all(|block| (0..3).all(|axis| block[axis] < grid[axis] && grid[axis] <= MAX_GRID[axis]));
        let trial = Trial { launch, blocks, first_thread, cells, filling: Filling::Below(8), tame: tame.clone() };
        (inside && trial.launch.meets(&kernel.contracts)).then_some(trial)
    }

    /// Runs it until a fault is `wanted`, and takes the steps off `budget`.
    pub(super) fn run<'k>(
        &self,
        kernel: &'k Kernel,
        slice: &Slice,
        wanted: &dyn Fn(&Fault) -> bool,
        most_steps: u64,
        budget: &mut u64,
    ) -> Option<Witness<'k>> {
        let simulation = Simulation {
            launch: &self.launch,
            contents: &|memory, offset, ty| self.content(kernel, memory, offset, ty),
            blocks: self.blocks.clone(),
            first_thread: self.first_thread,
            most_steps: most_steps.min(*budget),
            stops: wanted,
        };
        let report = interpreter::run_part(kernel, &simulation, &|statement| match slice.contains(statement) {
            true => Part::Whole,
            false if slice.has_place(statement) => Part::Place,
            false => Part::Nothing,
        });
        *budget = budget.saturating_sub(report.steps + 2000);
        let at = report.faults.iter().position(wanted)?;
        let overrun = report.faults[..at].iter().find_map(|fault| match fault {
            Fault::FailedCheck { bound: None, at, .. } if kernel.has_collectives() => Some(at.statement.site),
            _ => None,
        });
        let is_unchecked = |act: &Act| act.statement.kind.access().is_some_and(|access| access.unchecked);
        let broken_promise = report.faults[..at].iter().any(|fault| match fault {
            Fault::Race { first, second, .. } => is_unchecked(first) || is_unchecked(second),
            Fault::Outside { at, .. } => is_unchecked(at),
            _ => false,
        });
        // Past a failed `assert!`, or on data that `unsafe` code rules out, only a race still matters.
        let is_meant = overrun.is_none() && !broken_promise;
        let fault =
            report.faults.into_iter().nth(at).filter(|fault| is_meant || matches!(fault, Fault::Race { .. }))?;
        Some(Witness { trial: self.clone(), fault, overrun, data: slice.buffers(kernel) })
    }

    /// What a buffer holds before the launch.
    pub fn content(&self, kernel: &Kernel, memory: MemoryId, offset: u64, ty: Scalar) -> Constant {
        let index = offset / ty.size();
        if let Space::Global { sorted: true, .. } = kernel.memories[memory].space {
            // Ranges of three elements, as far as the chosen cells allow.
            let chosen = || self.cells.range((memory, 0)..=(memory, u64::MAX));
            let floor = chosen().filter(|(place, _)| place.1 <= offset).map(|(_, value)| *value).max().unwrap_or(0);
            let ceiling =
                chosen().filter(|(place, _)| place.1 >= offset).map(|(_, value)| *value).min().unwrap_or(ty.range().1);
            return Constant::new(ty, (3 * i128::from(index)).min(ceiling).max(floor));
        }
        if let Some(value) = self.cells.get(&(memory, offset)) {
            return Constant::new(ty, *value);
        }
        let random = (index + 977 * memory.index() as u64)
            .wrapping_mul(0x9e37_79b9_7f4a_7c15)
            .rotate_left(23)
            .wrapping_mul(0x2545_f491_4f6c_dd1d)
            .rotate_right(24);
        let is_float = ty.is_float() && !ty.is_pair();
        let value: i128 = match self.filling {
            Filling::Ones | Filling::Signed | Filling::Wide if self.tame.contains(&memory) => (random % 8).into(),
            Filling::Below(limit) if is_float => {
                return Constant::float(ty, ((random % limit) as f64 - (limit / 4) as f64) / 2.0);
            }
            Filling::Below(limit) => (random % limit).into(),
            Filling::Indices => index.into(),
            Filling::Ones => u64::MAX.into(),
            Filling::Signed => i128::from(random % 8) - 4,
            Filling::Wide if is_float => (random as i16).into(),
            Filling::Wide => random.into(),
        };
        if is_float { Constant::float(ty, value as f64) } else { Constant::new(ty, value) }
    }
}

/// Makes each view a packed array, whose elements are sure to be distinct.
fn lay_out_views(kernel: &Kernel, launch: &mut Launch) -> Option<()> {
    for (_, memory) in kernel.memories.iter() {
        let Space::Global { view: Some(view), .. } = &memory.space else { continue };
        let mut size: i128 = 1;
        for (extent, stride) in view.shape.iter().zip(&view.strides).rev() {
            launch.arguments[stride.index()].value = size;
            size = size.checked_mul(launch.arguments[extent.index()].value.max(1)).filter(|size| *size < 1 << 44)?;
        }
    }
    Some(())
}

/// Whether a block's course depends on all the others having run.
pub fn spans_grid(kernel: &Kernel) -> bool {
    kernel.calls(Collective::LastBlock) || kernel.is_cooperative()
}
