// expect: ok
// Threads leave the helper at different times, but after its barrier, and all come back to the caller.
use warpproof::prelude::*;

#[gpu_device]
fn position(table: &[u32], key: u32) -> u32 {
    sync_threads();
    for slot in 0..8 {
        if table[slot] == key {
            return slot as u32;
        }
    }
    8
}

#[gpu_kernel(block = 64)]
fn chase(table: &[u32], data: &mut [u32], rounds: u32) {
    let i = global_idx().x;
    for _ in 0..rounds {
        data[i] = position(table, data[i]);
        sync_threads();
    }
}
