//! The parser is never given this.

use warpproof::prelude::*;

#[rustfmt::skip]
#[gpu_kernel(block = 32)]
fn deep() {
    let _ =
    ((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((
    ((((((((((1))))))))))
    ))))))))))))))))))))))))))))))))))))))))))))))))))))))))))));
}

fn main() {}
