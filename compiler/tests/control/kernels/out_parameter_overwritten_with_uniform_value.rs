// expect: ok
// The helper fills one out-parameter per thread and overwrites the other, divergent until then, with a uniform value.
use warpproof::prelude::*;

#[gpu_device]
fn plan(n: usize, tiles: &mut usize, offset: &mut usize) {
    *offset = thread_idx().x % 8;
    *tiles = n / 64;
}

#[gpu_kernel(block = 64)]
fn tiled(out: &mut [usize], n: usize) {
    let mut tiles = thread_idx().x;
    let mut offset = 0;
    let mut code = tiles;
    plan(n, &mut tiles, &mut offset);
    for tile in 0..tiles {
        code ^= tile ^ offset;
        sync_threads();
    }
    out[global_idx().x] = code;
}
