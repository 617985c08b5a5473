//! Rotates arrays in place, one to a block: all threads copy the array into shared memory, wait for one another, and
//! write it back shifted. Without the barrier this does not compile.

use warpproof::prelude::*;

/// Moves each array of `len` elements in `arrays` to the left by `by` places.
#[gpu_kernel(block = 256)]
pub fn rotate(arrays: &mut [u32], len: usize, by: usize) {
    // An `assert!` at the top is a contract: `launch` tests it, and the proof relies on it.
    assert!(by < len && arrays.len() == grid_dim().x * len);
    // `launch` also works out how much shared memory this is.
    #[shared(len = len)]
    let mut copy: [u32];
    let array = &mut arrays[block_idx().x * len..][..len];

    for i in block_stride(len) {
        copy[i] = array[i];
    }
    sync_threads();
    for i in block_stride(len) {
        array[i] = copy[if i + by < len { i + by } else { i + by - len }];
    }
}

fn main() -> warpproof::Result<()> {
    let device = Device::best()?;
    println!("Running on: {device}");

    let (count, len, by) = (3, 1000, 7);
    let mut expected: Vec<u32> = (0..(count * len) as u32).collect();
    let mut arrays = device.upload(&expected)?;
    rotate::launch(&device, blocks(count), &mut arrays, len, by)?;
    let rotated = arrays.to_vec()?;
    println!("The first array starts {:?} and ends {:?}", &rotated[..3], &rotated[len - 3..len]);

    expected.chunks_mut(len).for_each(|array| array.rotate_left(by));
    assert_eq!(rotated, expected);

    let refusal = rotate::launch(&device, blocks(count), &mut arrays, len, len).expect_err("this breaks the contract");
    println!("A launch that breaks the contract is refused: {refusal}");
    Ok(())
}
