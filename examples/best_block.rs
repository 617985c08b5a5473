//! Every block learns which block scored best, within one launch. A flag or a counter that blocks spin on can hang a
//! GPU, and does not compile. `sync_grid()` is safe, because `launch` refuses a grid that cannot be resident at once.

use warpproof::collectives::{block_reduce, block_sum};
use warpproof::prelude::*;

#[gpu_device]
#[derive(Clone, Copy)]
struct Entry {
    score: u32,
    block: u32,
}

/// Of equal scores the lower block wins.
#[gpu_device]
fn better(a: Entry, b: Entry) -> Entry {
    if b.score > a.score || (b.score == a.score && b.block < a.block) { b } else { a }
}

/// A block's score is the sum of its share of `points`. Each block writes whom it takes for the winner.
#[gpu_kernel(block = 128)]
pub fn best_block(points: &[u32], scores: &mut [u32], winners: &mut [u32]) {
    assert!(scores.len() == grid_dim().x && winners.len() == grid_dim().x);
    let first = thread_idx().x == 0;

    let score = block_sum(grid_stride(points.len()).map(|i| points[i]).sum());
    if first {
        scores[block_idx().x] = score;
    }
    sync_grid();

    let mut best = Entry { score: 0, block: u32::MAX };
    for block in block_stride(scores.len()) {
        best = better(best, Entry { score: scores[block], block: block as u32 });
    }
    let best = block_reduce(best, better);
    if first {
        winners[block_idx().x] = best.block;
    }
}

fn main() -> warpproof::Result<()> {
    let device = Device::best()?;
    println!("Running on: {device}");

    let count = best_block::max_blocks(&device)?.min(24);
    let points: Vec<u32> = (0..98_304).map(|i| i * 7919 % 1009).collect();
    let (mut scores, mut winners) = (device.zeros(count)?, device.zeros(count)?);
    best_block::launch(&device, blocks(count), &device.upload(&points)?, &mut scores, &mut winners)?;
    let winners = winners.to_vec()?;
    println!("The winner, as each of {count} blocks sees it: {winners:?}");

    let score = |block: usize| points.chunks(128).skip(block).step_by(count).flatten().sum::<u32>();
    let expected = (0..count).min_by_key(|&block| std::cmp::Reverse(score(block))).expect("there are blocks");
    assert_eq!(winners, vec![expected as u32; count]);
    Ok(())
}
