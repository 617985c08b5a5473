// expect: ok
// A one-qubit gate: each thread inserts a zero at the target bit and owns that pair of amplitudes.
// mutant data-race: (i >> target) << (target + 1) => (i >> target) << target
use warpproof::prelude::*;

#[gpu_kernel(block = 256)]
fn apply(state: &mut [[f32; 2]], target: u32, gate: [f32; 4]) {
    assert!(target < 40);
    for i in grid_stride(state.len() / 2) {
        let zero = ((i >> target) << (target + 1)) | (i & ((1 << target) - 1));
        let one = zero + (1 << target);
        let (a, b) = (state[zero], state[one]);
        state[zero] = [gate[0] * a[0] + gate[1] * b[0], gate[0] * a[1] + gate[1] * b[1]];
        state[one] = [gate[2] * a[0] + gate[3] * b[0], gate[2] * a[1] + gate[3] * b[1]];
    }
}
