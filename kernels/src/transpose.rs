//! The transpose of a matrix.

use warpproof::prelude::*;
use warpproof::{Cast, Result};

#[gpu_device]
const THREADS: usize = 256;
/// Of a tile.
#[gpu_device]
const AREA: usize = 4096;

/// A block turns one tile in shared memory, so that it both reads and writes along rows.
#[gpu_kernel(block = THREADS, instances(T = [u8, u16, u32, u64], WIDTH = [8, 64, 512]))]
fn turn_tiles<T: Scalar, const WIDTH: usize>(x: &[T], out: &mut [T], rows: usize, columns: usize, across: usize) {
    const HEIGHT: usize = AREA / WIDTH;
    assert!(x.len() == rows * columns && out.len() == x.len(), "both buffers must have rows * columns elements");
    assert!(across > 0);
    #[shared]
    let mut turned: [[T; WIDTH + 1]; HEIGHT];
    let (top, left) = (block_idx().x / across * HEIGHT, block_idx().x % across * WIDTH);
    let thread = thread_idx().x;

    // The block covers a part of the tile at a time.
    const READ: usize = if WIDTH < THREADS { WIDTH } else { THREADS };
    #[unroll]
    for down in (0..HEIGHT).step_by(THREADS / READ) {
        #[unroll]
        for along in (0..WIDTH).step_by(READ) {
            let (i, j) = (down + thread / READ, along + thread % READ);
            let inside = top + i < rows && left + j < columns;
            turned[i][j] = if inside { x[(top + i) * columns + left + j] } else { T::ZERO };
        }
    }
    sync_threads();
    const WRITTEN: usize = if HEIGHT < THREADS { HEIGHT } else { THREADS };
    #[unroll]
    for along in (0..WIDTH).step_by(THREADS / WRITTEN) {
        #[unroll]
        for down in (0..HEIGHT).step_by(WRITTEN) {
            let (i, j) = (down + thread % WRITTEN, along + thread / WRITTEN);
            if top + i < rows && left + j < columns {
                out[(left + j) * rows + top + i] = turned[i][j];
            }
        }
    }
}

/// Writes the transpose of `x`, which is `rows` rows of `columns` elements, to `out`.
pub fn transpose<T: Scalar>(
    device: &Device,
    x: &dyn Readable<T>,
    out: &mut dyn Writable<T>,
    [rows, columns]: [usize; 2],
) -> Result<()> {
    let width = match (rows, columns) {
        (_, ..=16) => 8,
        (..=16, _) => 512,
        _ => 64,
    };
    // At least one, so that the launcher always compares the lengths.
    let across = columns.div_ceil(width).max(1);
    let grid = blocks(rows.div_ceil(AREA / width).max(1).saturating_mul(across));
    macro_rules! launch_as {
        ($word:ty) => {
            turn_tiles::launch_with::<$word>(
                width,
                device,
                grid,
                &Cast::new(x)?,
                &mut Cast::new(out)?,
                rows,
                columns,
                across,
            )
        };
    }
    match size_of::<T>() {
        1 => launch_as!(u8),
        2 => launch_as!(u16),
        4 => launch_as!(u32),
        _ => launch_as!(u64),
    }
}
