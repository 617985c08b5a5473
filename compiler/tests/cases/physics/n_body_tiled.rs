// expect: ok
// All-pairs forces, with bodies staged tile by tile.
// mutant data-race: sync_threads(); // the tile is used up =>
// mutant unwritten-shared: for k in 0..128.min(n - start) { => for k in 0..128 {
use warpproof::prelude::*;

#[gpu_device]
#[derive(Clone, Copy)]
struct Body {
    x: f32,
    y: f32,
    z: f32,
    mass: f32,
}

#[gpu_kernel(block = 128)]
fn forces(bodies: &[Body], acceleration: &mut [[f32; 3]]) {
    #[shared] let mut tile: [Body; 128];
    let (n, i, t) = (bodies.len(), global_idx().x, thread_idx().x);
    let me = bodies[i.min(n - 1)];
    let mut a = [0.0f32; 3];
    for start in (0..n).step_by(128) {
        if start + t < n {
            tile[t] = bodies[start + t];
        }
        sync_threads();
        for k in 0..128.min(n - start) {
            let (dx, dy, dz) = (tile[k].x - me.x, tile[k].y - me.y, tile[k].z - me.z);
            let s = tile[k].mass * rsqrt(dx * dx + dy * dy + dz * dz + 1e-6).powi(3);
            a = [a[0] + dx * s, a[1] + dy * s, a[2] + dz * s];
        }
        sync_threads(); // the tile is used up
    }
    if i < n {
        acceleration[i] = a;
    }
}
