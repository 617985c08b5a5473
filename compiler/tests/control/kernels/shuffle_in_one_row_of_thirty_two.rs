// expect: ok
// Each row of the block is exactly one warp, so a condition on the row splits none.
use warpproof::prelude::*;

#[gpu_kernel(block = (32, 4))]
fn top_rows(data: &mut [f32], rows: usize) {
    let y = thread_idx().y;
    let i = block_idx().x * 128 + y * 32 + thread_idx().x;
    let mut v = data[i];
    if y < rows {
        v += shuffle_xor(v, 1);
    }
    data[i] = v;
}
