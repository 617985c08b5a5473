//! A cudarc program in which one kernel is warpproof's. The stream, the memory and the copies stay cudarc's.

#![forbid(unsafe_code)]

use cudarc::driver::CudaContext;
use warpproof::prelude::*;

#[gpu_kernel(block = 256)]
fn saxpy(a: f32, x: &[f32], y: &mut [f32]) {
    assert!(x.len() == y.len());
    for i in grid_stride(x.len()) {
        y[i] += a * x[i];
    }
}

fn main() -> anyhow::Result<()> {
    let stream = CudaContext::new(0)?.default_stream();
    let x = stream.clone_htod(&[1.0f32, 2.0, 3.0])?;
    let mut y = stream.clone_htod(&[0.5f32; 3])?;

    let device = Device::from_stream(stream.clone())?;
    saxpy::launch(&device, threads(x.len()), 10.0, &x, &mut y)?;
    device.check()?;

    let y = stream.clone_dtoh(&y)?;
    println!("{y:?}");
    assert_eq!(y, [10.5, 20.5, 30.5]);
    Ok(())
}
