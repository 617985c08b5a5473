//! Where a thread is in its block and its grid.

use super::needs_thread;
use std::iter::StepBy;
use std::ops::Range;

/// A position or a size along three axes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct Dim {
    /// The axis along which neighbouring threads share a warp.
    pub x: usize,
    /// The second axis.
    pub y: usize,
    /// The third axis.
    pub z: usize,
}

/// The thread's position in its block: CUDA's `threadIdx`.
#[track_caller]
pub fn thread_idx() -> Dim {
    needs_thread("`thread_idx`")
}

/// The block's position in the grid: CUDA's `blockIdx`.
#[track_caller]
pub fn block_idx() -> Dim {
    needs_thread("`block_idx`")
}

/// The size of a block in threads, as `block = ...` gives it: CUDA's `blockDim`.
#[track_caller]
pub fn block_dim() -> Dim {
    needs_thread("`block_dim`")
}

/// The size of the grid in blocks: CUDA's `gridDim`.
#[track_caller]
pub fn grid_dim() -> Dim {
    needs_thread("`grid_dim`")
}

/// The thread's position in the grid: `block_idx() * block_dim() + thread_idx()` along each axis.
#[track_caller]
pub fn global_idx() -> Dim {
    needs_thread("`global_idx`")
}

/// The thread's number in its block, counted along x first. Warps are cut from it.
#[track_caller]
pub fn thread_rank() -> usize {
    needs_thread("`thread_rank`")
}

/// The number of threads in a block.
#[track_caller]
pub fn block_size() -> usize {
    needs_thread("`block_size`")
}

/// The thread's number in its warp: `thread_rank() % 32`.
#[track_caller]
pub fn lane_idx() -> usize {
    needs_thread("`lane_idx`")
}

/// The warp's number in its block: `thread_rank() / 32`.
#[track_caller]
pub fn warp_idx() -> usize {
    needs_thread("`warp_idx`")
}

/// This thread's share of `0..n` when all threads of the grid take turns along x.
#[track_caller]
pub fn grid_stride(n: usize) -> StepBy<Range<usize>> {
    (global_idx().x..n).step_by(grid_dim().x * block_dim().x)
}

/// This thread's share of `0..n` when the threads of its block take turns along x.
#[track_caller]
pub fn block_stride(n: usize) -> StepBy<Range<usize>> {
    (thread_idx().x..n).step_by(block_dim().x)
}
