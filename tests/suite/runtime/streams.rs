//! Order: buffers dropped in use, many host threads, several streams and pinned copies.

use std::sync::Barrier;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::thread;

use warpproof::ErrorKind::InvalidArgument;
use warpproof::Result;
use warpproof::prelude::*;
use warpproof_suite::{on_both_devices, size};

use super::kernels::{add, gather, gather_and_sum};
use super::refused;

on_both_devices!(unsanitized: dropped_in_use, each_launch_sees_the_one_before);
on_both_devices!(sixteen_threads, no_failure_is_lost, moving_a_buffer, pinned_copies, events);

/// Long enough that a GPU is still busy when the host goes on.
const LEN: usize = 1 << 16;

fn dropped_in_use(device: &Device) -> Result<()> {
    let (indices, mut out) = (device.zeros(LEN)?, device.zeros(LEN)?);
    for round in 1..5 {
        let mut x = device.zeros(LEN)?;
        (0..round).try_for_each(|_| add::launch(device, blocks(1), 1, &mut x))?;
        gather::launch(device, threads(LEN), &x, &indices, &mut out)?;
        drop(x);
        let _same_memory = device.zeros::<u32>(LEN)?;
        assert!(out.to_vec()? == [round; LEN]);
    }
    Ok(())
}

/// It may start early, and its first blocks touch what the last ones of the launch before it do.
#[gpu_kernel(block = 128)]
fn mirror(from: &[u32], to: &mut [u32]) {
    assert!(from.len() == to.len() && to.len() == 128 * grid_dim().x);
    to[global_idx().x] = from[from.len() - 1 - global_idx().x] + 1;
}

fn each_launch_sees_the_one_before(device: &Device) -> Result<()> {
    let (rounds, longest) = if device.is_gpu() { (size(100, 2), size(1 << 22, LEN)) } else { (2, LEN) };
    for len in [128, LEN, longest] {
        let (mut a, mut b) = (device.upload(&Vec::from_iter(0..len as u32))?, device.zeros(len)?);
        // The others queue up behind this one.
        add::launch(device, blocks(1), 1, &mut device.zeros(longest)?)?;
        for _ in 0..rounds {
            mirror::launch(device, threads(len), &a, &mut b)?;
            mirror::launch(device, threads(len), &b, &mut a)?;
        }
        assert!(a.to_vec()?.into_iter().eq((2 * rounds as u32..).take(len)));
    }
    Ok(())
}

fn on_threads(count: u32, work: impl Fn(u32) -> Result<()> + Sync) -> Result<()> {
    let work = &work;
    thread::scope(|scope| {
        let threads: Vec<_> = (0..count).map(|number| scope.spawn(move || work(number))).collect();
        threads.into_iter().try_for_each(|thread| thread.join().unwrap())
    })
}

fn sixteen_threads(device: &Device) -> Result<()> {
    let indices = device.zeros(8)?;
    on_threads(16, |number| {
        let (mut x, mut partial, mut total) = (device.zeros(1)?, device.zeros(8)?, device.zeros(1)?);
        for round in 1..=size(20, 3) as u32 {
            add::launch(device, blocks(1), number, &mut x)?;
            gather_and_sum::launch(device, blocks(8), &x, &indices, &mut partial, &mut total)?;
            assert_eq!(total.to_vec()?, [8 * round * number]);
        }
        Ok(())
    })
}

/// Each failure is awaited before the next, while other threads launch and compete to report it. They make only so
/// many launches in a round: under a tool that slows kernels down they would fill the queue faster than it empties.
fn no_failure_is_lost(device: &Device) -> Result<()> {
    let (rounds, reported) = (size(20, 3), AtomicUsize::new(0));
    for _ in 0..rounds {
        let (start, done) = (Barrier::new(3), AtomicBool::new(false));
        let count = |result: Result<()>| _ = result.map_err(|_| reported.fetch_add(1, Relaxed));
        on_threads(3, |number| {
            let buffers = device.upload(&[1]).and_then(|bad| Ok((bad, device.zeros(1)?)));
            start.wait();
            let (bad, mut x) = buffers?;
            if number == 0 {
                count(gather::launch(device, blocks(1), &bad, &bad, &mut x).and_then(|()| device.check()));
                done.store(true, Relaxed);
            }
            for _ in (0..size(1000, 10)).take_while(|_| !done.load(Relaxed)) {
                count(add::launch(device, blocks(1), 0, &mut x));
            }
            Ok(())
        })?;
    }
    assert_eq!(reported.into_inner(), rounds);
    Ok(())
}

fn moving_a_buffer(device: &Device) -> Result<()> {
    let other = if device.is_gpu() { Device::cuda(0)? } else { Device::cpu() };
    let mut x = device.zeros(LEN)?;
    for owner in [device, &other].repeat(4) {
        x.move_to(owner)?;
        add::launch(owner, blocks(1), 1, &mut x)?;
    }
    if device.is_gpu() {
        refused(x.move_to(&Device::cpu()), InvalidArgument, &["share no memory"]);
    }
    assert!(x.to_vec()? == [8; LEN]);
    Ok(())
}

fn pinned_copies(device: &Device) -> Result<()> {
    let (mut input, mut output, mut x) = (device.pinned(LEN)?, device.pinned(LEN)?, device.zeros(LEN)?);
    input.wait()?.fill(5);
    input.upload_to(&mut x)?;
    input.wait()?.fill(0);
    add::launch(device, blocks(1), 1, &mut x)?;
    output.download_from(&x)?;
    assert!(output.wait()? == [6; LEN]);
    refused(output.download_from(&x.slice(1..)?), InvalidArgument, &["65535"]);
    assert!(device.pinned::<u8>(0)?.wait()?.is_empty());
    // Dropped while it is being written.
    output.download_from(&x)
}

fn events(device: &Device) -> Result<()> {
    let (mut x, start) = (device.zeros(LEN)?, device.event()?);
    add::launch(device, blocks(1), 1, &mut x)?;
    let end = device.event()?;
    assert!(!end.since(&start)?.is_zero() && start.since(&end)?.is_zero());
    Ok(())
}
