//! One step of a graph.

use crate::launch::{Kernel, OwnedSlots, Plan};

/// Its addresses are in allocations that the graph owns, and a launch's requirements have been tested.
pub(crate) enum Command {
    Launch { kernel: &'static Kernel, grid: [u32; 3], slots: OwnedSlots, plan: Plan },
    Clear { address: u64, bytes: usize },
    Copy { to: u64, from: u64, bytes: usize },
}

impl Command {
    pub fn kernel(&self) -> Option<&'static Kernel> {
        match self {
            Self::Launch { kernel, .. } => Some(kernel),
            _ => None,
        }
    }
}
