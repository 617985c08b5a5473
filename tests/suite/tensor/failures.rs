//! A failed check in the middle of a pipeline.

use warpproof::Result;
use warpproof::prelude::*;
use warpproof::tensor::{Accumulator, Ring, Tile};

/// In each step the thread `culprit` reads `weights` up to `reach`.
#[gpu_kernel(block = 256)]
fn weighted(a: View<bf16, 2>, weights: &[f32], culprit: usize, reach: usize, mut c: ViewMut<f32, 2>) {
    let (mut sums, mut weight) = (Accumulator::<128, 64>::zero(), 0.0);
    Ring::<(Tile<bf16, 128, 64>, Tile<bf16, 64, 64>), 3>::run(
        a.shape()[1].div_ceil(64),
        |k| (a.tile([0, k]), a.tile([k, 0])),
        |_, a, b| {
            sums.add_product(a, b);
            if thread_idx().x == culprit {
                for i in 0..reach {
                    weight += weights[i ^ 1];
                }
            }
        },
    );
    sums.store(&mut c, [block_idx().x, 0], |sum, _| sum + weight);
}

fn a_failure_neither_hangs_nor_spoils_the_next_launch(device: &Device) -> Result<()> {
    let (ones, weights) = (device.upload(&vec![bf16::ONE; 384 * 384])?, device.zeros::<f32>(2)?);
    let (a, mut c) = (BufferView::new(&ones, [384, 384])?, device.zeros::<f32>(128 * 64)?);
    let mut run = |culprit, reach| {
        weighted::launch(device, blocks(1), a, &weights, culprit, reach, BufferViewMut::new(&mut c, [128, 64])?)?;
        c.to_vec()
    };
    for (culprit, reach) in [(0, 3), (0, usize::MAX), (200, 700)] {
        assert!(run(culprit, reach).unwrap_err().failure().is_some());
    }
    assert_eq!(run(0, 2)?, [384.0; 128 * 64]);
    Ok(())
}

warpproof_suite::on_both_devices!(unsanitized: a_failure_neither_hangs_nor_spoils_the_next_launch);
