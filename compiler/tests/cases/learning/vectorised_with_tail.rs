// expect: ok
// Four elements at a time, and the remainder one by one.
// mutant data-race: let tail = n / 4 * 4 + global_idx().x; => let tail = n / 4 + global_idx().x;
use warpproof::prelude::*;

#[gpu_kernel(block = 256)]
fn relu(x: &mut [f32]) {
    let n = x.len();
    for i in grid_stride(n / 4) {
        let v = x.load::<4>(4 * i);
        x.store(4 * i, [v[0].max(0.0), v[1].max(0.0), v[2].max(0.0), v[3].max(0.0)]);
    }
    let tail = n / 4 * 4 + global_idx().x;
    if tail < n {
        x[tail] = x[tail].max(0.0);
    }
}
