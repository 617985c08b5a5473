// expect: ok
// The block votes on the loop's test, so all threads go round the same number of times.
use warpproof::prelude::*;

#[gpu_kernel(block = 64)]
fn visit_all(targets: &[u32], visits: &[Atomic<u32>], jobs: i32) {
    assert!(jobs >= 0 && jobs <= 256);
    #[shared] let mut pending: Atomic<i32>;
    if thread_idx().x == 0 {
        pending.store(jobs, Relaxed);
    }
    sync_threads();
    while sync_threads_or(pending.load(Relaxed) > 0) {
        let job = pending.fetch_add(-1, Relaxed) - 1;
        if job >= 0 {
            let target = targets[block_idx().x * 256 + job as usize];
            visits[target as usize].fetch_add(1, Relaxed);
        }
        sync_threads();
    }
}
