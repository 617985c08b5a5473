// expect: ok
// Batcher's network on 256 keys.
// mutant data-race: if offset >= stride { => if pos >= stride && offset != 1 && s[t] > 0 {
use warpproof::prelude::*;

#[gpu_kernel(block = 128)]
fn sort(keys: &mut [u32]) {
    #[shared] let mut s: [u32; 256];
    let (t, base) = (thread_idx().x, block_idx().x * 256);
    s[t] = keys[base + t];
    s[t + 128] = keys[base + t + 128];
    let mut size = 2;
    while size <= 256 {
        let mut stride = size / 2;
        let offset = t & (stride - 1);
        sync_threads();
        let pos = 2 * t - (t & (stride - 1));
        (s[pos], s[pos + stride]) = (s[pos].min(s[pos + stride]), s[pos].max(s[pos + stride]));
        stride >>= 1;
        while stride > 0 {
            sync_threads();
            let pos = 2 * t - (t & (stride - 1));
            if offset >= stride {
                (s[pos - stride], s[pos]) = (s[pos - stride].min(s[pos]), s[pos - stride].max(s[pos]));
            }
            stride >>= 1;
        }
        size <<= 1;
    }
    sync_threads();
    keys[base + t] = s[t];
    keys[base + t + 128] = s[t + 128];
}
