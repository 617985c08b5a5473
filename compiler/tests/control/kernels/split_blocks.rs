// expect: divergent-barrier
// Barriers that only some threads or blocks reach, or that are reached too often.

#[gpu_kernel(block = 64)]
fn ragged_constant() {
    for _ in block_stride(100) {
        sync_threads();
    }
}

#[gpu_kernel(block = 64)]
fn ragged_after_many_trips() {
    for _ in block_stride(64 * 1000 + 1) {
        sync_threads();
    }
}

#[gpu_kernel(block = 64)]
fn parts_on_a_late_trip() {
    let mut k = 0;
    while k < 500 {
        if k == 400 + thread_idx().x {
            break;
        }
        sync_threads();
        k += 1;
    }
}

#[gpu_kernel(block = 64)]
fn even_only_within_blocks(n: usize) {
    for _ in grid_stride(n * 64) {
        sync_grid();
    }
}

#[gpu_kernel(block = 64)]
fn break_after_the_barrier(x: &[u32]) {
    for k in 0..4 {
        sync_threads();
        if x[thread_idx().x] == k {
            break;
        }
    }
}

#[gpu_kernel(block = 64)]
fn counted_by_early_exit(x: &[u32]) {
    let mut found = 0;
    for k in 0..4 {
        found = k;
        if x[thread_idx().x] == k {
            break;
        }
    }
    if found > 1 {
        sync_threads();
    }
}

#[gpu_kernel(block = 64)]
fn the_same_in_both_arms() {
    if thread_idx().x < 32 {
        sync_threads();
    } else {
        sync_threads();
    }
}

#[gpu_kernel(block = 64)]
fn other_blocks_still_count(total: &[Atomic<u32>]) {
    total[0].fetch_add(1, Relaxed);
    sync_threads();
    if total[0].load(Relaxed) > 5 {
        sync_threads();
    }
}

#[gpu_kernel(block = 64)]
fn written_on_the_next_trip(n: u32) {
    #[shared]
    let mut count: Atomic<u32>;
    for _ in 0..n {
        count.fetch_add(1, Relaxed);
        sync_threads();
        if count.load(Relaxed) > 500 {
            break;
        }
    }
}

#[gpu_kernel(block = 64)]
fn some_blocks_take_no_ticket(n: usize) {
    if block_idx().x >= n {
        return;
    }
    last_block();
}

#[gpu_kernel(block = 64)]
fn two_tickets() {
    last_block();
    last_block();
}

#[gpu_kernel(block = 64)]
fn a_ticket_each_trip(n: usize) {
    for _ in 0..n {
        last_block();
    }
}

#[gpu_kernel(block = 64)]
fn grid_barrier_in_the_last_block() {
    if last_block() {
        sync_grid();
    }
}
