//! Matrices in compressed sparse rows: the entries of row `r` are `rows.range(r)` of `columns` and `values`.

use warpproof::Result;
use warpproof::collectives::tile_sum;
use warpproof::prelude::*;

use super::{assert_close, noise};

warpproof_suite::on_both_devices!(
    products_match_with_any_number_of_lanes,
    a_column_past_the_vector_is_an_error,
    rows_can_be_written_in_place,
);

/// `y = A x`, with `LANES` threads to a row.
#[gpu_kernel(block = 128, instances(LANES = [1, 8, 32]), fma)]
fn multiply<const LANES: usize>(rows: Offsets, columns: &[u32], values: &[f32], x: &[f32], y: &mut [f32]) {
    assert!(rows.len() == y.len() && columns.len() == values.len());
    let (lanes, row) = (tile::<LANES>(), global_idx().x / LANES);
    if row < rows.len() {
        let mut sum = 0.0;
        for entry in rows.range(row).skip(lanes.lane_idx()).step_by(LANES) {
            sum += values[entry] * x[columns[entry] as usize];
        }
        let sum = tile_sum(lanes, sum);
        if lanes.lane_idx() == 0 {
            y[row] = sum;
        }
    }
}

/// Needs what `Offsets` promises: that no two rows share an entry.
#[gpu_kernel(block = 128)]
fn normalise_rows(rows: Offsets, values: &mut [f32]) {
    for row in grid_stride(rows.len()) {
        let entries = &mut values[rows.range(row)];
        let norm: f32 = entries.iter().map(|value| value.abs()).sum();
        for value in entries {
            *value /= norm;
        }
    }
}

const ROWS: usize = 301;
const WIDTH: usize = 97;

/// Starts, columns and values. Some rows are empty, and some longer than a warp.
fn matrix() -> (Vec<u32>, Vec<u32>, Vec<f32>) {
    let (mut starts, mut columns) = (vec![0], Vec::new());
    for row in 0..ROWS {
        let density = (row % 7) as f32 / 7.0;
        columns.extend((0..WIDTH).filter(|column| noise(row * WIDTH + column).abs() < density).map(|at| at as u32));
        starts.push(columns.len() as u32);
    }
    let values = (1..=columns.len()).map(noise).collect();
    (starts, columns, values)
}

fn ranges(starts: &[u32]) -> impl Iterator<Item = std::ops::Range<usize>> {
    starts.windows(2).map(|ends| ends[0] as usize..ends[1] as usize)
}

fn product(device: &Device, lanes: usize, x: &[f32]) -> Result<Vec<f32>> {
    let (starts, columns, values) = matrix();
    let (rows, columns, values) = (device.offsets(&starts)?, device.upload(&columns)?, device.upload(&values)?);
    let (x, mut y) = (device.upload(x)?, device.upload(&[f32::NAN; ROWS])?);
    multiply::launch_with(lanes, device, threads(ROWS * lanes), &rows, &columns, &values, &x, &mut y)?;
    y.to_vec()
}

fn products_match_with_any_number_of_lanes(device: &Device) -> Result<()> {
    let ((starts, columns, values), x) = (matrix(), (0..WIDTH).map(noise).collect::<Vec<_>>());
    let term = |entry: usize| f64::from(values[entry]) * f64::from(x[columns[entry] as usize]);
    let expected: Vec<f64> = ranges(&starts).map(|row| row.map(term).sum()).collect();
    for lanes in multiply::instances() {
        assert_close(&product(device, lanes, &x)?, &expected, 1e-5);
    }
    Ok(())
}

fn a_column_past_the_vector_is_an_error(device: &Device) -> Result<()> {
    for lanes in multiply::instances() {
        let error = product(device, lanes, &[1.0; WIDTH - 1]).expect_err("the vector is too short");
        assert!(error.to_string().contains("index 96 is out of bounds for `x` of length 96"), "{error}");
    }
    Ok(())
}

fn rows_can_be_written_in_place(device: &Device) -> Result<()> {
    let (starts, _, values) = matrix();
    let mut normalised = device.upload(&values)?;
    normalise_rows::launch(device, blocks(2), &device.offsets(&starts)?, &mut normalised)?;

    let mut expected = Vec::new();
    for row in ranges(&starts).map(|row| &values[row]) {
        let norm: f64 = row.iter().map(|value| f64::from(value.abs())).sum();
        expected.extend(row.iter().map(|&value| f64::from(value) / norm));
    }
    assert_close(&normalised.to_vec()?, &expected, 1e-6);
    Ok(())
}
