// expect: ok
// (batch, time, heads, size) to (batch, heads, time, size), with signed indices taken apart step by step.
// mutant data-race: h * time * size => h * heads * size
use warpproof::prelude::*;

#[gpu_kernel(block = 256)]
fn permute(input: &[f32], output: &mut [f32], batch: i32, time: i32, heads: i32, size: i32) {
    assert!(batch > 0 && time > 0 && heads > 0 && size > 0);
    let idx = (block_idx().x * block_dim().x + thread_idx().x) as i32;
    if idx < batch * time * heads * size {
        let b = idx / (time * heads * size);
        let mut rest = idx % (time * heads * size);
        let t = rest / (heads * size);
        rest %= heads * size;
        let (h, d) = (rest / size, rest % size);
        output[(b * heads * time * size + h * time * size + t * size + d) as usize] = input[idx as usize];
    }
}
