// expect: divergent-warp-op
// Conditions that look as if they kept warps or tiles whole.

#[gpu_kernel(block = 128)]
fn below_half_a_multiple(k: usize) {
    if thread_idx().x < 16 * k {
        sync_warp();
    }
}

#[gpu_kernel(block = 128)]
fn at_most_a_multiple(k: usize) {
    if thread_idx().x <= 32 * k {
        sync_warp();
    }
}

#[gpu_kernel(block = 128)]
fn shifted_by_one(n: usize) {
    if (global_idx().x + 1) / 32 < n {
        sync_warp();
    }
}

#[gpu_kernel(block = 128)]
fn shifted_by_an_argument(n: usize) {
    if (global_idx().x + n) / 32 < 7 {
        sync_warp();
    }
}

#[gpu_kernel(block = (16, 16))]
fn one_row(n: usize) {
    if thread_idx().y < n {
        sync_warp();
    }
}

#[gpu_kernel(block = (48, 2))]
fn rows_across_warps() {
    if thread_idx().x < 32 {
        sync_warp();
    }
}

#[gpu_kernel(block = 256)]
fn halving_past_a_warp() {
    let mut s = 128;
    while s >= 16 {
        if thread_idx().x < s {
            sync_warp();
        }
        s /= 2;
    }
}

#[gpu_kernel(block = 64)]
fn tile_vote_for_a_warp(x: &[u32]) {
    if tile::<8>().any(x[thread_idx().x] > 0) {
        sync_warp();
    }
}

#[gpu_kernel(block = 64)]
fn lane_out_of_range(x: &[u32], lane: usize) {
    if shuffle(x[thread_idx().x], lane) > 0 {
        sync_warp();
    }
}

#[gpu_kernel(block = 64)]
fn nobody_leads(x: &[u32]) {
    let own = x[thread_idx().x];
    if shuffle(own, ballot(own > 9).trailing_zeros() as usize) > 0 {
        sync_warp();
    }
}

#[gpu_kernel(block = 20)]
fn incomplete_tile() {
    tile::<8>().sync();
}

#[gpu_kernel(block = 48)]
fn in_the_incomplete_warp() {
    if thread_idx().x >= 32 {
        sync_warp();
    }
}

#[gpu_kernel(block = 64)]
fn butterfly_without_a_step(x: &[u32]) {
    let mut v = x[thread_idx().x];
    for mask in [16, 8, 2, 1] {
        v += shuffle_xor(v, mask);
    }
    if v > 0 {
        sync_warp();
    }
}

#[gpu_kernel(block = 64)]
fn butterfly_of_differences(x: &[u32]) {
    let mut v = x[thread_idx().x];
    for step in 0..5 {
        v -= shuffle_xor(v, 1 << step);
    }
    if v > 0 {
        sync_warp();
    }
}

#[gpu_kernel(block = 64)]
fn butterfly_with_a_changed_operand(x: &[u32]) {
    let mut v = x[thread_idx().x];
    for step in 0..5 {
        let other = shuffle_xor(v, 1 << step);
        if v % 2 == 1 {
            v = x[0];
        }
        v += other;
    }
    if v > 0 {
        sync_warp();
    }
}
