//! Turns each element of a 10,000 x 128 matrix into its distance from the mean of its row, in place. A warp takes a
//! row, and each of its lanes four elements in one 128-bit access. That needs no shared memory and no barrier.

use warpproof::collectives::warp_sum;
use warpproof::prelude::*;

#[gpu_device]
pub const COLUMNS: usize = 128;

#[gpu_kernel(block = 256)]
pub fn row_distance(matrix: &mut [f32], rows: usize) {
    assert!(matrix.len() == rows * COLUMNS);
    // All 32 lanes agree on `row`, so they leave together, and those that stay can shuffle.
    let row = global_idx().x / 32;
    if row >= rows {
        return;
    }
    let start = row * COLUMNS + lane_idx() * 4;
    let own = matrix.load::<4>(start);
    let mean = warp_sum(own[0] + own[1] + own[2] + own[3]) / COLUMNS as f32;
    matrix.store(start, own.map(|x| (x - mean).abs()));
}

const ROWS: usize = 10_000;

fn main() -> warpproof::Result<()> {
    let device = Device::best()?;
    println!("Running on: {device}");

    let values: Vec<f32> = (0..ROWS * COLUMNS).map(|i| (i % 1009) as f32).collect();
    let mut matrix = device.upload(&values)?;
    row_distance::launch(&device, threads(ROWS * 32), &mut matrix, ROWS)?;
    let distances = matrix.to_vec()?;
    println!("The row {:?}... became {:?}...", &values[..3], &distances[..3]);

    for (got, row) in distances.chunks(COLUMNS).zip(values.chunks(COLUMNS)) {
        let mean = row.iter().sum::<f32>() / COLUMNS as f32;
        assert_eq!(got, row.iter().map(|x| (x - mean).abs()).collect::<Vec<_>>());
    }
    Ok(())
}
