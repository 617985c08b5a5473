//! A load that fails its check gives zero. Each loop here follows links until one is 1, so zeros would keep it going.

use warpproof::Result;
use warpproof::prelude::*;
use warpproof_suite::on_both_devices;

on_both_devices!(
    in_a_warp,
    before_last_block,
    in_the_last_block,
    before_sync_grid,
    around_sync_grid,
    before_a_shuffle,
    no_block_goes_ahead
);

const THREADS: usize = 4 * 64;
/// From 3 it is two steps to 1, and 0 leads to itself.
const LINKS: [u32; 4] = [0, 1, 1, 2];

type Launcher = fn(&Device, &Buffer<u32>, &Buffer<u32>, &mut Buffer<u32>) -> Result<()>;

/// One thread starts past the links. A good launch is queued behind that, and another follows the report.
fn fails_and_recovers(device: &Device, expected: u32, launch: Launcher) -> Result<()> {
    let (links, good, mut out) = (device.upload(&LINKS)?, device.upload(&[3; THREADS])?, device.zeros(THREADS)?);
    for thread in [0, 135] {
        let bad = device.upload(&Vec::from_iter((0..THREADS).map(|own| if own == thread { 4 } else { 3 })))?;
        launch(device, &links, &bad, &mut out)?;
        let error =
            launch(device, &links, &good, &mut out).and_then(|()| device.check()).expect_err("a check must fail");
        assert!(error.to_string().ends_with("index 4 is out of bounds for `links` of length 4"), "{error}");
        out.fill_zero()?;
        launch(device, &links, &good, &mut out)?;
        assert_eq!(out.to_vec()?, [expected; THREADS]);
    }
    Ok(())
}

#[gpu_device]
fn steps_from(links: &[u32], mut at: u32) -> u32 {
    let mut steps = 0u32;
    while at != 1 {
        at = links[at as usize];
        steps = steps.wrapping_add(1);
    }
    steps
}

#[gpu_kernel(block = 64)]
fn by_warps(links: &[u32], starts: &[u32], out: &mut [u32]) {
    assert!(starts.len() == 64 * grid_dim().x && out.len() == starts.len());
    let mut at = starts[global_idx().x];
    while warp_any(at != 1) {
        at = shuffle_xor(links[at as usize], 1);
    }
    out[global_idx().x] = at;
}

fn in_a_warp(device: &Device) -> Result<()> {
    fails_and_recovers(device, 1, |device, links, starts, out| by_warps::launch(device, blocks(4), links, starts, out))
}

#[gpu_kernel(block = 64)]
fn with_ticket(early: bool, links: &[u32], starts: &[u32], out: &mut [u32]) {
    assert!(starts.len() == 64 * grid_dim().x && out.len() == starts.len());
    out[global_idx().x] = if early { steps_from(links, starts[global_idx().x]) } else { 2 };
    if last_block() {
        for i in block_stride(out.len()) {
            out[i] = out[i].wrapping_add(steps_from(links, starts[i]));
        }
        sync_threads();
    }
}

fn before_last_block(device: &Device) -> Result<()> {
    fails_and_recovers(device, 4, |device, links, starts, out| {
        with_ticket::launch(device, blocks(4), true, links, starts, out)
    })
}

fn in_the_last_block(device: &Device) -> Result<()> {
    fails_and_recovers(device, 4, |device, links, starts, out| {
        with_ticket::launch(device, blocks(4), false, links, starts, out)
    })
}

#[gpu_kernel(block = 64)]
fn in_rounds(rounds: u32, links: &[u32], starts: &[u32], out: &mut [u32]) {
    assert!(starts.len() == 64 * grid_dim().x && out.len() == starts.len());
    let mut steps = 0u32;
    for _ in 0..rounds {
        steps = steps.wrapping_add(steps_from(links, starts[global_idx().x]));
        sync_grid();
    }
    out[global_idx().x] = steps;
}

fn before_sync_grid(device: &Device) -> Result<()> {
    fails_and_recovers(device, 10, |device, links, starts, out| {
        in_rounds::launch(device, blocks(4), 5, links, starts, out)
    })
}

/// The whole grid goes on until every thread has arrived.
#[gpu_kernel(block = 64)]
fn by_grids(links: &[u32], starts: &[u32], busy: &[Atomic<u32>], out: &mut [u32]) {
    assert!(starts.len() == 64 * grid_dim().x && out.len() == starts.len() && busy.len() == 1);
    let (mut at, mut before) = (starts[global_idx().x], 0);
    loop {
        at = links[at as usize];
        busy[0].fetch_add((at != 1) as u32, Relaxed);
        sync_grid();
        let now = busy[0].load(Relaxed);
        sync_grid();
        if now == before {
            break;
        }
        before = now;
    }
    out[global_idx().x] = at;
}

fn around_sync_grid(device: &Device) -> Result<()> {
    fails_and_recovers(device, 1, |device, links, starts, out| {
        by_grids::launch(device, blocks(4), links, starts, &mut device.zeros(1)?, out)
    })
}

/// The index of `table` is proved, from the values that the lanes send.
#[gpu_kernel(block = 32)]
fn look_up_by_lane(x: &[u32], counts: &[u32], table: &[u32], out: &mut [u32]) {
    assert!(grid_dim().x == 1 && counts.len() == 32 && table.len() == 32 && out.len() == 32);
    let (t, mut sum) = (thread_idx().x, 0);
    for i in 0..counts[t] as usize {
        sum += x[i];
    }
    out[t] = sum + table[shuffle(t + (1 << 40), 3) - (1 << 40)];
}

/// Lane 3 fails so often that it leaves, and the hardware gives the others a zero in its name.
fn before_a_shuffle(device: &Device) -> Result<()> {
    let (x, table, mut out) = (device.upload(&[100])?, device.upload(&Vec::from_iter(0..32))?, device.zeros(32)?);
    let mut run = |count| {
        let counts = device.upload(&Vec::from_iter((0..32).map(|lane| if lane == 3 { count } else { 1 })))?;
        look_up_by_lane::launch(device, blocks(1), &x, &counts, &table, &mut out)?;
        out.to_vec()
    };
    assert!(run(5000).unwrap_err().failure().is_some());
    assert_eq!(run(1)?, [103; 32]);
    Ok(())
}

/// Each block marks that it has come, all but the first of them late. Whoever goes on counts the missing marks.
#[gpu_kernel(block = 64, instances(GRID = [0, 1]))]
fn roll_call<const GRID: usize>(links: &[u32], starts: &[u32], marks: &mut [u32], missing: &[Atomic<u32>]) {
    assert!(starts.len() == 64 * grid_dim().x && marks.len() == grid_dim().x && missing.len() == 1);
    let mut mark = steps_from(links, starts[global_idx().x]);
    for _ in 0..block_idx().x.min(1) * 1000 {
        mark = mark.wrapping_mul(mark).wrapping_add(1) | 1;
    }
    if thread_idx().x == 0 {
        marks[block_idx().x] = mark;
    }
    if GRID == 1 {
        sync_grid();
    } else if !last_block() {
        return;
    }
    for block in block_stride(marks.len()) {
        missing[0].fetch_add((marks[block] == 0) as u32, Relaxed);
    }
}

/// The thread that speaks for a block leaves, so the count of blocks stays short. A graph runs a launch behind that.
fn no_block_goes_ahead(device: &Device) -> Result<()> {
    let (links, good) = (device.upload(&LINKS)?, device.upload(&[3; THREADS])?);
    let bad = device.upload(&Vec::from_iter((0..THREADS).map(|own| if own == 64 { 4 } else { 3 })))?;
    for launch in [roll_call::launch::<0>, roll_call::launch::<1>] {
        let mut missing = device.zeros(1)?;
        let call =
            |starts: &Buffer<u32>| launch(device, blocks(4), &links, starts, &mut device.zeros(4)?, &mut missing);
        device.capture(|| [&bad, &good].into_iter().try_for_each(call))?.replay()?;
        assert!(device.check().unwrap_err().failure().is_some());
        assert_eq!(missing.to_vec()?, [0]);
    }
    Ok(())
}
