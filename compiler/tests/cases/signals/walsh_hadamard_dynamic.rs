// expect: ok
// A transform of any power of two, in shared memory of that size.
// mutant data-race: stride >>= 1; => stride -= 1;
use warpproof::prelude::*;

#[gpu_kernel(block = 128)]
fn hadamard(data: &mut [f32], n: usize) {
    assert!(n.is_power_of_two() && n <= 4096);
    #[shared(len = n)] let mut s: [f32];
    let base = block_idx().x * n;
    for i in block_stride(n) {
        s[i] = data[base + i];
    }
    let mut stride = n / 2;
    while stride > 0 {
        sync_threads();
        for pos in block_stride(n / 2) {
            let low = pos & (stride - 1);
            let i = ((pos - low) << 1) + low;
            (s[i], s[i + stride]) = (s[i] + s[i + stride], s[i] - s[i + stride]);
        }
        stride >>= 1;
    }
    sync_threads();
    for i in block_stride(n) {
        data[base + i] = s[i];
    }
}
