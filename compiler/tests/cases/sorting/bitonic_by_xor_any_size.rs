// expect: ok
// A bitonic network over a power of two of keys, with partners found by xor.
// mutant data-race: if partner > i { => if partner != i {
use warpproof::prelude::*;

#[gpu_kernel(block = 256)]
fn sort(keys: &mut [u32], n: u32) {
    assert!(n.is_power_of_two() && n <= 2048);
    #[shared] let mut s: [u32; 2048];
    let base = block_idx().x * n as usize;
    for i in block_stride(n as usize) {
        s[i] = keys[base + i];
    }
    sync_threads();
    let mut k = 2;
    while k <= n {
        let mut j = k >> 1;
        while j > 0 {
            for i in (thread_idx().x as u32..n).step_by(256) {
                let partner = i ^ j;
                if partner > i {
                    let (a, b) = (s[i as usize], s[partner as usize]);
                    if (a > b) == (i & k == 0) {
                        s[i as usize] = b;
                        s[partner as usize] = a;
                    }
                }
            }
            sync_threads();
            j >>= 1;
        }
        k <<= 1;
    }
    for i in block_stride(n as usize) {
        keys[base + i] = s[i];
    }
}
