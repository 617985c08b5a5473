// expect: ok
// A Metropolis sweep over one colour of a periodic lattice, in place.
// mutant data-race: size % 2 == 0 && =>
use warpproof::prelude::*;

#[gpu_kernel(block = (16, 16))]
fn metropolis(spins: &mut [i8], random: &[f32], size: usize, colour: usize, beta: f32) {
    assert!(size % 2 == 0 && size >= 2 && colour < 2);
    let y = global_idx().y;
    let x = 2 * global_idx().x + (y + colour) % 2;
    if x >= size || y >= size {
        return;
    }
    let (left, right) = (if x == 0 { size - 1 } else { x - 1 }, (x + 1) % size);
    let (up, down) = ((y + size - 1) % size, (y + 1) % size);
    let field = spins[y * size + left] + spins[y * size + right] + spins[up * size + x] + spins[down * size + x];
    let own = spins[y * size + x];
    if random[y * size + x] < (-2.0 * beta * (own * field) as f32).exp() {
        spins[y * size + x] = -own;
    }
}
