// expect: ok
// Nothing writes the cell between the barriers around its load.

#[gpu_kernel(block = 64)]
fn counted_then_read(x: &[u32]) {
    #[shared]
    let mut count: Atomic<u32>;
    if thread_idx().x == 0 {
        count.store(0, Relaxed);
    }
    sync_threads();
    count.fetch_add(x[global_idx().x], Relaxed);
    sync_threads();
    for _ in 0..count.load(Relaxed) {
        sync_threads();
    }
}

#[gpu_kernel(block = 64)]
fn until_nothing_changes(x: &mut [u32], changed: &[Atomic<u32>]) {
    let i = global_idx().x;
    loop {
        if i == 0 {
            changed[0].store(0, Relaxed);
        }
        sync_grid();
        if x[i] > 1 {
            x[i] /= 2;
            changed[0].store(1, Relaxed);
        }
        sync_grid();
        if changed[0].load(Relaxed) == 0 {
            break;
        }
        sync_grid();
    }
}

#[gpu_kernel(block = 64)]
fn in_the_last_block(total: &[Atomic<u32>]) {
    total[0].fetch_add(1, Relaxed);
    if last_block() && total[0].load(Relaxed) > 5 {
        sync_threads();
    }
}

#[gpu_kernel(block = 64)]
fn another_cell(cells: &[Atomic<u32>]) {
    cells[1].fetch_add(1, Relaxed);
    if cells[0].load(Relaxed) > 0 {
        sync_threads();
    }
}
