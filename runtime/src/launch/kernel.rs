//! What the macro knows about one instance of a kernel.

use std::ffi::CStr;
use std::fmt::Display;

use super::Slots;
use crate::device::Backend;
use crate::{Device, Error, ErrorKind, Failure, Fault, Result, cpu};

/// One instance of a kernel. It is a `static`, and its address identifies it.
pub struct Kernel {
    /// As the author would name the instance.
    pub name: &'static str,
    pub block: [u32; 3],
    /// The grid's axes from this one on must be 1.
    pub grid_rank: usize,
    /// The GPU code, or why there is none and how to get it.
    pub code: Result<Code, &'static str>,
    /// The `__global__` functions, of which [`Plan::entry`] picks one.
    pub entries: &'static [&'static CStr],
    pub cooperative: bool,
    /// Whether its code for sm_90 and later waits for earlier work by itself.
    pub starts_early: bool,
    /// If it takes tiles or looks back, how many words of the device's table each block needs.
    pub tile_words: Option<u32>,
    /// The bytes of shared memory, static and dynamic, that every launch needs.
    pub least_shared: u64,
    pub uses_tensor_cores: bool,
    /// Whether code with a producer gains from clusters of two blocks along x.
    pub pairs_blocks: bool,
    /// An entry takes these after the context.
    pub tensor_maps: &'static [TensorMap],
    pub checks: &'static [Check],
    /// `None` if the kernel never prints.
    pub print: Option<Print>,
    /// Tests the requirements on the slots and the grid, and appends the derived values to the slots.
    pub plan: unsafe fn(&mut Slots, [u32; 3]) -> Result<Plan, Refusal>,
    pub cpu: cpu::Entry,
}

/// Gives the text of the print with this index, newline included, from the bits of its scalars.
pub type Print = fn(u32, &[u64]) -> String;

pub struct Code {
    /// By architecture, such as 90 for sm_90.
    pub cubins: &'static [(u32, &'static [u8])],
    /// PTX, and the least architecture that runs it.
    pub ptx: (u32, &'static str),
}

/// A view that tiles are copied from or stored to.
pub struct TensorMap {
    /// The first of its slots.
    pub slot: usize,
    pub rank: usize,
    /// Whether a tile's lines are columns of the view.
    pub column_major: bool,
    /// The lines of one copy.
    pub lines: u32,
    /// Whether it copies only the lines that are left over after the whole tiles.
    pub is_edge: bool,
    /// 2, 4 or 8.
    pub element_size: u64,
    pub is_written: bool,
}

/// A run-time check that remains in the GPU code.
pub struct Check {
    /// What the GPU reports: the index of the check's `passed` variable.
    pub id: u32,
    pub file: &'static str,
    pub line: u32,
    pub kind: CheckKind,
}

pub enum CheckKind {
    /// With the name of the array or slice.
    Index(&'static str),
    Range(&'static str),
    /// With the message.
    Holds(&'static str),
}

#[derive(Clone, Copy)]
pub struct Plan {
    pub entry: usize,
    pub dynamic_shared: u64,
}

/// A requirement that does not hold.
pub struct Refusal {
    file: &'static str,
    line: u32,
    reason: Reason,
}

enum Reason {
    Message(String),
    OutOfBounds { block: [u32; 3], thread: [u32; 3], fault: Fault },
}

impl Refusal {
    /// `values` are the arguments that the requirement reads.
    #[cold]
    pub fn message(file: &'static str, line: u32, message: &str, values: &[(&str, &dyn Display)]) -> Self {
        let values: Vec<_> = values.iter().map(|(name, value)| format!("{name} = {value}")).collect();
        let message = if values.is_empty() { message.to_owned() } else { format!("{message} ({})", values.join(", ")) };
        Self { file, line, reason: Reason::Message(message) }
    }

    /// This thread would use this index. `name` may be empty.
    #[cold]
    pub fn out_of_bounds(
        file: &'static str,
        line: u32,
        name: &'static str,
        [block, thread]: [[u64; 3]; 2],
        [index, len]: [u64; 2],
    ) -> Self {
        let [block, thread] = [block, thread].map(|position| position.map(|axis| axis as u32));
        Self { file, line, reason: Reason::OutOfBounds { block, thread, fault: Fault::Index { name, index, len } } }
    }

    pub(super) fn into_error(self, kernel: &Kernel) -> Error {
        let Self { file, line, reason } = self;
        match reason {
            Reason::Message(message) => {
                kernel.refuse(Error::new(ErrorKind::Contract, format!("{file}:{line}: {message}")))
            }
            Reason::OutOfBounds { block, thread, fault } => {
                Failure { kernel: kernel.name, file: file.to_owned(), line, block, thread, fault }.into()
            }
        }
    }
}

impl Kernel {
    /// Loads the code now, so that the first launch need not.
    ///
    /// # Safety
    /// The description must be the macro's.
    pub unsafe fn preload(&'static self, device: &Device) -> Result<()> {
        match device.backend() {
            Backend::Cpu(_) => Ok(()),
            Backend::Gpu(gpu) => gpu.load(self),
        }
    }

    /// How many blocks can be resident at once, with the least shared memory.
    ///
    /// # Safety
    /// The description must be the macro's.
    pub unsafe fn max_blocks(&'static self, device: &Device) -> Result<usize> {
        match device.backend() {
            Backend::Cpu(_) => Ok(cpu::max_blocks(self)),
            Backend::Gpu(gpu) => gpu.max_blocks(self),
        }
    }

    pub(crate) fn threads_per_block(&self) -> u32 {
        self.block.iter().product()
    }

    pub(crate) fn key(&'static self) -> u64 {
        std::ptr::from_ref(self).addr() as u64
    }

    /// Says which launch `error` prevents.
    #[cold]
    pub(crate) fn refuse(&self, error: Error) -> Error {
        error.during(format_args!("cannot launch `{}`", self.name))
    }

    #[inline]
    pub(crate) fn check_shared(&self, bytes: u64, limit: u64) -> Result<()> {
        if bytes <= limit {
            return Ok(());
        }
        let message = format!("it needs {bytes} bytes of shared memory, and this device gives a block {limit}");
        Err(self.refuse(Error::unavailable(message)))
    }

    pub(crate) fn check_resident(&self, grid: [u32; 3], largest: usize) -> Result<()> {
        let blocks: u64 = grid.into_iter().map(u64::from).product();
        if blocks <= largest as u64 {
            return Ok(());
        }
        let message = format!(
            "`sync_grid()` needs all {blocks} blocks resident at once, and this device holds {largest}; \
             launch at most that many and let each loop"
        );
        Err(self.refuse(Error::new(ErrorKind::TooManyBlocks { largest }, message)))
    }
}
