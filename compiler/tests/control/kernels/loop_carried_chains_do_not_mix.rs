// expect: ok
// One chain of variables carries the thread index round the loop, but it is wiped before it can reach the barrier's chain.
use warpproof::prelude::*;

#[gpu_kernel(block = 64)]
fn delay_lines(out: &mut [usize], rounds: u32) {
    let mut near = 0;
    let mut far = 0;
    let mut carry = 0;
    let mut mine = 0;
    for _ in 0..rounds {
        if far % 2 == 0 {
            sync_threads();
        }
        mine ^= carry;
        carry = block_idx().x;
        far = near;
        near ^= carry;
        carry = thread_idx().x;
    }
    out[global_idx().x] = mine ^ carry;
}
