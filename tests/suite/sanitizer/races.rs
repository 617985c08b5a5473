//! Races in a block and in a grid, unwritten shared memory, and bad indices.

use warpproof::prelude::*;
use warpproof::{BufferViewMut, Fault, Result};

use super::{clean, failures, race, run, source};

#[gpu_kernel(block = (8, 8))]
fn transpose(barriers: u32, x: &mut [u32]) {
    assert!(grid_dim().x == 1 && grid_dim().y == 1 && x.len() == 64);
    #[shared]
    let mut staged: [[u32; 8]; 8];
    let (row, column) = (thread_idx().y, thread_idx().x);
    unsafe {
        *staged.get_unchecked_mut(row).get_unchecked_mut(column) = x[thread_rank()]; // fill
        if barriers > 0 {
            sync_threads();
        }
        x[thread_rank()] = *staged.get_unchecked(column).get_unchecked(row); // take
        if barriers > 1 {
            sync_threads();
        }
        *staged.get_unchecked_mut(row).get_unchecked_mut(column) = 0; // clear
    }
}

#[test]
fn a_missing_block_barrier() {
    let launch =
        |barriers| move |device: &Device| transpose::launch(device, blocks((1, 1)), barriers, &mut device.zeros(64)?);
    for (cell, failure, other) in race(["take", "clear"], launch(1)) {
        let [x, y, _] = failure.thread;
        assert_eq!(other.thread, [y, x, 0]);
        let (row, column) = if source(&failure.file, failure.line).ends_with("clear") { (y, x) } else { (x, y) };
        assert_eq!(cell, format!("staged[{row}][{column}]"));
    }
    // The read of an unwritten cell comes first, but the race is its cause.
    race(["take", "fill"], launch(0));
    clean(launch(2));
}

#[gpu_kernel(block = 32)]
fn scatter(indices: &[u32], out: &mut [u8]) {
    let i = global_idx().x;
    unsafe { *out.get_unchecked_mut(indices[i] as usize) = i as u8 }; // scatter
}

fn scatter_with(thread: usize, index: u32) -> impl Fn(&Device) -> Result<()> {
    let mut indices = Vec::from_iter(0..96);
    indices[thread] = index;
    move |device| scatter::launch(device, blocks(3), &device.upload(&indices)?, &mut device.zeros(96)?)
}

#[test]
fn two_blocks_write_one_byte() {
    clean(scatter_with(0, 0));
    for (cell, failure, other) in race(["scatter", "scatter"], scatter_with(70, 6)) {
        let mut threads = [(failure.block[0], failure.thread[0]), (other.block[0], other.thread[0])];
        threads.sort();
        assert_eq!((&*cell, threads), ("out[6]", [(0, 6), (2, 6)]));
        let text = failure.to_string();
        assert!(text.contains("[data-race] it writes `out[6]`, which thread 6 of block"), "{text}");
    }
}

#[test]
fn an_unchecked_index() {
    for failure in failures(scatter_with(33, 96)) {
        assert!(matches!(failure.fault, Fault::Index { index: 96, len: 96, .. }), "{failure}");
        assert_eq!((failure.block[0], failure.thread[0]), (1, 1));
    }
}

#[test]
fn the_device_works_after_a_report_and_in_a_graph() -> Result<()> {
    let device = Device::sanitizing(0);
    let (mut indices, mut out) = (device.zeros(32)?, device.zeros(32)?);
    let mut graph = device.capture(|| scatter::launch(&device, blocks(1), &indices, &mut out))?;
    graph.replay()?;
    assert!(device.check().is_err_and(|error| error.to_string().contains("[data-race]")));
    indices.copy_from(&Vec::from_iter(0..32))?;
    graph.replay()?;
    assert!(out.to_vec()?.into_iter().eq(0..32));
    Ok(())
}

#[gpu_kernel(block = 4)]
fn bytes_and_words(word: usize, x: &mut [u32]) {
    assert!(grid_dim().x == 1 && x.len() == 2);
    unsafe {
        if thread_idx().x == 0 {
            *x.get_unchecked_mut(word) = 1; // word
        } else {
            *cast_slice_mut::<u32, u8>(x).get_unchecked_mut(4 + thread_idx().x) = 2; // byte
        }
    }
}

#[test]
fn accesses_of_different_sizes() {
    let launch = |word| move |device: &Device| bytes_and_words::launch(device, blocks(1), word, &mut device.zeros(2)?);
    clean(launch(0));
    assert!(race(["word", "byte"], launch(1)).iter().all(|(cell, ..)| cell == "x[1]"));
}

#[gpu_kernel(block = 2)]
fn mark(columns: &[u32], mut image: ViewMut<[u16; 2], 2>) {
    assert!(grid_dim().x == 1);
    let column = columns[thread_idx().x] as usize;
    unsafe { *image[[2, column]].get_unchecked_mut(1) = 1 }; // mark
}

#[test]
fn a_view_is_named_by_its_coordinates() {
    let races = race(["mark", "mark"], |device| {
        let mut pixels = device.zeros(20)?;
        mark::launch(device, blocks(1), &device.upload(&[3, 3])?, BufferViewMut::strided(&mut pixels, [3, 4], [1, 5])?)
    });
    assert!(races.iter().all(|(cell, ..)| cell == "image[[2, 3]][1]"), "{races:?}");
}

#[gpu_kernel(block = 16)]
fn look_up(filled: &[u32], out: &mut [u32]) {
    #[shared]
    let mut table: [u32; 16];
    let t = thread_idx().x;
    // The checks cannot see through PTX, so they find no launch that leaves a cell unwritten.
    let count: u32 = unsafe { inline_ptx("mov.u32 %0, %1;", filled[block_idx().x], |count| count) };
    if t < count as usize {
        table[t] = 1;
    }
    sync_threads();
    out[global_idx().x] = unsafe { *table.get_unchecked(15 - t) };
}

#[test]
fn what_another_block_wrote_is_unwritten() {
    let launch = |filled: [u32; 3]| {
        move |device: &Device| look_up::launch(device, blocks(3), &device.upload(&filled)?, &mut device.zeros(48)?)
    };
    clean(launch([16; 3]));
    for failure in failures(launch([16, 15, 16])) {
        assert_eq!(failure.fault, Fault::Unwritten { cell: "table[15]".into() });
        assert_eq!((failure.block[0], failure.thread[0]), (1, 0));
    }
}

#[gpu_kernel(block = 8)]
fn queue_up(next: &[Atomic<u32>], order: &mut [u32]) {
    order[global_idx().x] = next[0].fetch_add(1, Relaxed);
}

#[test]
fn the_seed_decides_the_order() -> Result<()> {
    let order = |seed| {
        let seen = std::cell::RefCell::default();
        run(seed, &|device| {
            let mut order = device.zeros(64)?;
            queue_up::launch(device, blocks(8), &mut device.zeros(1)?, &mut order)?;
            order.to_vec().map(|order| *seen.borrow_mut() = order)
        })
        .map(|()| seen.take())
    };
    let first = order(1)?;
    assert!(first == order(1)? && first != order(2)?);
    assert!(!first[..8].is_sorted() && !first.iter().step_by(8).is_sorted());
    Ok(())
}
