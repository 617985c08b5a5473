//! Each attribute on what it cannot take.

use warpproof::prelude::*;

#[gpu_device]
struct Point;

#[gpu_device]
impl Point {}

#[gpu_kernel(block = 32)]
struct Kernel;

#[gpu_device(inline)]
fn helper() {}

#[gpu_kernel]
fn no_block<T>(_data: &[T]) {}

fn main() {}
