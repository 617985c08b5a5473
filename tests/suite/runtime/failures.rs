//! A failed check is reported once, hangs nothing and spoils nothing.

use warpproof::prelude::*;
use warpproof::{Failure, Fault, Result};
use warpproof_suite::on_both_devices;

use super::kernels::{GATHER_LINE, add, gather, gather_and_reverse, gather_and_sum};

on_both_devices!(
    names_the_place,
    too_many_threads,
    each_wait_reports_once,
    a_launch_reports_without_running,
    with_barriers_and_shuffles,
    with_last_block,
    with_sync_grid,
    an_assertion,
);

#[track_caller]
fn failure<T>(result: Result<T>) -> Failure {
    let error = result.err().expect("a check must fail");
    error.failure().unwrap_or_else(|| panic!("{error}")).clone()
}

/// Thread 72 of block 1 uses the index 77 in a slice of 5.
fn fail(device: &Device) -> Result<()> {
    let mut indices = [0; 300];
    indices[200] = 77;
    gather::launch(device, threads(300), &device.zeros(5)?, &device.upload(&indices)?, &mut device.zeros(300)?)
}

fn names_the_place(device: &Device) -> Result<()> {
    fail(device)?;
    let failure = failure(device.check());
    assert_eq!(failure.fault, Fault::Index { name: "x", index: 77, len: 5 });
    let place =
        format!("kernels.rs:{GATHER_LINE}, in block 1, thread 72: index 77 is out of bounds for `x` of length 5");
    assert!(failure.kernel == "gather" && failure.to_string().ends_with(&place), "{failure}");
    Ok(())
}

#[gpu_kernel(block = 128)]
fn unguarded(x: &mut [u32]) {
    x[global_idx().x] = 1;
}

fn too_many_threads(device: &Device) -> Result<()> {
    let mut x = device.zeros(384)?;
    let launch = unguarded::launch(device, blocks(3), &mut x.slice_mut(..128)?);
    let Failure { fault, block, thread, line, .. } = failure(launch.and_then(|()| device.check()));
    let expected = u64::from(block[0] * 128 + thread[0]);
    assert!(matches!(fault, Fault::Index { index, len: 128, .. } if index == expected && index >= 128), "{fault}");
    assert_eq!(line, line!() - 9);
    assert_eq!(x.slice(128..)?.to_vec()?, [0; 256]);
    unguarded::launch(device, blocks(3), &mut x)?;
    assert_eq!(x.to_vec()?, [1; 384]);
    Ok(())
}

fn each_wait_reports_once(device: &Device) -> Result<()> {
    let (x, empty) = (device.upload(&[1])?, device.zeros::<u8>(0)?);
    let waits: [&dyn Fn() -> Result<()>; 6] = [
        &|| device.synchronize(),
        &|| device.event()?.wait(),
        &|| x.to_vec().map(drop),
        &|| x.copy_to(&mut [0]),
        &|| empty.to_vec().map(drop),
        &|| {
            let mut pinned = device.pinned(1)?;
            pinned.download_from(&x)?;
            pinned.wait().map(drop)
        },
    ];
    for wait in waits {
        fail(device)?;
        assert_eq!(failure(wait()).kernel, "gather");
        wait()?;
    }
    Ok(())
}

fn a_launch_reports_without_running(device: &Device) -> Result<()> {
    fail(device)?;
    // An upload waits, and leaves the failure where it is.
    let mut x = device.upload(&[0])?;
    assert_eq!(failure(add::launch(device, blocks(1), 1, &mut x)).kernel, "gather");
    add::launch(device, blocks(1), 10, &mut x)?;
    assert_eq!(x.to_vec()?, [10]);
    Ok(())
}

/// Follows links until one is 1. A load that fails gives 0, so a thread that went on regardless would never stop.
#[gpu_kernel(block = 64)]
fn chase(links: &[u32], starts: &[u32], out: &mut [u32]) {
    assert!(starts.len() == 64 * grid_dim().x && out.len() == starts.len());
    let mut at = starts[global_idx().x];
    let mut steps = 0u32;
    while sync_threads_or(at != 1) {
        at = links[at as usize];
        steps = steps.wrapping_add(1);
    }
    out[global_idx().x] = steps.wrapping_add(shuffle_xor(at, 1));
}

fn with_barriers_and_shuffles(device: &Device) -> Result<()> {
    let (links, mut out) = (device.upload(&[0, 1, 1, 2])?, device.zeros(128)?);
    let mut starts = [3; 128];
    starts[70] = 4;
    chase::launch(device, blocks(2), &links, &device.upload(&starts)?, &mut out)?;
    assert_eq!(failure(device.check()).thread, [6, 0, 0]);
    chase::launch(device, blocks(2), &links, &device.upload(&[3; 128])?, &mut out)?;
    assert_eq!(out.to_vec()?, [3; 128]);
    Ok(())
}

fn with_last_block(device: &Device) -> Result<()> {
    let (x, mut partial, mut total) = (device.upload(&[3, 4])?, device.zeros(3)?, device.zeros(1)?);
    let mut sum = |indices: [u32; 3]| {
        gather_and_sum::launch(device, blocks(3), &x, &device.upload(&indices)?, &mut partial, &mut total)?;
        total.to_vec()
    };
    assert_eq!(failure(sum([0, 2, 1])).block, [1, 0, 0]);
    assert_eq!((sum([0, 1, 1])?, sum([0, 0, 0])?), (vec![11], vec![9]));
    Ok(())
}

fn with_sync_grid(device: &Device) -> Result<()> {
    let (x, mut scratch, mut out) = (device.upload(&[3, 4])?, device.zeros(3)?, device.zeros(3)?);
    let mut reverse = |indices: [u32; 3]| {
        gather_and_reverse::launch(device, blocks(3), &x, &device.upload(&indices)?, &mut scratch, &mut out)?;
        out.to_vec()
    };
    assert_eq!(failure(reverse([0, 0, 2])).block, [2, 0, 0]);
    assert_eq!(reverse([0, 1, 1])?, [4, 4, 3]);
    Ok(())
}

#[gpu_kernel(block = 1)]
fn all_even(x: &[u32]) {
    for i in grid_stride(x.len()) {
        assert!(x[i] & 1 == 0, "an odd number");
    }
}

fn an_assertion(device: &Device) -> Result<()> {
    all_even::launch(device, blocks(1), &device.upload(&[2, 3])?)?;
    let failure = failure(device.check());
    assert!(matches!(&failure.fault, Fault::Message(message) if message.contains("an odd number")), "{failure}");
    Ok(())
}
