// expect: ok
// A radix-2 transform of 256 points, loaded in bit-reversed order.
// mutant unwritten-shared: >> 24 => >> 25
// mutant data-race: sync_threads(); // this stage is done =>
use warpproof::prelude::*;

#[gpu_kernel(block = 128)]
fn fft(data: &mut [[f32; 2]]) {
    #[shared] let mut s: [[f32; 2]; 256];
    let (t, base) = (thread_idx().x, block_idx().x * 256);
    for i in [t, t + 128] {
        s[((i as u32).reverse_bits() >> 24) as usize] = data[base + i];
    }
    sync_threads();
    for stage in 0..8 {
        let half = 1usize << stage;
        let k = t & (half - 1);
        let i = (t >> stage << (stage + 1)) + k;
        let angle = -3.14159265 * k as f32 / half as f32;
        let (a, b) = (s[i], s[i + half]);
        let w = [b[0] * angle.cos() - b[1] * angle.sin(), b[0] * angle.sin() + b[1] * angle.cos()];
        s[i] = [a[0] + w[0], a[1] + w[1]];
        s[i + half] = [a[0] - w[0], a[1] - w[1]];
        sync_threads(); // this stage is done
    }
    data[base + t] = s[t];
    data[base + t + 128] = s[t + 128];
}
