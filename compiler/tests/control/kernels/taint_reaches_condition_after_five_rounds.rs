// expect: divergent-barrier
// The thread index moves one variable along in each round and reaches the barrier's condition in the sixth.
use warpproof::prelude::*;

#[gpu_kernel(block = 64)]
fn delay_line(out: &mut [usize], rounds: u32) {
    let mut a = 0;
    let mut b = 0;
    let mut c = 0;
    let mut d = 0;
    let mut e = 0;
    for _ in 0..rounds {
        if e < 16 {
            sync_threads();
        }
        e = d;
        d = c;
        c = b;
        b = a;
        a = thread_idx().x;
    }
    out[global_idx().x] = e;
}
