// expect: ok
// A maximum is gathered in each block and then in the grid, and so is a mask of the lanes that hold a zero.
// mutant unordered-atomics: sync_threads(); // cleared =>
// mutant unordered-atomics: sync_threads(); // gathered =>
// mutant unordered-atomics: sync_grid(); => sync_threads();
// mutant unordered-atomics: sync_grid(); => thread_fence();
// mutant unordered-atomics: zeros.fetch_or(1 << lane_idx(), Relaxed); => zeros.fetch_or(1 << lane_idx(), Relaxed); masks[i] = zeros.load(Relaxed);
// mutant ok: top.fetch_max(v, Relaxed); => if v > top.load(Relaxed) { top.fetch_max(v, Relaxed); }
use warpproof::prelude::*;

#[gpu_kernel(block = 128)]
fn k(x: &[u32], of_grid: &[Atomic<u32>], out: &mut [f32], masks: &mut [u32]) {
    #[shared] let top: Atomic<u32>;
    #[shared] let zeros: Atomic<u32>;
    let (t, i) = (thread_idx().x, global_idx().x);
    let v = x[i];
    if t == 0 { top.store(0, Relaxed); zeros.store(0, Relaxed); }
    sync_threads(); // cleared
    top.fetch_max(v, Relaxed);
    if v == 0 { zeros.fetch_or(1 << lane_idx(), Relaxed); }
    sync_threads(); // gathered
    if t == 0 { of_grid[0].fetch_max(top.load(Relaxed), Relaxed); masks[i] = zeros.load(Relaxed); }
    sync_grid();
    out[i] = v as f32 / of_grid[0].load(Relaxed) as f32;
}
