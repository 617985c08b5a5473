//! The dot product: each block adds up its share in shared memory, and the host adds up the blocks.

use warpproof::prelude::*;

#[gpu_kernel(block = 256, instances(T = [f32, u64]))]
pub fn dot<T: Scalar>(a: &[T], b: &[T], partial: &mut [T]) {
    assert!(a.len() == b.len());
    #[shared]
    let mut cache: [T; 256];
    let t = thread_idx().x;

    let mut sum = T::ZERO;
    for i in grid_stride(a.len()) {
        sum += a[i] * b[i];
    }
    cache[t] = sum;
    sync_threads();

    let mut half = block_dim().x / 2;
    while half > 0 {
        if t < half {
            cache[t] += cache[t + half];
        }
        sync_threads();
        half /= 2;
    }
    if t == 0 {
        partial[block_idx().x] = cache[0];
    }
}

const LEN: u64 = 12_346;
const BLOCKS: usize = 32;

fn main() -> warpproof::Result<()> {
    let device = Device::best()?;
    println!("Running on: {device}");

    let a: Vec<u64> = (0..LEN).collect();
    let b: Vec<u64> = a.iter().map(|x| 2 * x).collect();
    let expected: u64 = a.iter().zip(&b).map(|(a, b)| a * b).sum();

    let mut partial = device.zeros::<u64>(BLOCKS)?;
    dot::launch(&device, blocks(BLOCKS), &device.upload(&a)?, &device.upload(&b)?, &mut partial)?;
    let exact: u64 = partial.to_vec()?.iter().sum();
    println!("u64: {exact} (plain Rust gives {expected})");
    assert_eq!(exact, expected);

    let floats = |x: &[u64]| device.upload(&x.iter().map(|&x| x as f32).collect::<Vec<_>>());
    let mut partial = device.zeros::<f32>(BLOCKS)?;
    dot::launch(&device, blocks(BLOCKS), &floats(&a)?, &floats(&b)?, &mut partial)?;
    let rounded: f32 = partial.to_vec()?.iter().sum();
    println!("f32: {rounded}");
    assert!((rounded / expected as f32 - 1.0).abs() < 1e-5);
    Ok(())
}
