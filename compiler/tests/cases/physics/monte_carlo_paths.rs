// expect: ok
// Each thread has a generator seeded by a hash, and stores its path with the time as the slow axis.
// mutant data-race: paths[step * count + i] => paths[step * steps + i]
use warpproof::prelude::*;

#[gpu_kernel(block = 128)]
fn walk(paths: &mut [f32], count: usize, steps: usize, seed: u32) {
    let i = global_idx().x;
    if i >= count {
        return;
    }
    let mut state = (seed ^ i as u32).wrapping_mul(747796405).wrapping_add(2891336453);
    let mut price = 1.0;
    for step in 0..steps {
        state ^= state << 13;
        state ^= state >> 17;
        state ^= state << 5;
        price *= if state % 3 == 0 { 1.01 } else { 0.995 };
        paths[step * count + i] = price;
    }
}
