// expect: ok
// Private histograms for the warps, merged at the end.
// mutant unordered-atomics | unwritten-shared: sync_threads(); // cleared =>
use warpproof::prelude::*;

#[gpu_kernel(block = 192)]
fn histogram(words: &[u32], partial: &mut [u32]) {
    #[shared] let mut bins: [Atomic<u32>; 6 * 256];
    let t = thread_idx().x;
    for i in 0..8 {
        bins[t + i * 192].store(0, Relaxed);
    }
    sync_threads(); // cleared
    let own = &bins[(t >> 5) * 256..];
    for i in grid_stride(words.len()) {
        for byte in 0..4 {
            own[(words[i] >> (8 * byte) & 0xff) as usize].fetch_add(1, Relaxed);
        }
    }
    sync_threads();
    for bin in block_stride(256) {
        let mut sum = 0;
        for warp in 0..6 {
            sum += bins[bin + warp * 256].load(Relaxed);
        }
        partial[block_idx().x * 256 + bin] = sum;
    }
}
