//! What might change an item after it has been read.

use warpproof::prelude::*;

#[gpu_device]
struct Options {
    #[cfg(debug_assertions)]
    verbose: u32,
    scale: f32,
}

#[gpu_device]
#[test]
fn replaced() {}

#[gpu_kernel(block = 32)]
fn with_a_parameter(#[cfg(any())] _n: usize) {}

#[gpu_kernel(block = 32)]
fn with_a_statement() {
    #[cfg(any())]
    sync_threads();
}

fn main() {}
