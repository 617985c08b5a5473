//! Device items reach a kernel by every way in which Rust names an item.

#![forbid(unsafe_code)]

use warpproof::Result;
use warpproof::prelude::*;

warpproof_suite::on_both_devices!(across_modules, through_a_device_module, inside_a_function, from_a_macro);

mod geometry {
    use warpproof::prelude::*;

    #[gpu_device]
    pub fn area(size: Size) -> u32 {
        scaled(size.width) * size.height
    }

    #[gpu_device]
    fn scaled(length: u32) -> u32 {
        length * super::SCALE
    }

    #[gpu_device]
    #[derive(Clone, Copy)]
    pub struct Size {
        pub width: u32,
        pub height: u32,
    }

    /// Has the name of one of std's macros.
    #[gpu_device]
    pub fn column(index: usize) -> u32 {
        index as u32 % super::SCALE
    }
}

use geometry::{area as size_of_face, *};

#[gpu_device]
const SCALE: u32 = 3;

#[gpu_device]
const BLOCK: usize = 32;

#[gpu_kernel(block = BLOCK)]
fn areas(sizes: &[Size], out: &mut [u32]) {
    use self::geometry::area as once_more;
    for i in grid_stride(sizes.len()) {
        out[i] = size_of_face(sizes[i]) + geometry::area(sizes[i]) + once_more(sizes[i]) + column(i) + SCALE;
    }
}

fn across_modules(device: &Device) -> Result<()> {
    let sizes = device.upload(&[Size { width: 1, height: 2 }, Size { width: 3, height: 4 }])?;
    let mut out = device.zeros(2)?;
    areas::launch(device, blocks(1), &sizes, &mut out)?;
    assert_eq!(out.to_vec()?, [21, 112]);
    assert_eq!(area(Size { width: 1, height: 2 }), 6, "a device function is an ordinary function too");
    Ok(())
}

#[gpu_device]
mod ops {
    use super::SCALE;

    pub trait Operator {
        fn apply(a: u32, b: u32) -> u32;
    }

    pub struct Add;
    pub struct Scale;

    impl Operator for Add {
        fn apply(a: u32, b: u32) -> u32 {
            a + b
        }
    }

    impl Operator for Scale {
        fn apply(a: u32, b: u32) -> u32 {
            a * SCALE + b
        }
    }

    #[derive(Clone, Copy, PartialEq)]
    pub enum Order {
        Forwards,
        Backwards = 7,
    }
}

#[gpu_kernel(block = 1, instances(O = [ops::Add, ops::Scale]))]
fn fold<O: ops::Operator>(values: [u32; 3], order: ops::Order, out: &mut [u32]) {
    let mut all = 0;
    for i in 0..3 {
        all = O::apply(all, values[if order == ops::Order::Forwards { i } else { 2 - i }]);
    }
    out[block_idx().x] = all * 10 + order as u32;
}

fn through_a_device_module(device: &Device) -> Result<()> {
    let mut out = device.zeros(1)?;
    fold::launch::<ops::Add>(device, blocks(1), [1, 2, 3], ops::Order::Forwards, &mut out)?;
    assert_eq!(out.to_vec()?, [60]);
    fold::launch::<ops::Scale>(device, blocks(1), [1, 2, 3], ops::Order::Backwards, &mut out)?;
    assert_eq!(out.to_vec()?, [347]);
    Ok(())
}

fn inside_a_function(device: &Device) -> Result<()> {
    #[gpu_kernel(block = 2)]
    fn twice(out: &mut [u32]) {
        out[global_idx().x] = double(SCALE);
    }

    #[gpu_device]
    fn double(x: u32) -> u32 {
        x * 2
    }

    let mut out = device.zeros(2)?;
    twice::launch(device, blocks(1), &mut out)?;
    assert_eq!(out.to_vec()?, [6, 6]);
    Ok(())
}

macro_rules! elementwise {
    ($name:ident, $ty:ty, |$x:ident| $body:expr) => {
        #[gpu_kernel(block = 32)]
        fn $name(data: &mut [$ty]) {
            for i in grid_stride(data.len()) {
                let $x = data[i];
                data[i] = $body * 2;
            }
        }
    };
}
elementwise!(doubled_successor, i32, |x| x + 1);

fn from_a_macro(device: &Device) -> Result<()> {
    let mut data = device.upload(&[1, -5])?;
    doubled_successor::launch(device, blocks(1), &mut data)?;
    assert_eq!(data.to_vec()?, [4, -8]);
    Ok(())
}
