//! A kernel names plain items. Its launch adds no error.

use warpproof::prelude::*;

const SCALE: f32 = 2.0;

fn square(x: f32) -> f32 {
    x * x
}

#[gpu_kernel(block = 32)]
fn apply(data: &mut [f32]) {
    data[global_idx().x] = square(SCALE);
}

fn main() -> warpproof::Result<()> {
    let device = Device::cpu();
    apply::launch(&device, blocks(1), &mut device.zeros(32)?)
}
