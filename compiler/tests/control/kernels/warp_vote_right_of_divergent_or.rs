// expect: divergent-warp-op
// A shuffle from a lane-dependent source is not warp-uniform, so only some lanes go on to the vote.
use warpproof::prelude::*;

#[gpu_kernel(block = 64)]
fn near_zero(data: &mut [u32]) {
    let i = global_idx().x;
    let v = data[i];
    let mirrored = shuffle(v, 31 - lane_idx());
    let near = mirrored < 8 || warp_any(v == 0);
    data[i] = near as u32;
}
