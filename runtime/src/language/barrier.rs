//! Barriers of a block and of the grid.
#![allow(unused_variables, reason = "the parameters are named for the documentation")]

use super::needs_thread;

/// Waits for every thread of the block, after which each sees what the others wrote before their call.
///
/// Every thread of the block must reach the same call: anything else is a `[divergent-barrier]` error.
#[track_caller]
pub fn sync_threads() {
    needs_thread("`sync_threads`")
}

/// [`sync_threads`], which also tells whether `predicate` is true in any thread of the block.
#[track_caller]
pub fn sync_threads_or(predicate: bool) -> bool {
    needs_thread("`sync_threads_or`")
}

/// [`sync_threads`], which also tells whether `predicate` is true in every thread of the block.
#[track_caller]
pub fn sync_threads_and(predicate: bool) -> bool {
    needs_thread("`sync_threads_and`")
}

/// [`sync_threads`], which also counts the threads of the block in which `predicate` is true.
#[track_caller]
pub fn sync_threads_count(predicate: bool) -> usize {
    needs_thread("`sync_threads_count`")
}

/// A barrier of the block that is true in the one block that reaches it last. That block then sees what every
/// block wrote before its own call.
///
/// Every block must reach it, exactly once. No block waits for another.
#[track_caller]
pub fn last_block() -> bool {
    needs_thread("`last_block`")
}

/// Waits for every thread of the grid, after which each sees what the others wrote before their call.
///
/// All blocks must then be resident at once: a launch of more than the kernel's `max_blocks` is an `Err`.
#[track_caller]
pub fn sync_grid() {
    needs_thread("`sync_grid`")
}

/// Orders this thread's own accesses as other threads see them: CUDA's `__threadfence`. It waits for nobody.
#[track_caller]
pub fn thread_fence() {
    needs_thread("`thread_fence`")
}
