//! Tiles beside thread-level code, and beside the author's own names.

use super::Matrices;
use warpproof::Result;
use warpproof::prelude::*;
use warpproof::tensor::{self, Accumulator, Ring as Stages};

#[gpu_device]
#[derive(Clone, Copy)]
struct Tile {
    row: usize,
}

#[gpu_device]
type Square = tensor::Tile<f16, 64, 64>;

/// The sum of each row of `a * b`, over the even steps less the odd ones, but for every third.
#[gpu_kernel(block = 128)]
fn alternating(a: View<f16, 2>, b: View<f16, 2>, out: &mut [f32]) {
    assert!(grid_dim().x == 1 && out.len() == 128);
    #[shared]
    let totals: [Atomic<f32>; 64];
    let t = thread_idx().x;
    for row in 0..2 {
        let tile = Tile { row };
        if t < 64 {
            totals[t].store(0.0, Relaxed);
        }
        let (mut even, mut odd) = (Accumulator::<64, 64>::zero(), Accumulator::<64, 64>::zero());
        Stages::<(Square, Square), 3>::run(
            a.shape()[1].div_ceil(64),
            |k| (a.tile([tile.row, k]), b.tile([k, 0])),
            |k, a, b| match (k % 3, k % 2) {
                (2, _) => {}
                (_, 0) => even.add_product(a, b),
                _ => odd.add_product(a, b),
            },
        );
        sync_threads();
        even.for_each(|sum, [row, _]| _ = totals[row].fetch_add(sum, Relaxed));
        odd.for_each(|sum, [row, _]| _ = totals[row].fetch_sub(sum, Relaxed));
        sync_threads();
        if t < 64 {
            out[64 * row + t] = totals[t].load(Relaxed);
        }
    }
}

fn two_accumulators_in_a_ring_that_runs_twice(device: &Device) -> Result<()> {
    let (m, n, k) = (100, 8, 440);
    let (a, mut b) = (Matrices::<f16>::dense([m, k]), Matrices::<f16>::dense([k, n]));
    let (a_all, b_all, mut out) = (device.upload(&a.data)?, device.upload(&b.data)?, device.zeros(128)?);
    alternating::launch(
        device,
        blocks(1),
        BufferView::new(&a_all, [m, k])?,
        BufferView::new(&b_all, [k, n])?,
        &mut out,
    )?;
    for (step, rows) in b.data.chunks_mut(64 * n).enumerate() {
        let sign = if step % 3 == 2 { 0.0 } else { [1.0, -1.0][step % 2] };
        rows.iter_mut().for_each(|element| *element *= f16::from_f32(sign));
    }
    let totals: Vec<f32> = a.product(&b).chunks(n).map(|row| row.iter().sum::<f64>() as f32).collect();
    assert_eq!(out.to_vec()?, [&totals[..], &[0.0; 28]].concat());
    Ok(())
}

/// Each thread reads what others have stored.
#[gpu_kernel(block = 128)]
fn read_back(mut c: ViewMut<u32, 2>, out: &mut [u32]) {
    assert!(grid_dim().x == 1 && out.len() == 128 && c.shape()[0] == 64 && c.shape()[1] == 64);
    warpproof::tensor::Accumulator::<64, 64>::zero()
        .store(&mut c, [0, 0], |_, [row, column]| (100 * row + column) as u32);
    let t = thread_idx().x;
    out[t] = c[[63 - t / 2, t % 64]];
}

fn a_stored_tile_is_seen_by_the_whole_block(device: &Device) -> Result<()> {
    let (mut c, mut out) = (device.zeros(64 * 64)?, device.zeros(128)?);
    read_back::launch(device, blocks(1), BufferViewMut::new(&mut c, [64, 64])?, &mut out)?;
    assert_eq!(out.to_vec()?, (0..128).map(|t| 100 * (63 - t / 2) + t % 64).collect::<Vec<u32>>());
    Ok(())
}

#[gpu_kernel(block = 128)]
fn count_visits(mut c: ViewMut<u32, 2>, visits: &[Atomic<u32>]) {
    assert!(visits.len() == 1);
    warpproof::tensor::Accumulator::<64, 128>::zero().store(&mut c, [block_idx().x, 0], |_, [_, column]| {
        visits[0].fetch_add(1, Relaxed);
        column as u32
    });
}

fn each_element_inside_is_finished_once(device: &Device) -> Result<()> {
    for [rows, columns] in [[64, 32], [64, 70], [70, 97], [1, 1]] {
        let (mut c, mut visits) = (device.zeros(rows * columns)?, device.zeros(1)?);
        count_visits::launch(device, blocks(3), BufferViewMut::new(&mut c, [rows, columns])?, &mut visits)?;
        assert_eq!(visits.to_vec()?, [(rows * columns) as u32]);
        assert!(c.to_vec()?.into_iter().eq((0..rows * columns).map(|at| (at % columns) as u32)));
    }
    Ok(())
}

warpproof_suite::on_both_devices!(
    two_accumulators_in_a_ring_that_runs_twice,
    each_element_inside_is_finished_once,
    a_stored_tile_is_seen_by_the_whole_block
);
