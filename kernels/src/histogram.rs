//! Histograms of bytes, which take as long on skewed data as on even.

use warpproof::prelude::*;
use warpproof::{Instance, Result};

use crate::number::Word;
use crate::share::{blocks_for, fold_share};

#[gpu_device]
const THREADS: usize = 1024;
const MOST_BLOCKS: usize = 256;

/// For each byte of a `K`, after [`Word::flipped`], how often it has each of the 256 values.
///
/// A block's counts have a column for each lane, so a warp never meets itself in a bank. The columns are dealt out
/// among the bytes, and the lanes take those in different orders. One block sets `counts`; several add to them.
#[gpu_kernel(block = THREADS, instances(K = [u8, u32, u64]))]
pub(crate) fn count_bytes<K: Word>(x: &[K], flips: [K; 2], counts: &[Atomic<u32>]) {
    const BYTES: usize = size_of::<K>();
    const N: usize = 16 / BYTES;
    const COLUMNS: usize = 32 / BYTES;
    assert!(counts.len() == BYTES * 256);
    assert!(x.len() <= u32::MAX as usize, "a count has 32 bits; take the array in parts");
    #[shared]
    let bins: [Atomic<u32>; 256 * 32];
    for cell in block_stride(256 * 32) {
        bins[cell].store(0, Relaxed);
    }
    sync_threads();

    let count = |(): (), word: K, _: usize| {
        let word = if BYTES > 1 { word.flipped(flips) } else { word };
        #[unroll]
        for turn in 0..BYTES {
            let column = (lane_idx() + turn * COLUMNS) % 32;
            bins[word.byte(column / COLUMNS) * 32 + column].fetch_add(1, Relaxed);
        }
    };
    fold_share(x.len(), |i| x.load::<N>(i), |i| x[i], (), count);
    sync_threads();

    for index in block_stride(BYTES * 256) {
        let mut total = 0;
        #[unroll]
        for column in 0..COLUMNS {
            total += bins[index % 256 * 32 + index / 256 * COLUMNS + (column + index) % COLUMNS].load(Relaxed);
        }
        if grid_dim().x == 1 {
            counts[index].store(total, Relaxed);
        } else if total > 0 {
            counts[index].fetch_add(total, Relaxed);
        }
    }
}

/// The counts of [`count_bytes`].
pub(crate) fn count<K: Word>(device: &Device, x: &dyn Readable<K>, flips: [K; 2]) -> Result<Buffer<u32>>
where
    count_bytes: Instance<K>,
{
    let (grid, len) = (blocks_for::<K>(x.len(), THREADS, MOST_BLOCKS), 256 * size_of::<K>());
    let mut counts = if grid == 1 { device.scratch(len) } else { device.zeros(len) }?;
    count_bytes::launch::<K>(device, blocks(grid), x, flips, &mut counts).map(|()| counts)
}

/// A new buffer of 256 counts: how often each value occurs among fewer than 2^32 bytes.
pub fn histogram(device: &Device, x: &dyn Readable<u8>) -> Result<Buffer<u32>> {
    count(device, x, [0; 2])
}
