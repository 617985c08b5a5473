//! `warpproof::collectives`, against folds in plain Rust.

use warpproof::collectives::*;
use warpproof::prelude::*;
use warpproof::{Instance, Result, instance::Const};

warpproof_suite::on_both_devices!(
    blocks_of_every_shape_keep_the_order,
    warps_and_tiles_keep_the_order_of_tuples,
    shorthands_work_in_a_row,
    results_can_steer_barriers_in_a_loop,
    operators_see_only_real_values,
    extremes_pass_over_nans,
    a_broadcast_from_no_thread_fails,
);

/// The map `x * scale + shift`. To chain two is associative, and not commutative.
#[gpu_device]
#[derive(Clone, Copy, Debug, PartialEq)]
struct Affine {
    scale: u32,
    shift: u32,
}

#[gpu_device]
const IDENTITY: Affine = Affine { scale: 1, shift: 0 };

#[gpu_device]
fn chain(a: Affine, b: Affine) -> Affine {
    Affine { scale: a.scale.wrapping_mul(b.scale), shift: a.shift.wrapping_mul(b.scale).wrapping_add(b.shift) }
}

fn maps(len: usize) -> Vec<Affine> {
    (0..len as u32).map(|i| Affine { scale: i.wrapping_mul(2_654_435_761) | 1, shift: i * i + 7 }).collect()
}

/// What each member of each group of `size` should get: its inclusive and exclusive prefix, and the total.
fn prefixes<T: Copy>(values: &[T], size: usize, identity: T, op: fn(T, T) -> T) -> Vec<[T; 3]> {
    let fold = |part: &[T]| part.iter().copied().fold(identity, op);
    let of_group = |group: &[T]| (0..size).map(|i| [&group[..=i], &group[..i], group].map(fold)).collect::<Vec<_>>();
    values.chunks(size).flat_map(of_group).collect()
}

#[gpu_kernel(block = (X, Y, Z), instances((X, Y, Z) = [(32, 1, 1), (96, 1, 1), (1024, 1, 1), (24, 4, 1), (4, 4, 8)]))]
fn chain_blocks<const X: usize, const Y: usize, const Z: usize>(maps: &[Affine], out: &mut [[Affine; 6]]) {
    let i = block_idx().x * block_size() + thread_rank();
    let (inclusive, total) = block_inclusive_scan(maps[i], chain);
    let (exclusive, total_again) = block_exclusive_scan(maps[i], IDENTITY, chain);
    let reduced = block_reduce(maps[i], chain);
    out[i] = [inclusive, exclusive, total, total_again, reduced, block_broadcast(inclusive, block_size() - 1)];
}

fn blocks_of_every_shape_keep_the_order(device: &Device) -> Result<()> {
    for (x, y, z) in chain_blocks::instances() {
        let maps = maps(3 * x * y * z);
        let mut out = device.zeros(maps.len())?;
        chain_blocks::launch_with((x, y, z), device, blocks(3), &device.upload(&maps)?, &mut out)?;
        let expected = prefixes(&maps, x * y * z, IDENTITY, chain);
        let expected: Vec<_> =
            expected.iter().map(|&[up_to, before, all]| [up_to, before, all, all, all, all]).collect();
        assert_eq!(out.to_vec()?, expected, "in blocks of {x} x {y} x {z}");
    }
    Ok(())
}

#[gpu_kernel(block = 64, instances(W = [1, 8, 32]))]
fn chain_lanes<const W: usize>(maps: &[Affine], out: &mut [[Affine; 3]]) {
    let i = global_idx().x;
    let pack = |(scale, shift): (u32, u32)| Affine { scale, shift };
    let op = |a: (u32, u32), b: (u32, u32)| {
        let both = chain(pack(a), pack(b));
        (both.scale, both.shift)
    };
    let (own, lanes) = ((maps[i].scale, maps[i].shift), tile::<W>());
    let results = if W == 32 {
        [warp_inclusive_scan(own, op), warp_exclusive_scan(own, (1, 0), op), warp_reduce(own, op)]
    } else {
        [tile_inclusive_scan(lanes, own, op), tile_exclusive_scan(lanes, own, (1, 0), op), tile_reduce(lanes, own, op)]
    };
    out[i] = results.map(pack);
}

fn warps_and_tiles_keep_the_order_of_tuples(device: &Device) -> Result<()> {
    let maps = maps(128);
    for width in chain_lanes::instances() {
        let mut out = device.zeros(128)?;
        chain_lanes::launch_with(width, device, blocks(2), &device.upload(&maps)?, &mut out)?;
        assert_eq!(out.to_vec()?, prefixes(&maps, width, IDENTITY, chain), "in tiles of {width}");
    }
    Ok(())
}

#[gpu_kernel(block = N, instances((T, N) = [(i16, 64), (i64, 160), (f32, 256), (f16, 64)]))]
fn shorthands<T: Scalar, const N: usize>(x: &[T], out: &mut [[[T; 5]; 2]]) {
    let i = global_idx().x;
    let own = x[i];
    out[i] = [
        [warp_inclusive_sum(own), warp_exclusive_sum(own), warp_sum(own), warp_max(own), warp_min(own)],
        [block_inclusive_sum(own).0, block_exclusive_sum(own).0, block_sum(own), block_max(own), block_min(own)],
    ];
}

fn shorthands_work_in_a_row(device: &Device) -> Result<()> {
    fn check<T: Scalar, const N: usize>(device: &Device) -> Result<()>
    where
        shorthands: Instance<(T, Const<N>)>,
    {
        // Small whole numbers, whose sums are exact in any order.
        let x: Vec<T> = (0..2 * N).map(|i| T::from_f32((i * i % 53) as f32 - 26.0)).collect();
        let mut out = device.zeros(x.len())?;
        shorthands::launch::<T, N>(device, blocks(2), &device.upload(&x)?, &mut out)?;
        for (level, size) in [32, N].into_iter().enumerate() {
            let sums = prefixes(&x, size, T::ZERO, T::add);
            let (most, least) = (prefixes(&x, size, T::LOWEST, T::greater), prefixes(&x, size, T::HIGHEST, T::lesser));
            for (i, got) in out.to_vec()?.iter().enumerate() {
                assert_eq!(got[level], [sums[i][0], sums[i][1], sums[i][2], most[i][2], least[i][2]], "{i} of {size}");
            }
        }
        Ok(())
    }
    check::<i16, 64>(device)?;
    check::<i64, 160>(device)?;
    check::<f32, 256>(device)?;
    check::<f16, 64>(device)
}

/// Halves a block's values until they are small, and adds up what each round saw.
#[gpu_kernel(block = 128)]
fn halve(x: &[u32], out: &mut [u32]) {
    let i = global_idx().x;
    let (mut value, mut seen) = (x[i], 0);
    while block_max(value) > 3 {
        let (before, total) = block_exclusive_sum(value);
        seen += before + block_broadcast(value, total as usize % 128);
        if total % 2 == 0 {
            seen += block_sum(value);
        }
        if warp_sum(value) % 2 == 0 {
            seen += warp_max(value);
        }
        value /= 2;
    }
    out[i] = seen;
}

fn results_can_steer_barriers_in_a_loop(device: &Device) -> Result<()> {
    let mut x: Vec<u32> = (0..384).map(|i| i * i % (20 << (i / 128 * 3))).collect();
    let mut out = device.zeros(x.len())?;
    halve::launch(device, blocks(3), &device.upload(&x)?, &mut out)?;

    let mut expected = vec![0; x.len()];
    let sum = |part: &[u32]| part.iter().sum::<u32>();
    for (block, seen) in x.chunks_mut(128).zip(expected.chunks_mut(128)) {
        while block.iter().any(|&value| value > 3) {
            for (t, seen) in seen.iter_mut().enumerate() {
                let (total, warp) = (sum(block), &block[t / 32 * 32..][..32]);
                *seen += sum(&block[..t]) + block[total as usize % 128];
                *seen += if total % 2 == 0 { total } else { 0 };
                *seen += if sum(warp) % 2 == 0 { warp.iter().copied().fold(0, u32::max) } else { 0 };
            }
            block.iter_mut().for_each(|value| *value /= 2);
        }
    }
    assert_eq!(out.to_vec()?, expected);
    Ok(())
}

#[gpu_kernel(block = 96)]
fn join_ranges(out: &mut [[[usize; 2]; 3]]) {
    let t = thread_idx().x;
    let join = |a: [usize; 2], b: [usize; 2]| {
        assert!(a[1] == b[0], "these runs are no neighbours");
        [a[0], b[1]]
    };
    let own = [t, t + 1];
    out[global_idx().x] =
        [block_inclusive_scan(own, join).0, block_exclusive_scan(own, [0, 0], join).0, block_reduce(own, join)];
}

fn operators_see_only_real_values(device: &Device) -> Result<()> {
    let mut out = device.zeros(96)?;
    join_ranges::launch(device, blocks(1), &mut out)?;
    assert_eq!(out.to_vec()?, (0..96).map(|t| [[0, t + 1], [0, t], [0, 96]]).collect::<Vec<_>>());
    Ok(())
}

fn extremes_pass_over_nans(device: &Device) -> Result<()> {
    let mut x = [f32::NAN; 256];
    (x[77], x[200]) = (-2.0, 5.0);
    let mut out = device.zeros(256)?;
    shorthands::launch::<f32, 256>(device, blocks(1), &device.upload(&x)?, &mut out)?;
    let [of_warp, of_block] = out.to_vec()?[0];
    assert!(of_warp[3].is_nan() && of_warp[4].is_nan());
    assert_eq!(of_block[3..], [5.0, -2.0]);
    Ok(())
}

#[gpu_kernel(block = 64)]
fn broadcast_from(source: &[usize], out: &mut [usize]) {
    out[global_idx().x] = block_broadcast(thread_idx().x * 10, source[0]);
}

fn a_broadcast_from_no_thread_fails(device: &Device) -> Result<()> {
    let mut out = device.zeros(64)?;
    broadcast_from::launch(device, blocks(1), &device.upload(&[63])?, &mut out)?;
    assert_eq!(out.to_vec()?, [630; 64]);
    let launched = broadcast_from::launch(device, blocks(1), &device.upload(&[64])?, &mut out);
    let error = launched.and_then(|()| device.synchronize()).expect_err("there is no thread 64");
    assert!(error.to_string().contains("no thread of the block"), "{error}");
    Ok(())
}
