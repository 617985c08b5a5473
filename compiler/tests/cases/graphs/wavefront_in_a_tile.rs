// expect: ok
// A dynamic programme that sweeps a shared tile by diagonals.
// mutant data-race: sync_threads(); // this diagonal is done =>
use warpproof::prelude::*;

#[gpu_kernel(block = 32)]
fn sweep(cost: &[i32], out: &mut [i32]) {
    #[shared] let mut table: [[i32; 33]; 33];
    let t = thread_idx().x;
    table[0][t + 1] = 0;
    table[t + 1][0] = 0;
    if t == 0 {
        table[0][0] = 0;
    }
    sync_threads();
    for m in 0..63 {
        if t <= m && m - t < 32 {
            let (x, y) = (t + 1, m - t + 1);
            let best = table[y - 1][x - 1].max(table[y][x - 1]).max(table[y - 1][x]);
            table[y][x] = best + cost[(block_idx().x * 32 + y - 1) * 32 + x - 1];
        }
        sync_threads(); // this diagonal is done
    }
    out[global_idx().x] = table[32][t + 1];
}
