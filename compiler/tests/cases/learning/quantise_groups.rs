// expect: ok
// Eight lanes share a scale, and each packs two values into a byte.
// mutant data-race: if group.lane_idx() == 0 { => if group.lane_idx() % 4 == 0 {
use warpproof::prelude::*;

#[gpu_kernel(block = 128)]
fn quantise(x: &[f32], packed: &mut [u8], scales: &mut [f32]) {
    let (i, group) = (global_idx().x, tile::<8>());
    let (a, b) = (x[2 * i], x[2 * i + 1]);
    let mut largest = a.abs().max(b.abs());
    for d in [4, 2, 1] {
        largest = largest.max(group.shuffle_xor(largest, d));
    }
    if group.lane_idx() == 0 {
        scales[i / 8] = largest / 7.0;
    }
    packed[i] = (a / largest * 7.0 + 8.0) as u8 | ((b / largest * 7.0 + 8.0) as u8) << 4;
}
