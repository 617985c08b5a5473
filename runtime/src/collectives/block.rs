//! Collectives of a block. Each has two barriers: one hands values over, and one keeps the next call from overwriting
//! what is still being read.

use super::warp::{fold_in_order, fold_in_pairs, warp_inclusive_scan};
use crate::prelude::*;

#[gpu_device]
const MAX_WARPS: usize = 32;

/// Combines the `value` of each warp's first lane.
#[gpu_device]
fn reduce_warps<T: Copy>(value: T, op: impl Fn(T, T) -> T) -> T {
    #[shared]
    let mut of_warp: [T; MAX_WARPS];
    #[shared]
    let mut of_block: T;

    if lane_idx() == 0 {
        of_warp[warp_idx()] = value;
    }
    sync_threads();
    if thread_rank() == 0 {
        let mut total = value;
        #[unroll]
        for warp in 1..block_size() / 32 {
            total = op(total, of_warp[warp]);
        }
        of_block = total;
    }
    sync_threads();
    of_block
}

/// Combines the `value` of each warp's last lane: over the warps before the caller's, and over all. The first of the
/// two means nothing in the first warp.
#[gpu_device]
fn scan_warps<T: Copy>(value: T, op: impl Fn(T, T) -> T) -> (T, T) {
    #[shared]
    let mut of_warp: [T; MAX_WARPS];

    if lane_idx() == 31 {
        of_warp[warp_idx()] = value;
    }
    sync_threads();
    let mut total = of_warp[0];
    let mut earlier = total;
    #[unroll]
    for warp in 1..block_size() / 32 {
        if warp == warp_idx() {
            earlier = total;
        }
        total = op(total, of_warp[warp]);
    }
    sync_threads();
    (earlier, total)
}

/// The values of a block, combined in the order of its threads. Every thread gets the result.
#[gpu_device]
pub fn block_reduce<T: Copy>(value: T, op: impl Fn(T, T) -> T + Copy) -> T {
    reduce_warps(fold_in_order(tile::<32>(), value, op), op)
}

#[gpu_device]
fn reduce_commutative<T: Copy>(value: T, op: impl Fn(T, T) -> T + Copy) -> T {
    reduce_warps(fold_in_pairs(tile::<32>(), value, op), op)
}

/// The sum over a block, in every thread.
#[gpu_device]
pub fn block_sum<T: Scalar>(value: T) -> T {
    reduce_commutative(value, |a, b| a + b)
}

/// The greatest value of a block, in every thread. It is a NaN only if all are.
#[gpu_device]
pub fn block_max<T: Scalar>(value: T) -> T {
    reduce_commutative(value, |a, b| a.greater(b))
}

/// The least value of a block, in every thread. It is a NaN only if all are.
#[gpu_device]
pub fn block_min<T: Scalar>(value: T) -> T {
    reduce_commutative(value, |a, b| a.lesser(b))
}

/// The values of the threads up to and including the caller, combined in order, and then those of the whole block.
#[gpu_device]
pub fn block_inclusive_scan<T: Copy>(value: T, op: impl Fn(T, T) -> T + Copy) -> (T, T) {
    let in_warp = warp_inclusive_scan(value, op);
    let (earlier_warps, total) = scan_warps(in_warp, op);
    (if warp_idx() == 0 { in_warp } else { op(earlier_warps, in_warp) }, total)
}

/// The values of the threads before the caller, combined in order, and then those of the whole block. For the first
/// thread the former is `identity`.
#[gpu_device]
pub fn block_exclusive_scan<T: Copy>(value: T, identity: T, op: impl Fn(T, T) -> T + Copy) -> (T, T) {
    let in_warp = warp_inclusive_scan(value, op);
    let earlier_lanes = shuffle_up(in_warp, 1);
    let (earlier_warps, total) = scan_warps(in_warp, op);
    let earlier = match (warp_idx(), lane_idx()) {
        (0, 0) => identity,
        (0, _) => earlier_lanes,
        (_, 0) => earlier_warps,
        _ => op(earlier_warps, earlier_lanes),
    };
    (earlier, total)
}

/// The sum over the threads up to and including the caller, and the sum over the block.
#[gpu_device]
pub fn block_inclusive_sum<T: Scalar>(value: T) -> (T, T) {
    block_inclusive_scan(value, |a, b| a + b)
}

/// The sum over the threads before the caller, and the sum over the block.
#[gpu_device]
pub fn block_exclusive_sum<T: Scalar>(value: T) -> (T, T) {
    block_exclusive_scan(value, T::ZERO, |a, b| a + b)
}

/// The `value` of the thread whose [`thread_rank`] is `source`, in every thread.
///
/// All must name the same thread, or the call is a race. One past the end of the block is a failed check.
#[gpu_device]
pub fn block_broadcast<T: Copy>(value: T, source: usize) -> T {
    #[shared]
    let mut chosen: T;

    assert!(source < block_size(), "the source of `block_broadcast` is no thread of the block");
    if thread_rank() == source {
        chosen = value;
    }
    sync_threads();
    let value = chosen;
    sync_threads();
    value
}
