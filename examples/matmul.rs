//! The textbook tiled matrix product, for any sizes. A 2-D block walks along the inner dimension, and shares one tile
//! of each matrix at a time. Leave out either barrier, and the compiler names two threads that collide.

use warpproof::prelude::*;

#[gpu_device]
const TILE: usize = 16;

/// `c = a * b`, where `a` is `m` by `k` and `b` is `k` by `n`. All are stored row by row.
#[gpu_kernel(block = (TILE, TILE), fma)]
pub fn matmul(a: &[f32], b: &[f32], c: &mut [f32], m: usize, n: usize, k: usize) {
    assert!(a.len() == m * k && b.len() == k * n && c.len() == m * n);
    #[shared]
    let mut a_tile: [[f32; TILE]; TILE];
    #[shared]
    let mut b_tile: [[f32; TILE]; TILE];
    let (x, y) = (thread_idx().x, thread_idx().y);
    let (column, row) = (global_idx().x, global_idx().y);

    let mut sum = 0.0;
    for start in (0..k).step_by(TILE) {
        // Threads outside the matrix cannot return early: the others would wait for them at the barrier.
        a_tile[y][x] = if row < m && start + x < k { a[row * k + start + x] } else { 0.0 };
        b_tile[y][x] = if start + y < k && column < n { b[(start + y) * n + column] } else { 0.0 };
        sync_threads();
        for i in 0..TILE {
            sum += a_tile[y][i] * b_tile[i][x];
        }
        sync_threads();
    }
    if row < m && column < n {
        c[row * n + column] = sum;
    }
}

fn main() -> warpproof::Result<()> {
    let device = Device::best()?;
    println!("Running on: {device}");

    // Small whole numbers, so that the sums are exact.
    let (m, n, k) = (70, 45, 100);
    let a: Vec<f32> = (0..m * k).map(|i| (i % 7) as f32 - 3.0).collect();
    let b: Vec<f32> = (0..k * n).map(|i| (i % 11) as f32 - 5.0).collect();

    let mut c = device.zeros(m * n)?;
    matmul::launch(&device, threads((n, m)), &device.upload(&a)?, &device.upload(&b)?, &mut c, m, n, k)?;
    let c = c.to_vec()?;
    println!("The product of {m} x {k} and {k} x {n} starts {:?}", &c[..4]);

    let cell = |at: usize| (0..k).map(|i| a[at / n * k + i] * b[i * n + at % n]).sum();
    assert_eq!(c, (0..m * n).map(cell).collect::<Vec<f32>>());
    Ok(())
}
