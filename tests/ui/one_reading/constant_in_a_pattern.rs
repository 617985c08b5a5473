//! To rustc the first arm matches only 7.

use warpproof::prelude::*;

#[allow(non_upper_case_globals)]
const limit: u32 = 7;

#[gpu_device]
fn classify(x: u32) -> u32 {
    match x {
        limit => 1,
        _ => 0,
    }
}

fn main() {}
