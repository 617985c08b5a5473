//! Prefix scans, in a single pass.
//!
//! For an operator of your own, write a kernel around [`scan_tile`]:
//!
//! ```
//! use warpproof::prelude::*;
//! use warpproof_kernels::scan::scan_tile;
//!
//! #[gpu_kernel(block = 64)]
//! fn fill_gaps(x: &[u32], out: &mut [u32]) {
//!     scan_tile::<2, u32>(x, out, false, 0, |earlier, later| if later == 0 { earlier } else { later });
//! }
//!
//! let device = Device::best()?;
//! let (x, mut out) = (device.upload(&[4, 0, 0, 2, 0])?, device.zeros(5)?);
//! fill_gaps::launch(&device, threads(x.len().div_ceil(4 * 2)), &x, &mut out)?;
//! assert_eq!(out.to_vec()?, [4, 4, 4, 2, 2]);
//! # Ok::<(), warpproof::Error>(())
//! ```

use warpproof::collectives::warp_inclusive_scan;
use warpproof::prelude::*;
use warpproof::{Instance, Result};

use crate::share::across_warps;
use crate::{Max, Min, Number, Operator, Sum};

#[gpu_device]
const THREADS: usize = 128;
/// What a thread holds.
#[gpu_device]
const BYTES: usize = 256;

/// The whole body of a kernel that scans `x` into `out` by an associative `op`. Each thread takes `4 * ROWS` elements.
///
/// A warp's part of the tile is `ROWS` rows of 128 elements, of which each lane has four neighbours.
#[gpu_device]
pub fn scan_tile<const ROWS: usize, T: Scalar>(
    x: &[T],
    out: &mut [T],
    exclusive: bool,
    identity: T,
    op: impl Fn(T, T) -> T + Copy,
) {
    assert!(x.len() == out.len());
    let (lane, tile_len) = (lane_idx(), block_size() * ROWS * 4);
    let start = next_tile() * tile_len;
    let (first, whole) = (start + warp_idx() * ROWS * 128 + lane * 4, start + tile_len <= x.len());

    let mut rows = [[identity; 4]; ROWS];
    if whole {
        #[unroll]
        for (row, values) in rows.iter_mut().enumerate() {
            *values = x.load(first + row * 128);
        }
    } else {
        #[unroll]
        for (row, values) in rows.iter_mut().enumerate() {
            #[unroll]
            for (place, value) in values.iter_mut().enumerate() {
                if first + row * 128 + place < x.len() {
                    *value = x[first + row * 128 + place];
                }
            }
        }
    }

    let mut of_warp = identity;
    #[unroll]
    for values in rows.iter_mut() {
        let [a, b, c, d] = *values;
        let ab = op(a, b);
        let abc = op(ab, c);
        let abcd = op(abc, d);
        let in_row = warp_inclusive_scan(abcd, op);
        let earlier_lanes = shuffle_up(in_row, 1);
        let before = if lane == 0 { of_warp } else { op(of_warp, earlier_lanes) };
        let [a, ab, abc] = [op(before, a), op(before, ab), op(before, abc)];
        *values = if exclusive { [before, a, ab, abc] } else { [a, ab, abc, op(before, abcd)] };
        of_warp = op(of_warp, shuffle(in_row, 31));
    }
    let (earlier_warps, total) = across_warps(of_warp, identity, op);
    let before = op(look_back(total, identity, op), earlier_warps);

    if whole {
        #[unroll]
        for (row, values) in rows.iter().enumerate() {
            let [a, b, c, d] = *values;
            out.store(first + row * 128, [op(before, a), op(before, b), op(before, c), op(before, d)]);
        }
    } else {
        #[unroll]
        for (row, values) in rows.iter().enumerate() {
            #[unroll]
            for (place, value) in values.iter().enumerate() {
                if first + row * 128 + place < x.len() {
                    out[first + row * 128 + place] = op(before, *value);
                }
            }
        }
    }
}

/// The kernel of [`inclusive_scan`] and [`exclusive_scan`].
#[gpu_kernel(block = THREADS, instances((T, O) = [
    (u32, Sum), (i32, Sum), (u64, Sum), (i64, Sum), (f32, Sum), (f64, Sum),
    (u32, Min), (u32, Max), (i32, Min), (i32, Max), (f32, Min), (f32, Max),
]))]
pub fn prefixes<T: Number, O: Operator>(x: &[T], out: &mut [T], exclusive: bool) {
    const ROWS: usize = BYTES / size_of::<[T; 4]>();
    scan_tile::<ROWS, T>(x, out, exclusive, O::identity(), O::apply);
}

/// Sets `out[i]` to what an [`Operator`] makes of `x[..=i]`.
pub fn inclusive_scan<T: Number, O: Operator>(
    device: &Device,
    x: &dyn Readable<T>,
    out: &mut dyn Writable<T>,
    _operator: O,
) -> Result<()>
where
    prefixes: Instance<(T, O)>,
{
    prefixes::launch::<T, O>(device, blocks(tiles::<T>(x.len())), x, out, false)
}

/// Sets `out[i]` to what an [`Operator`] makes of `x[..i]`, which for `out[0]` is its identity.
pub fn exclusive_scan<T: Number, O: Operator>(
    device: &Device,
    x: &dyn Readable<T>,
    out: &mut dyn Writable<T>,
    _operator: O,
) -> Result<()>
where
    prefixes: Instance<(T, O)>,
{
    prefixes::launch::<T, O>(device, blocks(tiles::<T>(x.len())), x, out, true)
}

/// At least one, so that the launcher always compares the lengths.
fn tiles<T>(len: usize) -> usize {
    len.div_ceil(THREADS * BYTES / size_of::<T>()).max(1)
}
