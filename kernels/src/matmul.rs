//! The product of `f32` matrices, in full precision: no tensor cores.

use warpproof::Result;
use warpproof::prelude::*;

/// How far along the inner axis a block goes between two barriers.
#[gpu_device]
const DEPTH: usize = 8;

/// The four elements from `[row, column]` on, with zeros for those outside `shape`.
#[gpu_device]
fn clipped_quad(matrix: &[f32], shape: [usize; 2], row: usize, column: usize) -> [f32; 4] {
    let inside = |place: usize| row < shape[0] && column + place < shape[1];
    std::array::from_fn(|place| if inside(place) { matrix[row * shape[1] + column + place] } else { 0.0 })
}

/// This thread's `QUADS` quads of the part of a matrix that starts at `corner` and is `width` wide.
#[gpu_device]
fn fetch<const QUADS: usize>(matrix: &[f32], shape: [usize; 2], corner: [usize; 2], width: usize) -> [[f32; 4]; QUADS] {
    let (across, down) = (width / 4, block_size() * 4 / width);
    let (row, column) = (corner[0] + thread_rank() / across, corner[1] + thread_rank() % across * 4);
    if corner[0] + QUADS * down <= shape[0] && corner[1] + width <= shape[1] {
        std::array::from_fn(|quad| matrix.load((row + quad * down) * shape[1] + column))
    } else {
        std::array::from_fn(|quad| clipped_quad(matrix, shape, row + quad * down, column))
    }
}

/// A block is `TY` by 16 threads, and each has `RM` by `RN` squares of 4 by 4 sums. While they use one half of
/// shared memory, the next slices of `a` and `b` are on their way to the other.
#[gpu_kernel(block = TY * 16, instances((TY, RM, RN) = [(8, 2, 1), (8, 4, 2)]))]
fn multiply<const TY: usize, const RM: usize, const RN: usize>(
    a: &[f32],
    b: &[f32],
    c: &mut [f32],
    m: usize,
    k: usize,
    n: usize,
) {
    const HEIGHT: usize = TY * RM * 4;
    const WIDTH: usize = 16 * RN * 4;
    const THREADS: usize = TY * 16;
    const A_QUADS: usize = HEIGHT * DEPTH / 4 / THREADS;
    const B_QUADS: usize = WIDTH * DEPTH / 4 / THREADS;
    assert!(
        a.len() == m * k && b.len() == k * n && c.len() == m * n,
        "the buffers must have m * k, k * n and m * n elements"
    );
    #[shared]
    let mut a_columns: [[[f32; HEIGHT + 4]; DEPTH]; 2];
    #[shared]
    let mut b_rows: [[[f32; WIDTH]; DEPTH]; 2];

    let across = n.div_ceil(WIDTH).max(1);
    let (top, left) = (block_idx().x / across * HEIGHT, block_idx().x % across * WIDTH);
    // A warp is 4 by 8 threads, in an order that lets neighbouring lanes share a read of shared memory.
    let (thread, lane, warp) = (thread_idx().x, lane_idx(), warp_idx());
    let (y, x) = (warp / 2 * 4 + lane / 16 * 2 + lane % 2, warp % 2 * 8 + lane / 2 % 8);

    let mut sums = [[[[0.0f32; 4]; RN]; 4]; RM];
    let mut next_a = fetch::<A_QUADS>(a, [m, k], [top, 0], DEPTH);
    let mut next_b = fetch::<B_QUADS>(b, [k, n], [0, left], WIDTH);
    let steps = k.div_ceil(DEPTH);
    for step in 0..steps {
        let half = step % 2;
        #[unroll]
        for (quad, values) in next_a.iter().enumerate() {
            let cell = (quad * THREADS + thread) * 4;
            #[unroll]
            for (place, value) in values.iter().enumerate() {
                a_columns[half][cell % DEPTH + place][cell / DEPTH] = *value;
            }
        }
        #[unroll]
        for (quad, values) in next_b.iter().enumerate() {
            let cell = (quad * THREADS + thread) * 4;
            b_rows[half][cell / WIDTH].store(cell % WIDTH, *values);
        }
        sync_threads();
        if step + 1 < steps {
            next_a = fetch::<A_QUADS>(a, [m, k], [top, (step + 1) * DEPTH], DEPTH);
            next_b = fetch::<B_QUADS>(b, [k, n], [(step + 1) * DEPTH, left], WIDTH);
        }
        #[unroll]
        for depth in 0..DEPTH {
            let from_a: [[f32; 4]; RM] = std::array::from_fn(|i| a_columns[half][depth].load((i * TY + y) * 4));
            let from_b: [[f32; 4]; RN] = std::array::from_fn(|j| b_rows[half][depth].load((j * 16 + x) * 4));
            #[unroll]
            for row in 0..RM * 4 {
                #[unroll]
                for column in 0..RN * 4 {
                    let sum = &mut sums[row / 4][row % 4][column / 4][column % 4];
                    *sum = from_a[row / 4][row % 4].mul_add(from_b[column / 4][column % 4], *sum);
                }
            }
        }
    }

    #[unroll]
    for i in 0..RM * 4 {
        let row = top + (i / 4 * TY + y) * 4 + i % 4;
        #[unroll]
        for j in 0..RN {
            let (column, quad) = (left + (j * 16 + x) * 4, sums[i / 4][i % 4][j]);
            if row < m && column + 4 <= n {
                c.store(row * n + column, quad);
            } else if row < m {
                #[unroll]
                for (place, sum) in quad.iter().enumerate() {
                    if column + place < n {
                        c[row * n + column + place] = *sum;
                    }
                }
            }
        }
    }
}

/// Sets `c`, of `m` rows and `n` columns, to `a` (`m` by `k`) times `b` (`k` by `n`). All are stored row after row.
///
/// Each element is one chain of fused multiply-adds in the order of `k`, so both devices give the same bits.
pub fn matmul(
    device: &Device,
    a: &dyn Readable<f32>,
    b: &dyn Readable<f32>,
    c: &mut dyn Writable<f32>,
    [m, k, n]: [usize; 3],
) -> Result<()> {
    /// With fewer large tiles than this, much of a GPU would be idle.
    const ENOUGH_TILES: usize = 128;
    let tiles = |side: usize| m.div_ceil(side).saturating_mul(n.div_ceil(side)).max(1);
    let (shape, side) = if tiles(128) >= ENOUGH_TILES { ((8, 4, 2), 128) } else { ((8, 2, 1), 64) };
    multiply::launch_with(shape, device, blocks(tiles(side)), a, b, c, m, k, n)
}
