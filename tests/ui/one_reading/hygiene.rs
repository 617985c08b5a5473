//! Two variables of one name.

use warpproof::prelude::*;

macro_rules! kernel {
    ($x:ident) => {
        #[gpu_kernel(block = 32)]
        fn kernel(out: &mut [u32]) {
            let $x = 1;
            let x = 2;
            out[global_idx().x] = $x + x;
        }
    };
}
kernel!(x);

fn main() {}
