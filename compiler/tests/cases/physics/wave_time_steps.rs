// expect: ok
// Many time steps in one cooperative launch, between two halves of a buffer.
// mutant data-race: sync_grid(); => sync_threads();
use warpproof::prelude::*;

#[gpu_kernel(block = 128)]
fn evolve(u: &mut [f32], n: usize, steps: u32) {
    assert!(n >= 3 && u.len() == 2 * n);
    for step in 0..steps as usize {
        let (from, to) = ((step % 2) * n, ((step + 1) % 2) * n);
        for i in grid_stride(n) {
            if i > 0 && i < n - 1 {
                u[to + i] = u[from + i] + 0.25 * (u[from + i - 1] - 2.0 * u[from + i] + u[from + i + 1]);
            }
        }
        sync_grid();
    }
}
