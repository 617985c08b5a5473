//! Positions, warps, tiles and atomics.

use warpproof::Result;
use warpproof::prelude::*;

#[gpu_kernel(block = (4, 8, 2))]
fn positions(out: &mut [[usize; 5]]) {
    let (at, size) = (global_idx(), grid_dim());
    let (width, height) = (size.x * block_dim().x, size.y * block_dim().y);
    out[(at.z * height + at.y) * width + at.x] = [thread_rank(), lane_idx(), warp_idx(), block_idx().z, block_size()];
}

fn threads_are_numbered_along_x_first(device: &Device) -> Result<()> {
    let mut out = device.zeros(8 * 24 * 4)?;
    positions::launch(device, blocks((2, 3, 2)), &mut out)?;
    for (i, got) in out.to_vec()?.into_iter().enumerate() {
        let (x, y, z) = (i % 8, i / 8 % 24, i / 192);
        let rank = (z % 2 * 8 + y % 8) * 4 + x % 4;
        assert_eq!(got, [rank, rank % 32, rank / 32, z / 2, 64]);
    }
    Ok(())
}

#[gpu_kernel(block = 64, instances(W = [4, 32]))]
fn exchanges<const W: usize>(out: &mut [[u64; 9]], distance: usize) {
    let (lanes, t) = (tile::<W>(), thread_idx().x as u64);
    let (wide, narrow, flag) = lanes.shuffle_xor((t << 33, t as i8, t % 3 == 0), distance);
    out[global_idx().x] = [
        lanes.shuffle(t, distance),
        lanes.shuffle_up(t as f64, distance) as u64,
        lanes.shuffle_down(f16::from_usize(t as usize), distance).to_f32() as u64,
        wide >> 33,
        narrow as u64,
        flag as u64,
        lanes.ballot(t % 3 == 0).into(),
        lanes.any(t == 5) as u64 + 2 * lanes.all(t > 5) as u64,
        (lanes.idx() * 100 + lanes.lane_idx()) as u64,
    ];
}

fn a_lane_outside_the_tile_gives_the_own_value(device: &Device) -> Result<()> {
    for (width, distance) in [4, 32].into_iter().flat_map(|width| [0, 1, 3, 4, 17, 32, 1 << 32].map(|d| (width, d))) {
        let mut out = device.zeros(64)?;
        exchanges::launch_with(width as usize, device, blocks(1), &mut out, distance as usize)?;
        for (t, got) in (0u64..).zip(out.to_vec()?) {
            let (first, lane) = (t - t % width, t % width);
            let from = |source: u64| if source < width { first + source } else { t };
            let partner = from(lane ^ distance);
            let wanted = [
                from(distance),
                from(lane.wrapping_sub(distance)),
                from(lane + distance),
                partner,
                partner,
                u64::from(partner % 3 == 0),
                (0..width).filter(|lane| (first + lane) % 3 == 0).map(|lane| 1 << lane).sum(),
                u64::from((first..first + width).contains(&5)) + 2 * u64::from(first > 5),
                t / width * 100 + lane,
            ];
            assert_eq!(got, wanted, "thread {t}, width {width}, distance {distance}");
        }
    }
    Ok(())
}

#[gpu_kernel(block = 32, instances(T = [u8, i16, u32, i32, i64, usize, f16, bf16, f32, f64]))]
fn tally<T: Scalar>(cells: &[Atomic<T>]) {
    #[shared]
    let mut local: Atomic<T>;
    let t = thread_idx().x;
    if t == 0 {
        local.store(T::ZERO, Relaxed);
    }
    sync_threads();
    local.fetch_add(T::ONE, Relaxed);
    cells[0].fetch_sub(T::ONE, AcqRel);
    cells[1].fetch_max(T::from_usize(global_idx().x), Release);
    cells[2].fetch_min(T::from_usize(global_idx().x + 3), SeqCst);
    let mut seen = T::ZERO;
    while let Err(actual) = cells[3].compare_exchange_weak(seen, seen + T::ONE, AcqRel, Acquire) {
        seen = actual;
    }
    sync_threads();
    if t == 0 {
        cells[4].fetch_add(local.swap(T::ZERO, Relaxed), Relaxed);
    }
}

fn tally_of<T: Scalar>(device: &Device) -> Result<()>
where
    tally: warpproof::Instance<T>,
{
    let mut cells = device.upload(&[100, 7, 9, 1, 2].map(T::from_usize))?;
    tally::launch::<T>(device, blocks(3), &mut cells)?;
    assert_eq!(cells.to_vec()?, [4, 95, 3, 97, 98].map(T::from_usize));
    Ok(())
}

fn every_number_has_atomics(device: &Device) -> Result<()> {
    let integers =
        [tally_of::<u8>, tally_of::<i16>, tally_of::<u32>, tally_of::<i32>, tally_of::<i64>, tally_of::<usize>];
    let floats = [tally_of::<f16>, tally_of::<bf16>, tally_of::<f32>, tally_of::<f64>];
    integers.iter().chain(&floats).try_for_each(|test| test(device))
}

#[gpu_kernel(block = 32)]
fn scatter(places: &[u32], pairs: &[Atomic<[i16; 2]>], bits: &[Atomic<u64>]) {
    let i = global_idx().x;
    pairs[places[i] as usize].store([i as i16, -(i as i16)], Relaxed);
    bits[0].fetch_or(1 << i, Relaxed);
    bits[1].fetch_and(!(1 << i), Relaxed);
    bits[2].fetch_xor(3 << i, Relaxed);
}

fn plain_data_can_be_scattered(device: &Device) -> Result<()> {
    let (mut pairs, mut bits) = (device.zeros(32)?, device.upload(&[0, u64::MAX, 0])?);
    scatter::launch(device, blocks(1), &device.upload(&(0..32).rev().collect::<Vec<u32>>())?, &mut pairs, &mut bits)?;
    assert_eq!(pairs.to_vec()?, (0..32).rev().map(|i| [i, -i]).collect::<Vec<_>>());
    assert_eq!(bits.to_vec()?, [0xffff_ffff, 0xffff_ffff << 32, 1 << 32 | 1]);
    Ok(())
}

warpproof_suite::on_both_devices!(
    threads_are_numbered_along_x_first,
    a_lane_outside_the_tile_gives_the_own_value,
    every_number_has_atomics,
    plain_data_can_be_scattered,
);
