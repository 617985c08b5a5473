// expect: out-of-bounds
// When the buffer is exactly full, the leftover tile that is read lies just past its end.
use warpproof::prelude::*;

#[gpu_kernel(block = 32)]
fn flush(found: &[u32], whole: &mut [u32], leftover: &mut [u32], filled: usize) {
    assert!(filled <= 128);
    #[shared] let mut buffer: [u32; 128];
    let lane = lane_idx();
    let base = block_idx().x * 128;
    for i in block_stride(128) {
        buffer[i] = if i < filled { found[base + i] } else { 0 };
    }
    sync_warp();
    let tiles = filled / 32;
    for tile in 0..tiles {
        whole[base + tile * 32 + lane] = buffer[tile * 32 + lane];
    }
    leftover[global_idx().x] = buffer[tiles * 32 + lane];
}
