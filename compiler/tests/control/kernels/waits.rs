// expect: spin-wait
// Loops that only another thread can end.

#[gpu_kernel(block = 64)]
fn lock_by_exchange(cell: &[Atomic<u32>]) {
    while cell[0].compare_exchange(0, 1, Acquire, Relaxed).is_err() {}
    cell[0].store(0, Release);
}

#[gpu_kernel(block = 64)]
fn lock_by_swap(cell: &[Atomic<u32>]) {
    while cell[0].swap(1, Acquire) == 1 {}
    cell[0].store(0, Release);
}

#[gpu_kernel(block = 64)]
fn lock_by_bit(cell: &[Atomic<u32>]) {
    while cell[0].fetch_or(1, Acquire) & 1 != 0 {}
}

#[gpu_kernel(block = 64)]
fn lock_by_counting(cell: &[Atomic<u32>]) {
    while cell[0].fetch_add(1, Acquire) != 0 {
        cell[0].fetch_sub(1, Relaxed);
    }
}

#[gpu_kernel(block = 64)]
fn lock_with_the_work_inside(cell: &[Atomic<u32>]) {
    let mut done = false;
    while !done {
        if cell[0].compare_exchange(0, 1, Acquire, Relaxed).is_ok() {
            cell[1].fetch_add(1, Relaxed);
            cell[0].store(0, Release);
            done = true;
        }
    }
}

#[gpu_kernel(block = 64)]
fn look_then_lock(cell: &[Atomic<u32>]) {
    loop {
        if cell[0].load(Relaxed) == 0 && cell[0].swap(1, Acquire) == 0 {
            break;
        }
    }
}

#[gpu_kernel(block = 64)]
fn ticket_lock(cell: &[Atomic<u32>]) {
    let mine = cell[0].fetch_add(1, Relaxed);
    while cell[1].load(Acquire) != mine {}
}

#[gpu_kernel(block = 64)]
fn adds_nothing(cell: &[Atomic<u32>]) {
    while cell[0].fetch_add(0, Acquire) < 7 {}
}

#[gpu_kernel(block = 64)]
fn counts_its_tries(cell: &[Atomic<u32>]) {
    let mut tries = 0;
    while cell[0].load(Acquire) == 0 {
        tries += 1;
        cell[1].fetch_add(1, Relaxed);
    }
    cell[2].store(tries, Relaxed);
}

#[gpu_kernel(block = 64)]
fn reads_at_the_end(cell: &[Atomic<u32>]) {
    let mut seen = 0;
    while seen == 0 {
        seen = cell[0].load(Acquire);
    }
}

#[gpu_kernel(block = 64)]
fn plain_flag(flag: &mut [u32]) {
    if global_idx().x == 0 {
        flag[0] = 1;
    }
    while flag[0] == 0 {
        thread_fence();
    }
}

#[gpu_kernel(block = 64)]
fn every_flag(cell: &[Atomic<u32>]) {
    loop {
        let mut all = true;
        for block in 0..grid_dim().x {
            if cell[block].load(Acquire) == 0 {
                all = false;
            }
        }
        if all {
            break;
        }
    }
}

#[gpu_kernel(block = 64)]
fn looks_back(cell: &[Atomic<u32>]) {
    let mut block = block_idx().x;
    while block > 0 {
        let status = cell[block - 1].load(Acquire);
        if status == 2 {
            break;
        }
        if status == 1 {
            block -= 1;
        }
    }
}

#[gpu_kernel(block = 64)]
fn waits_as_a_block(cell: &[Atomic<u32>]) {
    while sync_threads_or(cell[0].load(Acquire) == 0) {}
}

#[gpu_kernel(block = 64)]
fn waits_through_its_leader(cell: &[Atomic<u32>]) {
    #[shared]
    let mut seen: u32;
    loop {
        if thread_idx().x == 0 {
            seen = cell[0].load(Acquire);
        }
        sync_threads();
        if seen != 0 {
            break;
        }
        sync_threads();
    }
}

#[gpu_kernel(block = 64)]
fn semaphore(cell: &[Atomic<u32>]) {
    loop {
        let free = cell[0].load(Relaxed);
        if free > 0 && cell[0].compare_exchange(free, free - 1, Acquire, Relaxed).is_ok() {
            break;
        }
    }
}

#[gpu_kernel(block = 64)]
fn stale_retry(cell: &[Atomic<u32>]) {
    let old = cell[0].load(Relaxed);
    while cell[0].compare_exchange(old, old * 3, Relaxed, Relaxed).is_err() {}
}

#[gpu_kernel(block = 64)]
fn poll_by_adding_zero_passed_through_shared_memory(arrived: &[Atomic<u32>]) {
    #[shared]
    let mut seen: u32;
    loop {
        if thread_idx().x == 0 {
            seen = arrived[0].fetch_add(0, Acquire);
        }
        sync_threads();
        let count = seen;
        sync_threads();
        if count == grid_dim().x as u32 {
            break;
        }
    }
}

#[gpu_kernel(block = 64)]
fn lock_taken_for_the_block_by_a_vote(lock: &[Atomic<u32>]) {
    while !sync_threads_or(thread_idx().x == 0 && lock[0].compare_exchange(0, 1, Acquire, Relaxed).is_ok()) {}
}

#[gpu_kernel(block = 64)]
fn lock_taken_for_the_warp_by_a_shuffle(lock: &[Atomic<u32>]) {
    loop {
        let held = if lane_idx() == 0 { lock[0].swap(1, Acquire) } else { 0 };
        if shuffle(held, 0) == 0 {
            break;
        }
    }
}

#[gpu_kernel(block = 64)]
fn poll_by_adding_zero_behind_a_vote(f: &[Atomic<u32>]) {
    if thread_idx().x == 0 { f[0].fetch_add(1, Release); }
    while sync_threads_or(thread_idx().x == 0 && f[0].fetch_add(0, Acquire) < grid_dim().x as u32) {}
}
