// expect: ok
// Each block sorts 256 keys with a bitonic network, one comparator to a thread.
use warpproof::prelude::*;

#[gpu_kernel(block = 128)]
fn bitonic_sort(keys: &mut [u32]) {
    const N: usize = 256;
    #[shared] let mut s: [u32; N];
    let t = thread_idx().x;
    let base = block_idx().x * N;
    for i in block_stride(N) {
        s[i] = if base + i < keys.len() {
            keys[base + i]
        } else {
            u32::MAX
        };
    }
    sync_threads();
    let mut size = 2;
    while size <= N {
        let mut stride = size / 2;
        while stride > 0 {
            let pos = 2 * t - (t & (stride - 1));
            let ascending = pos & size == 0;
            let (first, second) = (s[pos], s[pos + stride]);
            if (first > second) == ascending {
                s[pos] = second;
                s[pos + stride] = first;
            }
            sync_threads(); // this stage is complete
            stride >>= 1;
        }
        size <<= 1;
    }
    for i in block_stride(N) {
        if base + i < keys.len() {
            keys[base + i] = s[i];
        }
    }
}
