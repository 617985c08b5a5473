// expect: ok
// One stage of a transform in global memory, in place.
// mutant data-race: group * 2 * half + k => group * half + k
use warpproof::prelude::*;

#[gpu_kernel(block = 256)]
fn stage(re: &mut [f32], im: &mut [f32], n: u32, half: u32) {
    assert!(half > 0);
    let id = global_idx().x as u32;
    if id >= n / 2 {
        return;
    }
    let (group, k) = (id / half, id % half);
    let i = (group * 2 * half + k) as usize;
    let j = i + half as usize;
    let (c, s) = ((k as f32 / half as f32).cos(), (k as f32 / half as f32).sin());
    let (tr, ti) = (re[j] * c - im[j] * s, re[j] * s + im[j] * c);
    re[j] = re[i] - tr;
    im[j] = im[i] - ti;
    re[i] += tr;
    im[i] += ti;
}
