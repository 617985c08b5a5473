//! Collectives of a warp or a tile. They are shuffles only: no memory and no barrier.

use crate::prelude::*;

/// Leaves the result in the tile's first lane.
#[gpu_device]
pub(super) fn fold_in_order<T: Copy, const W: usize>(lanes: Lanes<W>, mut value: T, op: impl Fn(T, T) -> T) -> T {
    #[unroll]
    for step in 0..W.trailing_zeros() {
        let distance = 1 << step;
        let later = lanes.shuffle_down(value, distance);
        if lanes.lane_idx() + distance < W {
            value = op(value, later);
        }
    }
    value
}

/// [`fold_in_order`] for a commutative operator, which needs no test of the lane.
#[gpu_device]
pub(super) fn fold_in_pairs<T: Copy, const W: usize>(lanes: Lanes<W>, mut value: T, op: impl Fn(T, T) -> T) -> T {
    #[unroll]
    for step in 0..W.trailing_zeros() {
        value = op(value, lanes.shuffle_xor(value, 1 << step));
    }
    value
}

/// The values of a tile, combined in the order of its lanes. Every lane gets the result.
#[gpu_device]
pub fn tile_reduce<T: Copy, const W: usize>(lanes: Lanes<W>, value: T, op: impl Fn(T, T) -> T) -> T {
    lanes.shuffle(fold_in_order(lanes, value, op), 0)
}

/// The sum over a tile, in every lane.
#[gpu_device]
pub fn tile_sum<T: Scalar, const W: usize>(lanes: Lanes<W>, value: T) -> T {
    lanes.shuffle(fold_in_pairs(lanes, value, |a, b| a + b), 0)
}

/// The values of a tile's lanes up to and including the caller's, combined in order.
#[gpu_device]
pub fn tile_inclusive_scan<T: Copy, const W: usize>(lanes: Lanes<W>, mut value: T, op: impl Fn(T, T) -> T) -> T {
    #[unroll]
    for step in 0..W.trailing_zeros() {
        let distance = 1 << step;
        let earlier = lanes.shuffle_up(value, distance);
        if lanes.lane_idx() >= distance {
            value = op(earlier, value);
        }
    }
    value
}

/// The values of a tile's lanes before the caller's, combined in order. The first lane gets `identity`.
#[gpu_device]
pub fn tile_exclusive_scan<T: Copy, const W: usize>(
    lanes: Lanes<W>,
    value: T,
    identity: T,
    op: impl Fn(T, T) -> T,
) -> T {
    let earlier = lanes.shuffle_up(tile_inclusive_scan(lanes, value, op), 1);
    if lanes.lane_idx() == 0 { identity } else { earlier }
}

/// The values of a warp, combined in the order of its lanes. Every lane gets the result.
///
/// To give every lane the value of one, call [`shuffle`].
#[gpu_device]
pub fn warp_reduce<T: Copy>(value: T, op: impl Fn(T, T) -> T) -> T {
    tile_reduce(tile::<32>(), value, op)
}

/// The sum over a warp, in every lane.
#[gpu_device]
pub fn warp_sum<T: Scalar>(value: T) -> T {
    tile_sum(tile::<32>(), value)
}

/// The greatest value of a warp, in every lane. It is a NaN only if all are.
#[gpu_device]
pub fn warp_max<T: Scalar>(value: T) -> T {
    shuffle(fold_in_pairs(tile::<32>(), value, |a, b| a.greater(b)), 0)
}

/// The least value of a warp, in every lane. It is a NaN only if all are.
#[gpu_device]
pub fn warp_min<T: Scalar>(value: T) -> T {
    shuffle(fold_in_pairs(tile::<32>(), value, |a, b| a.lesser(b)), 0)
}

/// The values of the lanes up to and including the caller's, combined in order.
#[gpu_device]
pub fn warp_inclusive_scan<T: Copy>(value: T, op: impl Fn(T, T) -> T) -> T {
    tile_inclusive_scan(tile::<32>(), value, op)
}

/// The values of the lanes before the caller's, combined in order. The first lane gets `identity`.
#[gpu_device]
pub fn warp_exclusive_scan<T: Copy>(value: T, identity: T, op: impl Fn(T, T) -> T) -> T {
    tile_exclusive_scan(tile::<32>(), value, identity, op)
}

/// The sum over the lanes up to and including the caller's.
#[gpu_device]
pub fn warp_inclusive_sum<T: Scalar>(value: T) -> T {
    warp_inclusive_scan(value, |a, b| a + b)
}

/// The sum over the lanes before the caller's.
#[gpu_device]
pub fn warp_exclusive_sum<T: Scalar>(value: T) -> T {
    warp_exclusive_scan(value, T::ZERO, |a, b| a + b)
}
