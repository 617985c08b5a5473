// expect: ok
// One anti-diagonal of an alignment table.
// mutant data-race: score[(i - 1) * pitch + j - 1] => score[(i - 1) * pitch + j + 1]
use warpproof::prelude::*;

#[gpu_kernel(block = 128)]
fn diagonal(a: &[u8], b: &[u8], score: &mut [i32], d: usize) {
    let (rows, cols) = (a.len(), b.len());
    let pitch = cols + 1;
    let i = global_idx().x + 1;
    if i > rows || i >= d || d - i > cols {
        return;
    }
    let j = d - i;
    let matched = score[(i - 1) * pitch + j - 1] + if a[i - 1] == b[j - 1] { 1 } else { -1 };
    let gap = score[(i - 1) * pitch + j].max(score[i * pitch + j - 1]) - 2;
    score[i * pitch + j] = matched.max(gap);
}
