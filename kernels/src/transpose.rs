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
fn turn_tiles<T: Scalar, const WIDTH: usize>(x: &[T], out: &mut [T], rows: usize, columns: usize) {
    const HEIGHT: usize = AREA / WIDTH;
    assert!(x.len() == rows * columns && out.len() == x.len(), "both buffers must have rows * columns elements");
    #[shared]
    let mut turned: [[T; WIDTH + 1]; HEIGHT];
    let across = columns.div_ceil(WIDTH).max(1);
    let (top, left) = (block_idx().x / across * HEIGHT, block_idx().x % across * WIDTH);

    #[unroll]
    for step in 0..AREA / THREADS {
        let cell = step * THREADS + thread_idx().x;
        let (row, column) = (top + cell / WIDTH, left + cell % WIDTH);
        turned[cell / WIDTH][cell % WIDTH] =
            if row < rows && column < columns { x[row * columns + column] } else { T::ZERO };
    }
    sync_threads();
    #[unroll]
    for step in 0..AREA / THREADS {
        let cell = step * THREADS + thread_idx().x;
        let (row, column) = (top + cell % HEIGHT, left + cell / HEIGHT);
        if row < rows && column < columns {
            out[column * rows + row] = turned[cell % HEIGHT][cell / HEIGHT];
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
    let grid = blocks(rows.div_ceil(AREA / width).saturating_mul(columns.div_ceil(width)).max(1));
    macro_rules! launch_as {
        ($word:ty) => {
            turn_tiles::launch_with::<$word>(width, device, grid, &Cast::new(x)?, &mut Cast::new(out)?, rows, columns)
        };
    }
    match size_of::<T>() {
        1 => launch_as!(u8),
        2 => launch_as!(u16),
        4 => launch_as!(u32),
        _ => launch_as!(u64),
    }
}
