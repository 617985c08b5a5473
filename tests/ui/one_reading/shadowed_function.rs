//! The checks would see a barrier where Rust has none.

use warpproof::prelude::*;

fn sync_threads() {}

#[gpu_kernel(block = 32)]
fn kernel() {
    sync_threads();
}

fn main() {}
