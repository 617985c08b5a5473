// expect: ok
// Copies the interior's edges of a padded field to the opposite ghost cells.
// mutant data-race: if i >= 1 && i <= nx { => if i <= nx {
use warpproof::prelude::*;

#[gpu_kernel(block = 128)]
fn periodic(field: &mut [f32], nx: usize, ny: usize) {
    assert!(nx >= 1 && ny >= 1);
    let (i, pitch) = (global_idx().x, nx + 2);
    if i >= 1 && i <= nx {
        field[i] = field[ny * pitch + i];
        field[(ny + 1) * pitch + i] = field[pitch + i];
    }
    if i >= 1 && i <= ny {
        field[i * pitch] = field[i * pitch + nx];
        field[i * pitch + nx + 1] = field[i * pitch + 1];
    }
}
