// expect: ok
// Subtracts the pivot row from those below it.
// mutant data-race: global_idx().x + k + 1 => global_idx().x + k
use warpproof::prelude::*;

#[gpu_kernel(block = (16, 16))]
fn eliminate(m: &mut [f64], n: u32, k: u32) {
    assert!(k < n);
    let k = k as usize;
    let (row, col) = ((global_idx().y + k + 1) as u32, (global_idx().x + k + 1) as u32);
    let k = k as u32;
    if row < n && col < n {
        let factor = m[(row * n + k) as usize] / m[(k * n + k) as usize];
        m[(row * n + col) as usize] -= factor * m[(k * n + col) as usize];
    }
}
