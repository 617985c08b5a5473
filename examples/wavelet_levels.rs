//! A wavelet decomposition of several levels in one launch. Each block keeps a signal in shared memory and halves it
//! again and again, with barriers in a loop whose length is an argument.

mod daubechies;

use warpproof::prelude::*;

#[gpu_device]
pub const LEN: usize = 2048;

/// Replaces each signal by its last smooth part, followed by the details from the coarsest to the finest.
#[gpu_kernel(block = 256, fma)]
pub fn decompose(signals: &mut [[f32; LEN]], levels: usize) {
    assert!(signals.len() == grid_dim().x && levels <= 10);
    #[shared]
    let mut current: [f32; LEN];
    #[shared]
    let mut next: [f32; LEN / 2];
    let signal = &mut signals[block_idx().x];

    for i in block_stride(LEN) {
        current[i] = signal[i];
    }
    sync_threads();

    for level in 0..levels {
        let len = LEN >> level;
        let half = len / 2;
        for i in block_stride(half) {
            (next[i], signal[half + i]) = daubechies::filter(&current[..len], i);
        }
        sync_threads();
        for i in block_stride(half) {
            current[i] = next[i];
        }
        sync_threads();
    }

    for i in block_stride(LEN >> levels) {
        signal[i] = current[i];
    }
}

const LEVELS: usize = 6;

fn main() -> warpproof::Result<()> {
    let device = Device::best()?;
    println!("Running on: {device}");

    let wave = |speed: f32| std::array::from_fn(|i| (i as f32 * speed).sin());
    let mut expected: [[f32; LEN]; 3] = [0.01, 0.2, 2.5].map(wave);
    let mut signals = device.upload(&expected)?;
    decompose::launch(&device, blocks(expected.len()), &mut signals, LEVELS)?;

    for (got, expected) in signals.to_vec()?.iter().zip(&mut expected) {
        let energy = |level: usize| got[LEN >> level..][..LEN >> level].iter().map(|x| x * x).sum::<f32>();
        println!("Energy of the details, finest first: {:5.0?}", (1..=LEVELS).map(energy).collect::<Vec<_>>());

        for level in 0..LEVELS {
            let part = &mut expected[..LEN >> level];
            part.copy_from_slice(&daubechies::reference(part));
        }
        assert!(got.iter().zip(&*expected).all(|(got, expected)| (got - expected).abs() < 1e-4));
    }
    Ok(())
}
