//! Threads meet as they do on a GPU.

use warpproof::prelude::*;
use warpproof::{ErrorKind, Result};

warpproof_suite::on_both_devices!(warps_and_tiles, the_last_block_sees_all, the_grid_meets);

#[gpu_kernel(block = (16, 4))]
fn exchange(out: &mut [[usize; 6]]) {
    let rank = thread_rank();
    let (below, _) = shuffle_up((rank, rank > 3), 3);
    out[block_idx().x * 64 + rank] = [
        below,
        shuffle_down(rank, usize::MAX),
        tile::<8>().shuffle_xor(rank, 5),
        tile::<4>().ballot(rank.is_multiple_of(3)) as usize,
        sync_threads_count(rank < 9),
        warp_all(rank < 40) as usize,
    ];
}

fn warps_and_tiles(device: &Device) -> Result<()> {
    let mut out = device.zeros(128)?;
    exchange::launch(device, blocks(2), &mut out)?;
    let expected = (0..128).map(|thread| thread % 64).map(|rank: usize| {
        let ballot = (0..4).map(|lane| usize::from((rank / 4 * 4 + lane).is_multiple_of(3)) << lane).sum();
        [if rank % 32 < 3 { rank } else { rank - 3 }, rank, rank ^ 5, ballot, 9, usize::from(rank < 32)]
    });
    assert_eq!(out.to_vec()?, Vec::from_iter(expected));
    Ok(())
}

#[gpu_kernel(block = 32)]
fn total(partial: &mut [usize], out: &mut [usize]) {
    #[shared]
    let sum: Atomic<usize>;
    if thread_idx().x == 0 {
        sum.store(0, Relaxed);
    }
    sync_threads();
    sum.fetch_add(global_idx().x, Relaxed);
    sync_threads();
    if thread_idx().x == 0 {
        partial[block_idx().x] = sum.load(Relaxed);
    }
    if last_block() && thread_idx().x == 0 {
        for block in 0..grid_dim().x {
            out[0] += partial[block];
        }
    }
}

fn the_last_block_sees_all(device: &Device) -> Result<()> {
    let (mut partial, mut out) = (device.zeros(100)?, device.zeros(1)?);
    for _ in 0..3 {
        total::launch(device, blocks(100), &mut partial, &mut out)?;
    }
    assert_eq!(out.to_vec()?, [3 * (0..3200).sum::<usize>()]);
    Ok(())
}

#[gpu_kernel(block = 256)]
fn mirror(scratch: &mut [usize], out: &mut [usize]) {
    scratch[global_idx().x] = global_idx().x;
    sync_grid();
    out[global_idx().x] = scratch[grid_dim().x * 256 - 1 - global_idx().x];
}

fn the_grid_meets(device: &Device) -> Result<()> {
    let largest = mirror::max_blocks(device)?;
    let (mut scratch, mut out) = (device.zeros((largest + 1) * 256)?, device.zeros((largest + 1) * 256)?);
    let error = mirror::launch(device, blocks(largest + 1), &mut scratch, &mut out).unwrap_err();
    assert_eq!(*error.kind(), ErrorKind::TooManyBlocks { largest });
    mirror::launch(device, blocks(largest), &mut scratch, &mut out)?;
    assert!(out.to_vec()?[..largest * 256].iter().copied().eq((0..largest * 256).rev()));
    Ok(())
}
