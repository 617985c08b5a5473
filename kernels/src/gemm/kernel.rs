//! The kernels behind the products.

use warpproof::prelude::*;
use warpproof::tensor::{Accumulator, Ring, Tile};

#[gpu_device]
const DEPTH: usize = 64;

/// GELU in its `tanh` form, written as `x * sigmoid(2u)` so that it needs one exponential.
#[gpu_device]
fn gelu(x: f32) -> f32 {
    /// `-2 * sqrt(2 / pi) * log2(e)`
    const SCALE: f32 = -2.302_208_2;
    x / (1.0 + fast_exp2(x * (SCALE + SCALE * 0.044_715 * x * x)))
}

/// `c = a * b`, or with `GELU` that of `a * b + bias`. `A` and `B` say whether a factor is column-major.
///
/// The blocks along x take neighbouring rows of tiles, a band, and so have the tiles of `b` in common. Those along y
/// share out the work, going down `group` bands before they move right, so that what they read at one time fits the
/// cache. A matrix has `groups` such groups, of `columns` columns of tiles.
#[cfg_attr(
    not(feature = "gemm-sm90"),
    gpu_kernel(block = 2 * M, fast_math, instances(
        T = [f16, bf16],
        (M, N, STAGES) = [(64, 128, 3)],
        (A, B, GELU) = [
            (false, false, false), (false, true, false), (true, false, false), (true, true, false), (false, true, true),
        ],
    ))
)]
#[cfg_attr(
    feature = "gemm-sm90",
    gpu_kernel(block = 2 * M, fast_math, instances(
        T = [f16, bf16],
        (M, N, STAGES) = [(64, 128, 3), (64, 128, 8), (128, 256, 4)],
        (A, B, GELU) = [
            (false, false, false), (false, true, false), (true, false, false), (true, true, false), (false, true, true),
        ],
    ))
)]
pub fn multiply<
    T: Scalar,
    const M: usize,
    const N: usize,
    const STAGES: usize,
    const A: bool,
    const B: bool,
    const GELU: bool,
>(
    a: View<T, 3>,
    b: View<T, 3>,
    bias: &[T],
    mut c: ViewMut<T, 3>,
    (group, groups, columns): (usize, usize, usize),
) {
    let ([count, m, k], n) = (a.shape(), b.shape()[2]);
    assert!(b.shape()[0] == count && b.shape()[1] == k, "the shapes of the factors do not match");
    assert!(c.shape()[0] == count && c.shape()[1] == m && c.shape()[2] == n, "the product has another shape");
    assert!(!GELU || bias.len() == n, "the bias needs one element for each column");
    assert!(group > 0 && groups > 0 && columns > 0);
    if m == 0 || n == 0 {
        return;
    }
    for turn in (block_idx().y..count * groups * columns * group).step_by(grid_dim().y) {
        let (column, stripe) = (turn / group % columns, turn / group / columns);
        let (matrix, band) = (stripe / groups, stripe % groups * group + turn % group);
        let row = band * grid_dim().x + block_idx().x;
        let mut sums = Accumulator::<M, N>::zero();
        Ring::<(Tile<T, M, DEPTH, A>, Tile<T, DEPTH, N, B>), STAGES>::run(
            k.div_ceil(DEPTH),
            |step| (a.tile([matrix, row, step]), b.tile([matrix, step, column])),
            |_, a, b| sums.add_product(a, b),
        );
        sums.store(&mut c, [matrix, row, column], |sum, [_, at]| {
            T::from_f32(if GELU { gelu(sum + bias[at].to_f32()) } else { sum })
        });
    }
}

/// Copies between two layouts, fastest if both have contiguous rows.
#[gpu_kernel(block = 256, instances(T = [f16, bf16]))]
pub fn repack<T: Scalar>(from: View<T, 3>, mut to: ViewMut<T, 3>) {
    let [count, rows, columns] = from.shape();
    assert!(to.shape()[0] == count && to.shape()[1] == rows && to.shape()[2] == columns);
    for matrix in (block_idx().y..count).step_by(grid_dim().y) {
        for row in (block_idx().x..rows).step_by(grid_dim().x) {
            #[unroll(4)]
            for column in block_stride(columns) {
                to[[matrix, row, column]] = from[[matrix, row, column]];
            }
        }
    }
}
