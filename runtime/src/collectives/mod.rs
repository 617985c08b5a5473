//! Reductions, scans and broadcasts over a block, a warp or a tile.
//!
//! These are ordinary `#[gpu_device]` functions without `unsafe`, so each kernel that calls one proves it anew. They
//! are not in the prelude, where they would clash with a kernel's own `block_sum`.
//!
//! ```
//! use warpproof::collectives::{block_exclusive_sum, block_max};
//! use warpproof::prelude::*;
//!
//! #[gpu_kernel(block = 64)]
//! fn lay_out(sizes: &[u32], starts: &mut [u32], summary: &mut [u32]) {
//!     assert!(grid_dim().x == 1);
//!     let t = thread_idx().x;
//!     let (start, total) = block_exclusive_sum(sizes[t]);
//!     let largest = block_max(sizes[t]);
//!     starts[t] = start;
//!     if t == 0 {
//!         summary[0] = total;
//!         summary[1] = largest;
//!     }
//! }
//!
//! let device = Device::cpu();
//! let (mut starts, mut summary) = (device.zeros(64)?, device.zeros(2)?);
//! lay_out::launch(&device, blocks(1), &device.upload(&[3; 64])?, &mut starts, &mut summary)?;
//! assert_eq!(starts.to_vec()?[..3], [0, 3, 6]);
//! assert_eq!(summary.to_vec()?, [192, 3]);
//! # Ok::<(), warpproof::Error>(())
//! ```
//!
//! - Every thread of the group must reach the call. One that has nothing to give passes the operator's identity.
//! - The block must be whole warps. It may have one to three axes: threads count in the order of
//!   [`thread_rank`](crate::thread_rank).
//! - An operator must be associative, and need not be commutative: it is only ever given two neighbouring runs of
//!   values, the earlier one first. The grouping is fixed, so floats give the same bits on each run and each device.
//! - A warp or a tile takes any `Copy` value, tuples too. A block passes values through shared memory, so it takes
//!   plain data: numbers, arrays, and `#[gpu_device]` structs without padding.
//! - Calls may follow one another or stand in a loop, with no barrier between them.
//! - The compiler knows that a reduction, a total or a broadcast is the same in the whole group, so one may decide
//!   whether the group reaches a barrier.

#![forbid(unsafe_code)]

mod block;
mod warp;

pub use block::{
    block_broadcast, block_exclusive_scan, block_exclusive_sum, block_inclusive_scan, block_inclusive_sum, block_max,
    block_min, block_reduce, block_sum,
};
pub use warp::{
    tile_exclusive_scan, tile_inclusive_scan, tile_reduce, tile_sum, warp_exclusive_scan, warp_exclusive_sum,
    warp_inclusive_scan, warp_inclusive_sum, warp_max, warp_min, warp_reduce, warp_sum,
};
