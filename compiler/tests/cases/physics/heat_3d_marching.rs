// expect: ok
// A seven-point stencil that marches along z with a plane in shared memory.
// mutant data-race: sync_threads(); // the last plane is used up =>
// mutant data-race: x < nx - 1 && y >= 1 => y >= 1
use warpproof::prelude::*;

#[gpu_kernel(block = (16, 16))]
fn heat(u: &[f32], next: &mut [f32], nx: i32, ny: i32, nz: i32) {
    assert!(nx > 2 && ny > 2 && nz > 2);
    #[shared] let mut plane: [[f32; 16]; 16];
    let (tx, ty) = (thread_idx().x, thread_idx().y);
    let x = (block_idx().x * 14 + tx) as i32;
    let y = (block_idx().y * 14 + ty) as i32;
    let inner = tx >= 1 && tx < 15 && ty >= 1 && ty < 15;
    let mut at = y * nx + x;
    for _z in 1..nz - 1 {
        at += nx * ny;
        sync_threads(); // the last plane is used up
        plane[ty][tx] = if x < nx && y < ny { u[at as usize] } else { 0.0 };
        sync_threads();
        if inner && x >= 1 && x < nx - 1 && y >= 1 && y < ny - 1 {
            let around = plane[ty][tx - 1] + plane[ty][tx + 1] + plane[ty - 1][tx] + plane[ty + 1][tx];
            next[at as usize] = (around + u[(at - nx * ny) as usize] + u[(at + nx * ny) as usize]) / 6.0;
        }
    }
}
