//! Counts bytes. Each block counts into bins of its own in shared memory, where atomics are cheap, and adds them to the
//! result at the end. Atomics alone do not order clearing, counting and reading: both barriers are checked too.

use warpproof::prelude::*;

/// Adds to `counts` how often each byte occurs.
#[gpu_kernel(block = 256)]
pub fn histogram(bytes: &[u8], counts: &[Atomic<u32>]) {
    assert!(counts.len() == 256);
    #[shared]
    let bins: [Atomic<u32>; 256];
    let t = thread_idx().x;

    bins[t].store(0, Relaxed);
    sync_threads();
    for i in grid_stride(bytes.len()) {
        bins[bytes[i] as usize].fetch_add(1, Relaxed);
    }
    sync_threads();
    counts[t].fetch_add(bins[t].load(Relaxed), Relaxed);
}

fn main() -> warpproof::Result<()> {
    let device = Device::best()?;
    println!("Running on: {device}");

    let text = "the quick brown fox jumps over the lazy dog ".repeat(5000);
    let mut counts = device.zeros(256)?;
    histogram::launch(&device, blocks(32), &device.upload(text.as_bytes())?, &mut counts)?;
    let counts = counts.to_vec()?;
    for vowel in "aeiou".chars() {
        println!("{vowel}: {}", counts[vowel as usize]);
    }

    let mut expected = [0; 256];
    text.bytes().for_each(|byte| expected[usize::from(byte)] += 1);
    assert_eq!(counts, expected);
    Ok(())
}
