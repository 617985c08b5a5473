//! A primitive type that is not.

use warpproof::prelude::*;

#[allow(non_camel_case_types)]
type u32 = u8;

#[gpu_device]
fn wrap(x: usize) -> usize {
    x as u32 as usize
}

fn main() {}
