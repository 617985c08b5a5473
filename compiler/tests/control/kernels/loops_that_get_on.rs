// expect: ok
// Loops over cells that others write, which end even if nobody else does anything.

#[gpu_kernel(block = 64)]
fn retry(cell: &[Atomic<u32>]) {
    let mut old = cell[0].load(Relaxed);
    while let Err(seen) = cell[0].compare_exchange_weak(old, old * 3, Relaxed, Relaxed) {
        old = seen;
    }
}

#[gpu_kernel(block = 64)]
fn retry_with_a_fresh_load(cell: &[Atomic<u32>]) {
    loop {
        let old = cell[0].load(Relaxed);
        if cell[0].compare_exchange(old, old * 3, Relaxed, Relaxed).is_ok() {
            break;
        }
    }
}

#[gpu_kernel(block = 64)]
fn retry_with_a_load_at_the_end(cell: &[Atomic<f32>]) {
    let mut old = cell[0].load(Relaxed);
    while cell[0].compare_exchange(old, old * 3.0, Relaxed, Relaxed).is_err() {
        old = cell[0].load(Relaxed);
    }
}

#[gpu_kernel(block = 64)]
fn retry_with_a_flag(cell: &[Atomic<u32>]) {
    let mut old = 0;
    let mut done = false;
    while !done {
        match cell[0].compare_exchange(old, old + 2, Relaxed, Relaxed) {
            Ok(_) => done = true,
            Err(seen) => old = seen,
        }
    }
}

#[gpu_kernel(block = 64)]
fn maximum(cell: &[Atomic<u32>], x: f32) {
    let mut old = f32::from_bits(cell[0].load(Relaxed));
    while old < x {
        match cell[0].compare_exchange(old.to_bits(), x.to_bits(), Relaxed, Relaxed) {
            Ok(_) => break,
            Err(seen) => old = f32::from_bits(seen),
        }
    }
}

#[gpu_kernel(block = 64)]
fn work_queue(cell: &[Atomic<u32>]) {
    loop {
        let job = cell[0].fetch_add(1, Relaxed);
        if job >= 1000 {
            break;
        }
    }
}

#[gpu_kernel(block = 64)]
fn looks_before_it_takes(cell: &[Atomic<u32>]) {
    while cell[0].load(Relaxed) < 1000 {
        cell[0].fetch_add(1, Relaxed);
    }
}

#[gpu_kernel(block = 64)]
fn queue_for_blocks(cell: &[Atomic<u32>]) {
    #[shared]
    let mut job: u32;
    loop {
        if thread_idx().x == 0 {
            job = cell[0].fetch_add(1, Relaxed);
        }
        sync_threads();
        if job >= 1000 {
            break;
        }
        sync_threads();
    }
}

#[gpu_kernel(block = 64)]
fn queue_for_warps(cell: &[Atomic<u32>]) {
    loop {
        let mut job = 0;
        if lane_idx() == 0 {
            job = cell[0].fetch_add(1, Relaxed);
        }
        if shuffle(job, 0) >= 1000 {
            break;
        }
    }
}

#[gpu_kernel(block = 64)]
fn probes(cell: &[Atomic<u32>]) {
    let mut slot = global_idx().x % cell.len();
    while cell[slot].compare_exchange(0, 1, Relaxed, Relaxed).is_err() {
        slot = (slot + 1) % cell.len();
    }
}

#[gpu_kernel(block = 64)]
fn union(parent: &[Atomic<u32>], a: u32, b: u32) {
    let root = |mut x: u32| {
        while parent[x as usize].load(Relaxed) != x {
            x = parent[x as usize].load(Relaxed);
        }
        x
    };
    loop {
        let (a, b) = (root(a), root(b));
        if a == b || parent[a as usize].compare_exchange(a, b, Relaxed, Relaxed).is_ok() {
            break;
        }
    }
}

#[gpu_kernel(block = 64)]
fn takes_a_free_bit(cell: &[Atomic<u32>]) {
    loop {
        let taken = cell[0].load(Relaxed);
        let bit = !taken & taken.wrapping_add(1);
        if cell[0].fetch_or(bit, Relaxed) & bit == 0 {
            break;
        }
    }
}

#[gpu_kernel(block = 64)]
fn gives_up(cell: &[Atomic<u32>]) {
    let mut tries = 0;
    while cell[0].load(Acquire) == 0 && tries < 100 {
        tries += 1;
    }
}

#[gpu_kernel(block = 64)]
fn until_two_reads_agree(cell: &[Atomic<u32>]) {
    let mut last = 0;
    loop {
        let now = cell[0].load(Relaxed);
        if now == last {
            break;
        }
        last = now;
    }
}

#[gpu_kernel(block = 64)]
fn halves_its_own(x: &mut [u32]) {
    let i = global_idx().x;
    while x[i] > 1 {
        x[i] /= 2;
    }
}

#[gpu_kernel(block = 64)]
fn searches(x: &mut [u32], key: u32) {
    let (mut low, mut high) = (0, x.len());
    while low < high {
        let middle = (low + high) / 2;
        if x[middle] < key {
            low = middle + 1;
        }
        if x[middle] > key {
            high = middle;
        } else if x[middle] == key {
            break;
        }
    }
}

#[gpu_kernel(block = 64)]
fn lowers(cell: &[Atomic<u32>]) {
    while cell[0].load(Relaxed) > 5 {
        cell[0].fetch_min(5, Relaxed);
    }
}

#[gpu_kernel(block = 64)]
fn claims_weakly(cell: &[Atomic<u32>]) {
    while cell[0].load(Relaxed) == 0 {
        let _ = cell[0].compare_exchange_weak(0, 1, Relaxed, Relaxed);
    }
}

#[gpu_kernel(block = 64)]
fn evens_out(cell: &[Atomic<u32>]) {
    loop {
        let (a, b) = (cell[0].load(Relaxed), cell[1].load(Relaxed));
        if a == b {
            break;
        }
        if a < b {
            cell[0].fetch_add(1, Relaxed);
        } else if a > b {
            cell[1].fetch_add(1, Relaxed);
        }
    }
}

#[gpu_kernel(block = 64)]
fn relaxes_until_stable(distance: &[Atomic<u32>], edges: &[[u32; 2]]) {
    let mut changed = true;
    while changed {
        changed = false;
        for e in grid_stride(edges.len()) {
            let through = distance[edges[e][0] as usize].load(Relaxed) + 1;
            changed |= distance[edges[e][1] as usize].fetch_min(through, Relaxed) > through;
        }
    }
}
