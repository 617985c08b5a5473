//! Every kind of parameter arrives, and the launcher tests what it should.

#![forbid(unsafe_code)]

use warpproof::prelude::*;
use warpproof::{ErrorKind, Result};

warpproof_suite::on_both_devices!(parameters, views_and_offsets, contracts, instances, sized_at_launch);

#[gpu_device]
#[derive(Clone, Copy)]
struct Padded {
    flag: bool,
    wide: u64,
    small: [u8; 3],
}

#[gpu_kernel(block = 1)]
fn sum_all(device: Padded, (grid, kernel): (u8, f16), extra: Option<&[u64]>, bias: Option<u32>, out: &mut [u64]) {
    let mut sum = device.flag as u64 + device.wide + device.small[2] as u64 + grid as u64 + kernel.to_f32() as u64;
    if let Some(extra) = extra {
        sum += extra[1];
    }
    out[block_idx().x] = sum + bias.unwrap_or(0) as u64;
}

fn parameters(device: &Device) -> Result<()> {
    let padded = Padded { flag: true, wide: 1 << 40, small: [0, 0, 2] };
    let (extra, mut out) = (device.upload(&[0, 16])?, device.zeros(1)?);
    sum_all::launch(device, blocks(1), padded, (4, f16::from_f32(8.0)), None, Some(32), &mut out)?;
    assert_eq!(out.to_vec()?, [(1 << 40) + 47]);
    sum_all::launch(device, blocks(1), padded, (4, f16::from_f32(8.0)), Some(&extra), None, &mut out)?;
    assert_eq!(out.to_vec()?, [(1 << 40) + 31]);
    Ok(())
}

#[gpu_kernel(block = (4, 4))]
fn transpose(from: View<u32, 2>, mut to: ViewMut<u32, 2>) {
    let (row, column) = (global_idx().y, global_idx().x);
    if row < from.shape()[0] && column < from.shape()[1] {
        to[[column, row]] = from[[row, column]];
    }
}

#[gpu_kernel(block = 4)]
fn label_ranges(ranges: Offsets, out: &mut [usize]) {
    for range in grid_stride(ranges.len()) {
        for i in ranges.range(range) {
            out[i] = range;
        }
    }
}

fn views_and_offsets(device: &Device) -> Result<()> {
    let (from, mut to) = (device.upload(&[1, 2, 3, 4, 5, 6])?, device.zeros(6)?);
    transpose::launch(device, threads((3, 2)), BufferView::new(&from, [2, 3])?, BufferViewMut::new(&mut to, [3, 2])?)?;
    assert_eq!(to.to_vec()?, [1, 4, 2, 5, 3, 6]);

    let (ranges, mut out) = (OffsetsBuffer::new(device.upload(&[0, 2, 2, 5])?)?, device.zeros(5)?);
    label_ranges::launch(device, blocks(1), &ranges, &mut out)?;
    assert_eq!(out.to_vec()?, [0, 0, 2, 2, 2]);
    Ok(())
}

#[gpu_kernel(block = 4)]
fn clear(rows: usize, columns: usize, data: &mut [u8]) {
    assert!(rows * columns == data.len());
    for i in grid_stride(data.len()) {
        data[i] = 0;
    }
}

fn contracts(device: &Device) -> Result<()> {
    let mut data = device.upload(&[1, 1])?;
    let error = clear::launch(device, blocks(1), 2, 3, &mut data).unwrap_err();
    assert_eq!(*error.kind(), ErrorKind::Contract);
    assert!(error.to_string().contains("columns = 3, data.len() = 2, rows = 2"), "{error}");
    // The product wraps to the length.
    let error = clear::launch(device, blocks(1), (1 << 63) + 1, 2, &mut data).unwrap_err();
    assert!(error.to_string().contains("overflows"), "{error}");
    assert_eq!(data.to_vec()?, [1, 1]);
    Ok(())
}

#[gpu_kernel(block = N, instances((T, N, SQUARE) = [(f32, 32, true), (f32, 64, false), (i32, 64, true)]))]
fn fill<T: Scalar, const N: usize, const SQUARE: bool>(out: &mut [T]) {
    let parts = [T::from_usize(N); N / 32];
    for i in grid_stride(out.len()) {
        out[i] = if SQUARE { parts[0] * parts[0] } else { parts[N / 32 - 1] };
    }
}

fn instances(device: &Device) -> Result<()> {
    let (mut floats, mut integers) = (device.zeros(1)?, device.zeros(1)?);
    fill::preload::<i32, 64, true>(device)?;
    fill::launch::<i32, 64, true>(device, blocks(1), &mut integers)?;
    assert_eq!(integers.to_vec()?, [4096]);

    assert_eq!(fill::instances::<f32>(), [(32, true), (64, false)]);
    fill::launch_with::<f32>((64, false), device, blocks(1), &mut floats)?;
    let error = fill::launch_with::<f32>((64, true), device, blocks(1), &mut floats).unwrap_err();
    assert!(error.to_string().contains("[(32, true), (64, false)]"), "{error}");
    assert_eq!(floats.to_vec()?, [64.0]);
    Ok(())
}

#[gpu_kernel(block = 4)]
fn reverse(data: &mut [u32], len: usize) {
    assert!(grid_dim().x == 1 && len <= data.len());
    #[shared(len = len)]
    let mut copy: [u32];
    for i in block_stride(len) {
        copy[i] = data[i];
    }
    sync_threads();
    for i in block_stride(len) {
        data[i] = copy[len - 1 - i];
    }
}

fn sized_at_launch(device: &Device) -> Result<()> {
    let mut data = device.upload(&[1, 2, 3, 4, 5, 6])?;
    reverse::launch(device, blocks(1), &mut data, 5)?;
    assert_eq!(data.to_vec()?, [5, 4, 3, 2, 1, 6]);
    let mut large = device.zeros(1 << 20)?;
    assert_eq!(*reverse::launch(device, blocks(1), &mut large, 1 << 20).unwrap_err().kind(), ErrorKind::Unavailable);
    Ok(())
}
