//! Structs that cannot be the elements of a buffer are still device items.

use warpproof::prelude::*;

#[gpu_device]
#[derive(Clone, Copy)]
struct Padded(u8, u32);

#[gpu_device]
#[derive(Clone, Copy)]
struct Flag(bool);

#[gpu_device]
#[repr(packed)]
struct Packed(u8, u32);

fn main() {
    let _ = Device::cpu().zeros::<Padded>(1);
}
