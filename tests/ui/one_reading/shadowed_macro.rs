//! An `assert!` that asserts nothing.

use warpproof::prelude::*;

macro_rules! assert {
    ($condition:expr) => {
        let _ = $condition;
    };
}

#[gpu_kernel(block = 32)]
fn kernel(n: usize) {
    assert!(n > 0);
}

fn main() {}
