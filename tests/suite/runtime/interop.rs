//! cudarc's streams, slices and views.

use warpproof::ErrorKind::InvalidArgument;
use warpproof::Result;
use warpproof::cudarc::driver::sys::{CUgraphInstantiate_flags, CUresult, CUstreamCaptureMode};
use warpproof::cudarc::driver::{CudaContext, DriverError};
use warpproof::prelude::*;

use super::kernels::{add, gather};
use super::{output_of, refused};

#[test]
#[ignore = "needs a GPU"]
fn slices_and_views_are_arguments() -> Result<()> {
    let stream = CudaContext::new(0)?.default_stream();
    let device = Device::from_stream(stream.clone())?;
    let (x, mut out) = (stream.clone_htod(&[1u32, 2, 3])?, stream.alloc_zeros::<u32>(3)?);
    gather::launch(&device, threads(2), &x.slice(1..), &device.upload(&[1, 0])?, &mut out.slice_mut(1..))?;
    add::launch(&device, blocks(1), 10, &mut out)?;
    assert_eq!(stream.clone_dtoh(&out)?, [10, 13, 12]);
    refused(add::launch(&Device::cpu(), blocks(1), 1, &mut out), InvalidArgument, &["the device is the CPU"]);
    refused(device.capture(|| add::launch(&device, blocks(1), 1, &mut out)), InvalidArgument, &["cudarc slice"]);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn cudarc_orders_its_slices_between_streams() -> Result<()> {
    let context = CudaContext::new(0)?;
    let home = context.new_stream()?;
    let devices = [Device::from_stream(context.new_stream()?)?, Device::from_stream(context.new_stream()?)?];
    let mut x = home.alloc_zeros::<u32>(long())?;
    // One block is slow, so launches that were not ordered would overlap and lose updates.
    devices.iter().cycle().take(10).try_for_each(|device| add::launch(device, blocks(1), 1, &mut x))?;
    assert!(home.clone_dtoh(&x)?.iter().all(|&x| x == 10));
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn a_slice_that_nothing_orders_is_refused() -> Result<()> {
    let mut x = CudaContext::new(0)?.default_stream().alloc_zeros::<u32>(1)?;
    refused(add::launch(&warpproof_suite::gpu(), blocks(1), 1, &mut x), InvalidArgument, &["another stream"]);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn the_per_thread_stream_stays_on_its_thread() -> Result<()> {
    let device = Device::from_stream(CudaContext::new(0)?.per_thread_stream())?;
    let mut x = device.zeros(1)?;
    add::launch(&device, blocks(1), 1, &mut x)?;
    assert_eq!(x.to_vec()?, [1]);
    let elsewhere = std::thread::spawn(move || add::launch(&device, blocks(1), 1, &mut x)).join().unwrap();
    refused(elsewhere, InvalidArgument, &["per-thread stream"]);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn cudarc_takes_our_buffers_on_any_stream() -> Result<()> {
    let device = warpproof_suite::gpu();
    let own = device.stream().expect("it is a GPU");
    for stream in [own.clone(), own.context().new_stream()?] {
        let mut x = device.zeros::<u32>(long())?;
        add::launch(&device, blocks(1), 1, &mut x)?;
        stream.memset_zeros(&mut x.slice_mut(1..)?.as_cudarc()?)?;
        add::launch(&device, blocks(1), 1, &mut x)?;
        let seen = stream.clone_dtoh(&x.as_cudarc()?)?;
        assert!(seen[0] == 2 && seen[1..].iter().all(|&x| x == 1));
    }
    Ok(())
}

#[test]
fn the_cpu_has_nothing_to_lend_to_cudarc() -> Result<()> {
    refused(Device::cpu().zeros::<u32>(1)?.as_cudarc(), InvalidArgument, &["a buffer of the CPU"]);
    Ok(())
}

/// So many elements that one block is still busy when the host goes on.
fn long() -> usize {
    warpproof_suite::size(1 << 20, 1 << 12)
}

/// Takes long, and reads `x` to the end.
#[gpu_kernel(block = 1)]
fn slow_sum(x: &[u32], total: &mut [u32]) {
    assert!(grid_dim().x == 1 && total.len() == 1);
    for value in x.iter() {
        total[0] = total[0].wrapping_add(*value);
    }
}

#[test]
#[ignore = "needs a GPU"]
fn a_write_waits_for_every_reader_and_not_just_the_latest() -> Result<()> {
    let context = CudaContext::new(0)?;
    let home = context.new_stream()?;
    let [slow, other] = [Device::from_stream(context.new_stream()?)?, Device::from_stream(context.new_stream()?)?];
    for writer in [Device::from_stream(home.clone())?, other] {
        let mut x = home.clone_htod(&vec![1u32; long()])?;
        let (mut total, mut first) = (slow.zeros(1)?, writer.zeros(1)?);
        slow_sum::preload(&writer).and(add::preload(&writer))?;
        slow_sum::launch(&slow, blocks(1), &x, &mut total)?;
        slow_sum::launch(&writer, blocks(1), &x.slice(..1), &mut first)?;
        add::launch(&writer, threads(long()), 1, &mut x)?;
        assert_eq!(total.to_vec()?, [long() as u32]);
    }
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn a_graph_of_cudarcs_cannot_take_a_buffer() -> Result<()> {
    // While it captures, no other test can wait for the whole context.
    let work = || {
        let stream = CudaContext::new(0)?.new_stream()?;
        let device = Device::from_stream(stream.clone())?;
        let (mut x, mut slice) = (device.zeros(1)?, stream.alloc_zeros::<u32>(1)?);
        stream.begin_capture(CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED)?;
        refused(add::launch(&device, blocks(1), 1, &mut slice), InvalidArgument, &["`Device::capture`"]);
        refused(add::launch(&device, blocks(1), 1, &mut x), InvalidArgument, &["`Device::capture`"]);
        refused(x.fill_zero(), InvalidArgument, &["`Device::capture`"]);
        stream.end_capture(CUgraphInstantiate_flags::CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH)?;
        add::launch(&device, blocks(1), 1, &mut x)?;
        x.to_vec().map(|x| assert_eq!(x, [1]))
    };
    output_of(&[], work).map(drop)
}

#[test]
#[ignore = "needs a GPU"]
fn opening_and_dropping_leave_a_capture_of_cudarcs_whole() -> Result<()> {
    let work = || {
        let stream = CudaContext::new(0)?.new_stream()?;
        let device = Device::from_stream(stream.clone())?;
        // It is larger than what a device keeps for its next allocations.
        let large = device.zeros::<u8>(100 << 20)?;
        stream.begin_capture(CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED)?;
        let other = Device::cuda(0)?;
        let mut x = other.zeros(1)?;
        add::launch(&other, blocks(1), 1, &mut x)?;
        assert_eq!(x.to_vec()?, [1]);
        drop((large, device, x, other));
        stream.end_capture(CUgraphInstantiate_flags::CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH)?;
        Ok(())
    };
    output_of(&[], work).map(drop)
}

#[test]
#[ignore = "needs a GPU"]
fn an_old_error_of_cudarcs_does_not_cut_a_wait_short() -> Result<()> {
    let stream = CudaContext::new(0)?.new_stream()?;
    let device = Device::from_stream(stream.clone())?;
    let (x, past_x, mut out) = (device.zeros(long())?, device.upload(&[u32::MAX])?, device.zeros(1)?);
    gather::preload(&device).and(add::preload(&device))?;
    slow_sum::launch(&device, blocks(1), &x, &mut out)?;
    gather::launch(&device, blocks(1), &x, &past_x, &mut out)?;
    stream.context().record_err::<()>(Err(DriverError(CUresult::CUDA_ERROR_INVALID_VALUE)));
    let error = device.synchronize().expect_err("the old error is returned");
    assert!(error.to_string().contains("CUDA_ERROR_INVALID_VALUE"), "{error}");
    // A launch does not wait, so it sees the failed check only if that has happened by now.
    let error = add::launch(&device, blocks(1), 1, &mut out).expect_err("the wait was whole");
    assert!(error.failure().is_some(), "{error}");
    device.synchronize()
}

#[test]
#[ignore = "needs a GPU"]
fn making_a_graph_lets_other_threads_wait_for_the_context() -> Result<()> {
    let (device, context) = (warpproof_suite::gpu(), CudaContext::new(0)?);
    let mut x = device.zeros(1)?;
    let mut make = || device.capture(|| (0..100).try_for_each(|_| add::launch(&device, blocks(1), 1, &mut x)));
    std::thread::scope(|scope| {
        let maker = scope.spawn(|| (0..warpproof_suite::size(100, 2)).try_for_each(|_| make().map(drop)));
        while !maker.is_finished() {
            context.synchronize()?;
        }
        maker.join().unwrap()
    })
}
