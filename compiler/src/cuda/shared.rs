//! Where each shared memory lies.

use crate::check::shared::{fixed_bytes, shared_alignment, shared_memories};
use crate::ir::{BinaryOp, Expr, Kernel, MemoryId};

/// CUDA's limit on the `__shared__` arrays of a kernel.
const STATIC_LIMIT: u64 = 48 << 10;
/// Of `wp::tile`.
const TILE_BYTES: u64 = 16;

pub(super) struct Placed {
    pub memory: MemoryId,
    /// A launch value, padding included.
    pub bytes: Expr,
    /// Its offset in the dynamic shared memory, a launch value; `None` for an array of its own.
    pub offset: Option<Expr>,
}

pub(super) struct Layout {
    pub memories: Vec<Placed>,
    pub alignment: u64,
    pub dynamic: Expr,
    pub least: u64,
}

impl Layout {
    pub fn of(kernel: &Kernel) -> Self {
        use BinaryOp::*;
        let alignment = shared_alignment(kernel);
        let least = kernel.tile_words().map_or(0, |_| TILE_BYTES.next_multiple_of(alignment));
        let mut layout = Layout { memories: Vec::new(), alignment, dynamic: Expr::usize(0), least };
        let mut memories: Vec<_> =
            shared_memories(kernel).map(|(id, memory)| (id, memory, fixed_bytes(memory, alignment))).collect();
        // Those of constant size come first, so that their offsets are constants.
        memories.sort_by_key(|(_, _, fixed)| fixed.is_none());
        for (id, memory, fixed) in memories {
            let bytes = fixed.map(Expr::usize).unwrap_or_else(|| {
                let unpadded = memory.len.clone().binary(Mul, Expr::usize(memory.element_size));
                unpadded.binary(Add, Expr::usize(alignment - 1)).binary(And, Expr::usize(!(alignment - 1)))
            });
            layout.least = layout.least.saturating_add(fixed.unwrap_or(0));
            let offset = (fixed.is_none() || layout.least > STATIC_LIMIT).then(|| layout.dynamic.clone());
            if offset.is_some() {
                layout.dynamic = layout.dynamic.binary(Add, bytes.clone());
            }
            layout.memories.push(Placed { memory: id, bytes, offset });
        }
        layout
    }
}
