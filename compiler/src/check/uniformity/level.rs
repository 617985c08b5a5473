//! The lattice: how large a group of threads is sure to agree.

use crate::ir::{SiteId, WARP};
use std::cmp::Reverse;

/// A greater level is a smaller group.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Level {
    Grid,
    Block,
    /// Aligned runs of this many threads, a power of two below the block's size:
    /// 128 for a warpgroup, 32 for a warp, fewer for a tile, 1 for a thread.
    Lanes(Reverse<u32>),
}

impl Level {
    /// The level of runs of `width` threads in a block of `threads`.
    pub fn lanes(width: u32, threads: u32) -> Self {
        if width >= threads { Level::Block } else { Level::Lanes(Reverse(width)) }
    }

    /// The largest runs within which `values`, one for each thread of a block, agree.
    pub fn of<T: PartialEq>(values: &[T]) -> Self {
        let edges = (1..values.len()).filter(|&at| values[at] != values[at - 1]).fold(0, |edges, at| edges | at);
        if edges == 0 { Level::Grid } else { Level::Lanes(Reverse(1 << edges.trailing_zeros())) }
    }

    /// Those who may disagree at this level, for a message.
    pub fn parties(self) -> String {
        match self {
            Level::Grid | Level::Block => "blocks".into(),
            Level::Lanes(Reverse(1)) => "threads".into(),
            Level::Lanes(Reverse(width)) if width >= WARP => "warps".into(),
            Level::Lanes(Reverse(width)) => format!("groups of {width} lanes"),
        }
    }
}

/// Why a value is no more uniform than it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Origin {
    ThreadIdx,
    BlockIdx,
    SharedLoad(SiteId),
    AtomicLoad(SiteId),
    /// The result of an atomic update, a shuffle, a vote or inline PTX.
    Result(SiteId),
    /// It was assigned where the condition at this site had parted the threads.
    AssignedUnder(SiteId),
}

/// A level, and the reason for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Taint {
    pub level: Level,
    pub origin: Option<Origin>,
}

impl Taint {
    pub const NONE: Taint = Taint { level: Level::Grid, origin: None };

    pub fn new(level: Level, origin: Origin) -> Self {
        Taint { level, origin: Some(origin) }
    }

    pub fn join(self, other: Self) -> Self {
        if other.level > self.level { other } else { self }
    }
}
