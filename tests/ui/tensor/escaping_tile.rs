//! A stage is filled again after its step.

use warpproof::prelude::*;
use warpproof::tensor::{Accumulator, Ring, Tile};

#[gpu_kernel(block = 128)]
fn late(a: View<f16, 2>) {
    let mut sums = Accumulator::<64, 64>::zero();
    let mut kept = None;
    Ring::<(Tile<f16, 64, 64>, Tile<f16, 64, 64>), 2>::run(
        4,
        |k| (a.tile([0, k]), a.tile([k, 0])),
        |_, a, _| kept = Some(a),
    );
    if let Some(a) = kept {
        sums.add_product(a, a);
    }
}

fn main() {}
