// expect: ok
// A barrier lets all threads read the carry before the last one advances it.
use warpproof::prelude::*;

#[gpu_kernel(block = 64)]
fn digit_offsets(counts: &mut [u32], groups: usize) {
    assert!(grid_dim().x == 1);
    assert!(groups <= 64);
    #[shared] let mut row: [u32; 64];
    #[shared] let mut carry: u32;
    let t = thread_idx().x;
    if t == 0 {
        carry = 0;
    }
    for digit in 0..16 {
        row[t] = if t < groups {
            counts[digit * groups + t]
        } else {
            0
        };
        sync_threads();
        let mut before = 0;
        for k in 0..t {
            before += row[k];
        }
        if t < groups {
            counts[digit * groups + t] = carry + before;
        }
        sync_threads();
        if t + 1 == groups {
            carry += before + row[t];
        }
        sync_threads();
    }
}
