//! What a branch learns about an argument must not outlive the branch.

use warpproof::Result;
use warpproof::prelude::*;

#[gpu_kernel(block = 8)]
fn mark_below(n: usize, out: &mut [u32]) {
    assert!(out.len() == 8 && grid_dim().x == 1);
    let t = thread_idx().x;
    if n >= 8 {
        out[t] = 10;
    }
    if t < n {
        out[t] += 1;
    }
}

fn an_argument_is_unknown_again_after_a_branch(device: &Device) -> Result<()> {
    for (n, expected) in [(3, [1, 1, 1, 0, 0, 0, 0, 0]), (1 << 40, [11; 8])] {
        let mut out = device.zeros(8)?;
        mark_below::launch(device, blocks(1), n, &mut out)?;
        assert_eq!(out.to_vec()?, expected);
    }
    Ok(())
}

warpproof_suite::on_both_devices!(an_argument_is_unknown_again_after_a_branch);
