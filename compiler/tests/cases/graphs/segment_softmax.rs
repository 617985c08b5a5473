// expect: ok
// A block to a segment, with a barrier between the sum and the scaling.
// mutant data-race: (range.start + t..range.end).step_by(64) => (range.start + t..range.end).step_by(32)
use warpproof::prelude::*;

#[gpu_kernel(block = 64)]
fn edge_softmax(rows: Offsets<u32>, scores: &mut [f32]) {
    #[shared] let mut total: Atomic<f32>;
    let t = thread_idx().x;
    let range = rows.range(block_idx().x);
    if t == 0 {
        total.store(0.0, Relaxed);
    }
    sync_threads();
    for e in (range.start + t..range.end).step_by(64) {
        scores[e] = scores[e].exp();
        total.fetch_add(scores[e], Relaxed);
    }
    sync_threads();
    let mut e = range.start + t;
    while e < range.end {
        scores[e] /= total.load(Relaxed);
        e += 64;
    }
}
