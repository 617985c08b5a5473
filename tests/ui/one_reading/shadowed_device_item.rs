//! A plain constant hides a device constant, whose macro is still in scope.

use warpproof::prelude::*;

#[gpu_device]
const WIDTH: usize = 32;

mod inner {
    use super::*;

    const WIDTH: usize = 64;

    #[gpu_kernel(block = 32)]
    fn kernel(out: &mut [usize]) {
        out[global_idx().x] = WIDTH;
    }
}

fn main() {}
