//! The atomics that no single instruction gives.

use warpproof::Result;
use warpproof::prelude::*;

warpproof_suite::on_both_devices!(bytes_leave_their_neighbours_alone, floats_keep_subnormals_and_extremes);

#[gpu_kernel(block = 64)]
fn tally(bytes: &[Atomic<u8>], shorts: &[Atomic<i16>]) {
    let i = global_idx().x;
    bytes[i % 7].fetch_add(1, Relaxed);
    shorts[i % 3].fetch_min(100 - i as i16, AcqRel);
}

fn bytes_leave_their_neighbours_alone(device: &Device) -> Result<()> {
    let (mut bytes, mut shorts) = (device.zeros::<u8>(12)?, device.zeros::<i16>(4)?);
    tally::launch(device, blocks(35), &mut bytes.slice_mut(1..8)?, &mut shorts)?;
    assert_eq!(bytes.to_vec()?, [0, 64, 64, 64, 64, 64, 64, 64, 0, 0, 0, 0]);
    assert_eq!(shorts.to_vec()?, [-2138, -2139, -2137, 0]);
    Ok(())
}

#[gpu_kernel(block = 64)]
fn accumulate(singles: &[Atomic<f32>], halves: &[Atomic<bf16>]) {
    let i = global_idx().x;
    singles[0].fetch_add(f32::from_bits(3), Relaxed);
    singles[1].fetch_add(0.5, Relaxed);
    singles[2].fetch_max(if i == 5 { f32::NAN } else { i as f32 }, Relaxed);
    singles[3].fetch_min(-(i as f32), Relaxed);
    halves[1].fetch_add(bf16::ONE, Relaxed);
}

fn floats_keep_subnormals_and_extremes(device: &Device) -> Result<()> {
    let (mut singles, mut halves) = (device.zeros::<f32>(4)?, device.zeros::<bf16>(2)?);
    accumulate::launch(device, blocks(2), &mut singles, &mut halves)?;
    assert_eq!(singles.to_vec()?, [f32::from_bits(3 * 128), 64.0, 127.0, -127.0]);
    assert_eq!(halves.to_vec()?, [0.0, 128.0].map(bf16::from_f32));
    Ok(())
}
