//! An argument is missing.

use warpproof::prelude::*;

#[gpu_kernel(block = 32)]
fn copy(from: &[f32], to: &mut [f32]) {
    to[global_idx().x] = from[global_idx().x];
}

fn main() -> warpproof::Result<()> {
    let device = Device::cpu();
    let from = device.zeros::<f32>(32)?;
    copy::launch(&device, blocks(1), &from)
}
