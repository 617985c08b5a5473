//! Generic arguments for which the kernel was not built.

use warpproof::prelude::*;

#[gpu_kernel(block = N, instances(T = [f32, f16], N = [64, 128]))]
fn clear<T: Scalar, const N: usize>(data: &mut [T]) {
    data[global_idx().x] = T::ZERO;
}

fn main() -> warpproof::Result<()> {
    let device = Device::cpu();
    clear::launch::<f64, 128>(&device, blocks(1), &mut device.zeros(128)?)
}
