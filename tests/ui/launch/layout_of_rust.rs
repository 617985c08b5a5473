//! Only rustc knows where the fields of a tuple lie.

use warpproof::prelude::*;

#[gpu_kernel(block = 32)]
fn first(pairs: [(u8, u32); 2], out: &mut [u32]) {
    out[global_idx().x] = pairs[0].1;
}

fn main() {}
