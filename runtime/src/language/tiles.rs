//! Single-pass scans: each block learns what the blocks before it have found, within one launch.
#![allow(unused_variables, reason = "the parameters are named for the documentation")]

use super::needs_thread;

/// A barrier of the block that gives the number of its tile. Tiles count from 0 in the order in which blocks start.
///
/// In a kernel that calls this or looks back, `block_idx().x` is that number too, and the grid has one axis.
/// Every block must reach it, exactly once.
#[track_caller]
pub fn next_tile() -> usize {
    needs_thread("`next_tile`")
}

/// A barrier of the block that combines the `total`s of all earlier tiles, in order. Tile 0 gets `identity`.
///
/// A tile's total is the one that its first thread gives. `op` must be associative. How it groups the totals depends
/// only on the size of the block, so floats give the same bits on every run. It orders no memory between blocks.
///
/// Every block must look back exactly once. The block must be whole warps, and `T` plain data.
///
/// ```
/// use warpproof::prelude::*;
///
/// #[gpu_kernel(block = 64)]
/// fn zeros_before(x: &[u32], before: &mut [u32]) {
///     let tile = next_tile();
///     let zeros = sync_threads_count(x[tile * 64 + thread_idx().x] == 0) as u32;
///     let earlier = look_back(zeros, 0, |a, b| a + b);
///     if thread_idx().x == 0 {
///         before[tile] = earlier;
///     }
/// }
///
/// let device = Device::cpu();
/// let mut before = device.zeros(3)?;
/// zeros_before::launch(&device, blocks(3), &device.zeros(192)?, &mut before)?;
/// assert_eq!(before.to_vec()?, [0, 64, 128]);
/// # Ok::<(), warpproof::Error>(())
/// ```
#[track_caller]
pub fn look_back<T: Copy>(total: T, identity: T, op: impl Fn(T, T) -> T) -> T {
    needs_thread("`look_back`")
}

/// `N` [`look_back`]s side by side, as a radix sort needs for its digits. Each of the block's first `N` threads gets
/// the `total`s of the threads of its rank in all earlier tiles. Any other thread gets `identity`.
#[track_caller]
pub fn look_back_each<const N: usize, T: Copy>(total: T, identity: T, op: impl Fn(T, T) -> T + Copy) -> T {
    needs_thread("`look_back_each`")
}
