// expect: ok
// A row to a block, with warps' sums passed through shared memory and the mean broadcast.
// mutant data-race: sync_threads(); // the mean is there =>
// mutant unwritten-shared: if lane < 8 { partial[lane] } else { 0.0 } => partial[lane]
use warpproof::prelude::*;

#[gpu_device]
fn warp_total(mut v: f32) -> f32 {
    for step in 0..5 {
        v += shuffle_xor(v, 16 >> step);
    }
    v
}

#[gpu_kernel(block = 256)]
fn layer_norm(x: &mut [f32], rows: u32, hidden: u32) {
    #[shared] let mut partial: [f32; 32];
    #[shared] let mut mean: f32;
    let (t, lane) = (thread_idx().x as u32, lane_idx());
    let mut row = block_idx().x as u32;
    while row < rows {
        let line = &mut x[(row * hidden) as usize..((row + 1) * hidden) as usize];
        let mut sum = 0.0;
        for i in (t..hidden).step_by(256) {
            sum += line[i as usize];
        }
        sum = warp_total(sum);
        if lane == 0 {
            partial[warp_idx()] = sum;
        }
        sync_threads();
        if warp_idx() == 0 {
            sum = warp_total(if lane < 8 { partial[lane] } else { 0.0 });
            if t == 0 {
                mean = sum / hidden as f32;
            }
        }
        sync_threads(); // the mean is there
        for i in (t..hidden).step_by(256) {
            line[i as usize] -= mean;
        }
        row += grid_dim().x as u32;
    }
}
