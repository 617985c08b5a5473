// expect: ok
// Conditions on positions that take or leave whole warps, tiles or blocks.

#[gpu_kernel(block = 96)]
fn warp_of_the_grid(n: usize) {
    if global_idx().x / 32 < n {
        sync_warp();
    }
}

#[gpu_kernel(block = 128)]
fn below_a_multiple(k: usize) {
    let t = thread_idx().x;
    if t < 32 * k {
        sync_warp();
    }
}

#[gpu_kernel(block = 128)]
fn shifted(k: u32) {
    if (global_idx().x as u32 >> 5) == k {
        sync_warp();
    }
}

#[gpu_kernel(block = 128)]
fn signed_thread(k: i32) {
    if thread_idx().x as i32 / 32 < k {
        sync_warp();
    }
}

#[gpu_kernel(block = 128)]
fn first_of_the_warp(n: usize) {
    let i = global_idx().x;
    if i & !31 < n {
        sync_warp();
    }
    if i - i % 32 < n {
        sync_warp();
    }
}

#[gpu_kernel(block = 128)]
fn less_its_lane(n: usize) {
    if global_idx().x - lane_idx() < n {
        sync_warp();
    }
}

#[gpu_kernel(block = 128)]
fn rounded_up(n: usize) {
    for _ in grid_stride(n.next_multiple_of(32)) {
        sync_warp();
    }
    for _ in block_stride((n + 127) / 128 * 128) {
        sync_threads();
    }
}

#[gpu_kernel(block = 64)]
fn even_trips(n: usize) {
    for _ in block_stride(256) {
        sync_threads();
    }
    for _ in grid_stride(n * 64) {
        sync_threads();
    }
}

#[gpu_kernel(block = 64)]
fn even_trips_by_hand() {
    let mut i = thread_idx().x;
    while i < 64 * 1000 {
        sync_threads();
        i += 64;
    }
}

#[gpu_kernel(block = 64)]
fn own_start() {
    let t = thread_idx().x;
    for _ in t..t + 4 {
        sync_threads();
    }
}

#[gpu_kernel(block = 64)]
fn whole_by_contract(x: &mut [f32], y: &[f32]) {
    assert!(x.len() == y.len() && y.len() % 64 == 0);
    if global_idx().x >= x.len() {
        return;
    }
    sync_threads();
}

#[gpu_kernel(block = 256)]
fn halving_down_to_a_warp() {
    let t = thread_idx().x;
    let mut s = 128;
    while s >= 32 {
        if t < s {
            sync_warp();
        }
        s /= 2;
    }
}

#[gpu_kernel(block = 64)]
fn tiles(n: usize) {
    let eight = tile::<8>();
    if global_idx().x / 8 < n {
        eight.sync();
        if eight.any(lane_idx() == n) {
            tile::<4>().sync();
        }
    }
}

#[gpu_kernel(block = (16, 16))]
fn two_rows(n: usize) {
    if thread_idx().y / 2 < n {
        sync_warp();
    }
    if thread_idx().y < n {
        tile::<16>().sync();
    }
}

#[gpu_kernel(block = 48)]
fn only_the_whole_warp() {
    if thread_idx().x < 32 {
        sync_warp();
    }
    tile::<16>().sync();
}

#[gpu_kernel(block = 32)]
fn block_of_one_warp(x: &[u32]) {
    if warp_any(x[thread_idx().x] > 0) {
        sync_threads();
    }
}

#[gpu_kernel(block = 64)]
fn always_true() {
    if thread_idx().x < 64 {
        sync_threads();
    }
}

#[gpu_kernel(block = 64)]
fn broadcast_from_each_lane(x: &[u32]) {
    let own = x[global_idx().x];
    for lane in 0..32 {
        for _ in 0..shuffle(own, lane) {
            sync_warp();
        }
    }
}

#[gpu_kernel(block = 64)]
fn broadcast_from_the_leader(x: &[u32]) {
    let own = x[global_idx().x];
    let mut left = ballot(own > 0);
    while left != 0 {
        for _ in 0..shuffle(own, left.trailing_zeros() as usize) {
            sync_warp();
        }
        left &= left - 1;
    }
}

#[gpu_kernel(block = 64)]
fn constant_cells(n: usize) {
    let mut pair = [0; 2];
    pair[0] = n;
    pair[1] = thread_idx().x;
    if pair[0] > 3 {
        sync_threads();
    }
}

#[gpu_kernel(block = 64)]
fn one_block(x: &[u32]) {
    assert!(grid_dim().x == 1);
    if sync_threads_or(x[thread_idx().x] > 0) {
        sync_grid();
    }
}

#[gpu_kernel(block = 64)]
fn authors_word(x: &[u32]) {
    if unsafe { assume_uniform(x[thread_idx().x]) } > 0 {
        sync_threads();
    }
}

#[gpu_kernel(block = 64)]
fn own_stretch() {
    let first = global_idx().x * 4;
    for _ in first..first + 4 {
        sync_threads();
    }
}

#[gpu_device]
fn all_reduce(mut v: f32, op: impl Fn(f32, f32) -> f32) -> f32 {
    let mut mask = 16;
    while mask > 0 {
        v = op(v, shuffle_xor(v, mask));
        mask /= 2;
    }
    v
}

#[gpu_kernel(block = 64)]
fn butterfly(x: &[f32]) {
    let mut sum = 0.0;
    for i in grid_stride(x.len()) {
        sum += x[i];
    }
    if all_reduce(sum, |a, b| a.max(b)) < 0.0 {
        return;
    }
    loop {
        for step in 0..5 {
            sum += shuffle_xor(sum, 1 << step);
        }
        if sum < 1.0 {
            break;
        }
        sum -= x[lane_idx()];
    }
}
