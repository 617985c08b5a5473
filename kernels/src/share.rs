//! Device functions that the kernels share, for kernels of your own too.

use warpproof::prelude::*;

/// The loads that a thread has in flight.
#[gpu_device]
pub const CHUNKS_AT_ONCE: usize = 4;

/// Folds this thread's share of `len` elements, in rising order of their indices, which `step` also gets.
///
/// `chunk(i)` loads the `N` elements from `i` on, and `element(i)` loads one.
#[gpu_device]
pub fn fold_share<const N: usize, E: Copy, A: Copy>(
    len: usize,
    chunk: impl Fn(usize) -> [E; N],
    element: impl Fn(usize) -> E,
    start: A,
    step: impl Fn(A, E, usize) -> A,
) -> A {
    let (mut folded, row) = (start, block_dim().x * N);
    let tile_len = row * CHUNKS_AT_ONCE;
    for tile in (block_idx().x..len / tile_len).step_by(grid_dim().x) {
        let first = tile * tile_len + thread_idx().x * N;
        let chunks = [chunk(first), chunk(first + row), chunk(first + 2 * row), chunk(first + 3 * row)];
        #[unroll]
        for (number, chunk) in chunks.iter().enumerate() {
            #[unroll]
            for (place, value) in chunk.iter().enumerate() {
                folded = step(folded, *value, first + number * row + place);
            }
        }
    }
    for index in (len / tile_len * tile_len + global_idx().x..len).step_by(grid_dim().x * block_dim().x) {
        folded = step(folded, element(index), index);
    }
    folded
}

/// How many blocks of `threads` to launch for [`fold_share`] with chunks of 16 bytes. It depends on the length alone,
/// and so does the order of a sum.
pub fn blocks_for<T>(len: usize, threads: usize, most: usize) -> usize {
    len.div_ceil(threads * CHUNKS_AT_ONCE * (16 / size_of::<T>()).max(1)).clamp(1, most)
}

/// Combines a value that is the same in each warp: over the warps before the caller's, and over all.
///
/// It has one barrier, where a general scan of the block has two, so a kernel can call it only once.
#[gpu_device]
pub fn across_warps<T: Copy>(of_warp: T, identity: T, op: impl Fn(T, T) -> T) -> (T, T) {
    #[shared]
    let mut of_warps: [T; 32];
    if lane_idx() == 0 {
        of_warps[warp_idx()] = of_warp;
    }
    sync_threads();
    let (mut earlier, mut total) = (identity, identity);
    #[unroll]
    for warp in 0..block_size() / 32 {
        if warp == warp_idx() {
            earlier = total;
        }
        total = op(total, of_warps[warp]);
    }
    (earlier, total)
}
