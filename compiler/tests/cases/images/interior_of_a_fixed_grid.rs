// expect: ok
// A blur that leaves the border alone, guarded by ranges.
// mutant data-race: (1..W - 1).contains(&column) => (1..W + 2).contains(&column)
use warpproof::prelude::*;

#[gpu_kernel(block = (64, 4))]
fn blur(input: &[f32], out: &mut [f32]) {
    const W: usize = 1000;
    let (column, row) = (global_idx().x, global_idx().y);
    if (1..W - 1).contains(&column) && (1..W - 1).contains(&row) {
        out[row * W + column] = input[row * W + column - 1] + input[row * W + column + 1];
    }
}
