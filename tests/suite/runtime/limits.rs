//! Grids, shared memory and buffers at and past what a device can do.

use warpproof::ErrorKind::{InvalidArgument, TooManyBlocks, Unavailable};
use warpproof::Result;
use warpproof::prelude::*;
use warpproof_suite::on_both_devices;

use super::kernels::{add, gather_and_reverse};
use super::refused;

on_both_devices!(grids_past_cudas_limits, an_unused_axis, much_shared_memory, resident_blocks);

#[gpu_kernel(block = 1)]
fn mark_rows(rows: &mut [u8]) {
    assert!(grid_dim().x == 1 && rows.len() == grid_dim().y);
    rows[block_idx().y] = 1;
}

fn grids_past_cudas_limits(device: &Device) -> Result<()> {
    let mut x = device.zeros(1)?;
    for grid in [blocks(1 << 31), blocks((1 << 32) + 1), threads(usize::MAX)] {
        refused(add::launch(device, grid, 1, &mut x), InvalidArgument, &["along x", "2147483647"]);
    }
    let mut rows = device.zeros(65_535)?;
    refused(mark_rows::launch(device, blocks((1, 65_536)), &mut rows), InvalidArgument, &["along y", "65535"]);
    mark_rows::launch(device, blocks((1, 65_535)), &mut rows)?;
    assert!(rows.to_vec()? == [1; 65_535]);
    Ok(())
}

#[gpu_kernel(block = (4, 4))]
fn count_threads(count: &[Atomic<u32>]) {
    count[0].fetch_add(1, Relaxed);
}

fn an_unused_axis(device: &Device) -> Result<()> {
    let mut count = device.zeros(1)?;
    refused(count_threads::launch(device, threads((8, 5)), &mut count), InvalidArgument, &["2 blocks along y"]);
    count_threads::launch(device, threads((5, 4)), &mut count)?;
    assert_eq!(count.to_vec()?, [32]);
    Ok(())
}

#[gpu_kernel(block = 256)]
fn reverse(len: usize, x: &mut [u32]) {
    assert!(grid_dim().x == 1);
    #[shared(len = len)]
    let mut staged: [u32];
    for i in block_stride(len) {
        staged[i] = x[i];
    }
    sync_threads();
    for i in block_stride(len) {
        x[i] = staged[len - 1 - i];
    }
}

fn much_shared_memory(device: &Device) -> Result<()> {
    let data: Vec<u32> = (0..15_000).collect();
    let mut x = device.upload(&data)?;
    reverse::launch(device, blocks(1), data.len(), &mut x)?;
    assert!(x.to_vec()?.iter().rev().eq(&data));
    let launch = reverse::launch(device, blocks(1), 100_000, &mut device.zeros(100_000)?);
    refused(launch, Unavailable, &["`reverse`", "bytes of shared memory"]);
    Ok(())
}

fn resident_blocks(device: &Device) -> Result<()> {
    let largest = gather_and_reverse::max_blocks(device)?;
    let reverse = |count: usize| {
        let (x, mut out) = (device.upload(&Vec::from_iter(0..count as u32))?, device.zeros(count)?);
        gather_and_reverse::launch(device, blocks(count), &x, &x, &mut device.zeros(count)?, &mut out)?;
        out.to_vec()
    };
    refused(reverse(largest + 1), TooManyBlocks { largest }, &["sync_grid", &largest.to_string()]);
    assert!(reverse(largest)?.into_iter().rev().eq(0..largest as u32));
    Ok(())
}

#[gpu_kernel(block = 256)]
fn number(x: &mut [u8]) {
    let i = global_idx().x;
    if i < x.len() {
        x[i] = (i % 251) as u8;
    }
}

#[test]
#[ignore = "needs a GPU"]
fn more_than_2_to_the_32_elements() -> Result<()> {
    let (device, len) = (warpproof_suite::gpu(), warpproof_suite::size(1 << 32, 1 << 22) + 1000);
    let mut x = device.zeros(len)?;
    number::launch(&device, threads(len), &mut x)?;
    for start in [0, len / 2 - 1500, len - 2000] {
        let expected = (start..start + 2000).map(|i| (i % 251) as u8);
        assert!(x.slice(start..start + 2000)?.to_vec()?.into_iter().eq(expected));
    }
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn a_graph_copies_and_clears_more_than_2_to_the_32_bytes() -> Result<()> {
    let (device, len) = (warpproof_suite::gpu(), warpproof_suite::size(1 << 32, 1 << 22) + 1000);
    let (mut x, mut copy) = (device.scratch(len)?, device.zeros(len)?);
    let work = || {
        number::launch(&device, threads(len), &mut x)?;
        copy.copy_from_buffer(&x)?;
        x.slice_mut(1..len - 1)?.fill_zero()
    };
    device.capture(work)?.replay()?;
    let [before, last] = [len - 2, len - 1].map(|i| (i % 251) as u8);
    assert_eq!(copy.slice(len - 2..)?.to_vec()?, [before, last]);
    assert_eq!(x.slice(len - 2..)?.to_vec()?, [0, last]);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn dropped_buffers_are_freed() -> Result<()> {
    // A terabyte in all.
    let device = warpproof_suite::gpu();
    (0..warpproof_suite::size(1000, 3)).try_for_each(|_| device.zeros::<u8>(1 << 30).map(drop))?;
    device.synchronize()
}
