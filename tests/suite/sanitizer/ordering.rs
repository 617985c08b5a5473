//! What orders two accesses, and what only seems to.

use warpproof::Result;
use warpproof::prelude::*;

use super::{clean, race};

#[gpu_kernel(block = 64)]
fn swap_lanes(how: u32, mask: usize, x: &mut [u32]) {
    assert!(grid_dim().x == 1);
    let t = thread_idx().x;
    unsafe { *x.get_unchecked_mut(t) = 1 }; // put
    match how {
        0 => sync_warp(),
        1 => tile::<8>().sync(),
        2 => _ = shuffle_xor(t, 1),
        3 => _ = ballot(true),
        _ => _ = sync_threads_or(false),
    }
    x[64 + t] = unsafe { *x.get_unchecked(t ^ mask) }; // get
}

#[test]
fn a_barrier_orders_its_own_group_and_a_shuffle_nothing() {
    let launch =
        |how, mask| move |device: &Device| swap_lanes::launch(device, blocks(1), how, mask, &mut device.zeros(128)?);
    for (how, mask) in [(0, 31), (1, 7), (4, 63)] {
        clean(launch(how, mask));
    }
    for (how, mask) in [(0, 32), (1, 8), (2, 1), (3, 1)] {
        race(["put", "get"], launch(how, mask));
    }
}

#[gpu_kernel(block = 32)]
fn neighbours(grid_wide: bool, x: &mut [u32]) {
    let (i, len) = (global_idx().x, 32 * grid_dim().x);
    unsafe { *x.get_unchecked_mut(i) = 1 }; // own
    if grid_wide {
        sync_grid();
    }
    sync_threads();
    sync_warp();
    unsafe { *x.get_unchecked_mut(len + i) = *x.get_unchecked(len - 1 - i) }; // other
}

#[test]
fn only_a_grid_barrier_orders_blocks() {
    let launch = |wide| move |device: &Device| neighbours::launch(device, blocks(4), wide, &mut device.zeros(256)?);
    clean(launch(true));
    race(["own", "other"], launch(false));
}

#[gpu_kernel(block = 32)]
fn gather_last(late: bool, everyone: bool, partial: &mut [u32]) {
    let block = block_idx().x;
    if thread_idx().x == 5 {
        unsafe { *partial.get_unchecked_mut(block) = 1 }; // early
    }
    let last = last_block();
    if late && thread_idx().x == 5 && !last {
        unsafe { *partial.get_unchecked_mut(block) = 2 }; // late
    }
    if last || everyone {
        for i in block_stride(grid_dim().x) {
            assert!(unsafe { *partial.get_unchecked(i) } < 3); // total
        }
    }
}

#[test]
fn the_last_block_sees_what_came_before_the_call() {
    let launch = |late, everyone| {
        move |device: &Device| gather_last::launch(device, blocks(40), late, everyone, &mut device.zeros(40)?)
    };
    clean(launch(false, false));
    race(["late", "total"], launch(true, false));
    race(["early", "total"], launch(false, true));
}

/// `last_block` by hand. Each bit of `how` adds a part of the protocol.
#[gpu_kernel(block = 8)]
fn hand_over(how: u32, tickets: &[Atomic<u32>], x: &mut [u32]) {
    unsafe { *x.get_unchecked_mut(global_idx().x) = 1 }; // give
    if how & BARRIER != 0 {
        sync_threads();
    }
    if thread_idx().x == 0 {
        if how & FENCE_BEFORE != 0 {
            thread_fence();
        }
        let ticket = match how & (RELEASE | ACQUIRE) {
            0 => tickets[0].fetch_add(1, Relaxed),
            RELEASE => tickets[0].fetch_add(1, Release),
            ACQUIRE => tickets[0].fetch_add(1, Acquire),
            _ => tickets[0].fetch_add(1, AcqRel),
        };
        if how & FENCE_AFTER != 0 {
            thread_fence();
        }
        if ticket as usize == grid_dim().x - 1 {
            for i in 0..x.len() {
                assert!(unsafe { *x.get_unchecked(i) } < 2); // receive
            }
        }
    }
}

#[gpu_device]
const RELEASE: u32 = 1;
#[gpu_device]
const ACQUIRE: u32 = 2;
#[gpu_device]
const FENCE_BEFORE: u32 = 4;
#[gpu_device]
const FENCE_AFTER: u32 = 8;
#[gpu_device]
const BARRIER: u32 = 16;

#[test]
fn atomics_order_only_from_a_release_to_an_acquire() {
    for how in 0..32 {
        let launch =
            |device: &Device| hand_over::launch(device, blocks(5), how, &mut device.zeros(1)?, &mut device.zeros(40)?);
        if [BARRIER, RELEASE | FENCE_BEFORE, ACQUIRE | FENCE_AFTER].iter().all(|needed| how & needed != 0) {
            clean(launch);
        } else {
            race(["give", "receive"], launch);
        }
    }
}

#[gpu_kernel(block = 3)]
fn relay(by_store: bool, flag: &[Atomic<u32>], x: &mut [u32]) {
    assert!(grid_dim().x == 1 && flag.len() == 1);
    let t = thread_idx().x;
    if t == 0 {
        unsafe { *x.get_unchecked_mut(0) = 1 }; // send
        flag[0].swap(1, Release);
    }
    for _ in 0..40 {
        if t == 1 && by_store && flag[0].compare_exchange(1, 1, Relaxed, Relaxed).is_ok() {
            flag[0].store(2, Relaxed);
        } else if t == 1 && !by_store {
            _ = flag[0].compare_exchange(1, 2, Relaxed, Relaxed);
        } else if t == 2 && flag[0].load(Relaxed) == 2 && flag[0].load(Acquire) == 2 {
            unsafe { *x.get_unchecked_mut(0) += 1 }; // end
        }
    }
}

#[test]
fn an_update_carries_a_release_on_and_a_store_does_not() {
    let launch = |by_store| {
        move |device: &Device| -> Result<()> {
            let mut x = device.zeros(1)?;
            relay::launch(device, blocks(1), by_store, &mut device.zeros(1)?, &mut x)?;
            x.to_vec().map(|x| assert!(x[0] > 1))
        }
    };
    clean(launch(false));
    race(["send", "end"], launch(true));
}
