// expect: ok
// D2Q9 streaming on a periodic grid: each cell pushes its nine populations to its neighbours.
// mutant data-race: (q * ny + y2) * nx + x2 => y2 * nx + x2
use warpproof::prelude::*;

#[gpu_device]
const CX: [i32; 9] = [0, 1, 0, -1, 0, 1, -1, -1, 1];
#[gpu_device]
const CY: [i32; 9] = [0, 0, 1, 0, -1, 1, 1, -1, -1];

#[gpu_kernel(block = (32, 4))]
fn stream(from: &[f32], to: &mut [f32], nx: usize, ny: usize) {
    let (x, y) = (global_idx().x, global_idx().y);
    if x >= nx || y >= ny {
        return;
    }
    for q in 0..9 {
        let x2 = (x as i32 + CX[q] + nx as i32) as usize % nx;
        let y2 = (y as i32 + CY[q] + ny as i32) as usize % ny;
        to[(q * ny + y2) * nx + x2] = from[(q * ny + y) * nx + x];
    }
}
