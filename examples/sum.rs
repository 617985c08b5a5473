//! A sum in one launch. Each block adds up its share, and the block that finishes last adds up the blocks. No block
//! waits for another, and since the order of the additions is fixed, every run gives the same bits.

use warpproof::collectives::block_sum;
use warpproof::prelude::*;

#[gpu_kernel(block = 256)]
pub fn sum(x: &[f32], partial: &mut [f32], total: &mut [f32]) {
    assert!(partial.len() == grid_dim().x && total.len() == 1);
    let first = thread_idx().x == 0;

    let mut own = 0.0;
    for i in grid_stride(x.len()) {
        own += x[i];
    }
    let of_block = block_sum(own);
    if first {
        partial[block_idx().x] = of_block;
    }

    // True in one block, which then sees what all wrote before this line. Anywhere else, to read `partial` is a race.
    if last_block() {
        let mut own = 0.0;
        for i in block_stride(partial.len()) {
            own += partial[i];
        }
        let of_grid = block_sum(own);
        if first {
            total[0] = of_grid;
        }
    }
}

const BLOCKS: usize = 40;

fn main() -> warpproof::Result<()> {
    let device = Device::best()?;
    println!("Running on: {device}");

    let x: Vec<f32> = (1..=1_000_000).map(|i| 1.0 / i as f32).collect();
    let (mut partial, mut total) = (device.zeros(BLOCKS)?, device.zeros(1)?);
    sum::launch(&device, blocks(BLOCKS), &device.upload(&x)?, &mut partial, &mut total)?;

    let (total, expected) = (total.to_vec()?[0], x.iter().copied().map(f64::from).sum::<f64>());
    println!("1 + 1/2 + ... + 1/1000000 = {total} (plain Rust gives {expected} in f64)");
    assert!((f64::from(total) - expected).abs() < 1e-4);
    Ok(())
}
