//! A run-time check that failed.

use std::fmt;

/// Which thread failed which check.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Failure {
    /// The kernel, with the arguments of its instance.
    pub kernel: &'static str,
    /// The source file of the check.
    pub file: String,
    /// The line of the check.
    pub line: u32,
    /// The thread's `block_idx()`.
    pub block: [u32; 3],
    /// The thread's `thread_idx()`.
    pub thread: [u32; 3],
    /// What was wrong.
    pub fault: Fault,
}

/// What a failed check found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fault {
    /// An index past the end.
    Index {
        /// The array or slice as the kernel names it. Empty if that is not known.
        name: &'static str,
        /// The index that the thread used.
        index: u64,
        /// The length.
        len: u64,
    },
    /// A range that runs backwards or past the end.
    Range {
        /// The array or slice as the kernel names it. Empty if that is not known.
        name: &'static str,
        /// The first index of the range.
        start: u64,
        /// The index after its last.
        end: u64,
        /// The length.
        len: u64,
    },
    /// An `assert!`, a division by zero, an `unwrap`.
    Message(String),
    /// Two threads access one cell, one of them writes it, and nothing orders the two.
    /// Only a [sanitizing device](crate::Device::sanitizing) finds this and the next two.
    Race {
        /// As the kernel declares it, such as `tile[3][4]`.
        cell: String,
        /// Whether this thread writes it.
        writes: bool,
        /// The access that ran first.
        other: Box<OtherThread>,
        /// Whether that thread writes it.
        other_writes: bool,
    },
    /// Two threads that must reach a barrier or a warp operation together do not.
    Divergence {
        /// Whether it is an operation of a warp or a tile.
        of_lanes: bool,
        /// Where the other one waits.
        other: Box<OtherThread>,
        /// How the two differ, in words.
        how: String,
    },
    /// A read of shared memory that no thread has written.
    Unwritten {
        /// As the kernel declares it.
        cell: String,
    },
}

/// The second thread of a [`Fault`] that takes two.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct OtherThread {
    /// The source file of what it does. Empty if it has returned.
    pub file: &'static str,
    /// The line there, or 0 if it has returned.
    pub line: u32,
    /// Its `block_idx()`.
    pub block: [u32; 3],
    /// Its `thread_idx()`.
    pub thread: [u32; 3],
}

impl fmt::Display for OtherThread {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "thread {} of block {}", position(self.thread), position(self.block))?;
        if self.line > 0 { write!(f, " at {}:{}", self.file, self.line) } else { Ok(()) }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { kernel, file, line, block, thread, fault } = self;
        let (block, thread) = (position(*block), position(*thread));
        write!(f, "kernel `{kernel}` failed at {file}:{line}, in block {block}, thread {thread}: {fault}")
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (name, len) = match self {
            Self::Message(message) => return f.write_str(message),
            Self::Race { cell, writes, other, other_writes } => {
                let [ours, theirs] = [writes, other_writes].map(|writes| if *writes { "writes" } else { "reads" });
                return write!(f, "[data-race] it {ours} `{cell}`, which {other} {theirs}, and nothing orders the two");
            }
            Self::Divergence { of_lanes, other, how } => {
                let tag = if *of_lanes { "divergent-warp-op" } else { "divergent-barrier" };
                return write!(f, "[{tag}] it must meet {other}, but {how}");
            }
            Self::Unwritten { cell } => {
                return write!(f, "[unwritten-shared] it reads `{cell}`, which no thread has written");
            }
            Self::Index { name, index, len } => write!(f, "index {index}").map(|()| (name, len))?,
            Self::Range { name, start, end, len } => write!(f, "range {start}..{end}").map(|()| (name, len))?,
        };
        match name.is_empty() {
            true => write!(f, " is out of bounds for length {len}"),
            false => write!(f, " is out of bounds for `{name}` of length {len}"),
        }
    }
}

/// A position without its trailing zeros.
fn position(position: [u32; 3]) -> String {
    match position {
        [x, 0, 0] => x.to_string(),
        [x, y, 0] => format!("({x}, {y})"),
        [x, y, z] => format!("({x}, {y}, {z})"),
    }
}
