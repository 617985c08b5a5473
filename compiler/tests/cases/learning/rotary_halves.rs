// expect: ok
// Rotates each head's first half against its second, in place.
// mutant data-race: block_stride(heads * half) => block_stride(heads * half + 1)
use warpproof::prelude::*;

#[gpu_kernel(block = 128)]
fn rotary(q: &mut [f32], angles: &[f32], heads: usize, head_size: usize) {
    assert!(head_size >= 2);
    let half = head_size / 2;
    for i in block_stride(heads * half) {
        let at = block_idx().x * heads * head_size + i / half * head_size + i % half;
        let (c, s) = (angles[i % half].cos(), angles[i % half].sin());
        (q[at], q[at + half]) = (q[at] * c - q[at + half] * s, q[at + half] * c + q[at] * s);
    }
}
