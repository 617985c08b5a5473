//! Products of `f16` and `bf16` matrices on the tensor cores, with sums in `f32`. They need sm_80 or later, or the CPU.
//!
//! The feature `gemm` builds them, and `gemm-sm90` adds the large tiles that an H100 needs for its full speed.
//! Any strides give right results. A transposed factor costs nothing, and a transposed product is slow to write.

mod kernel;

use kernel::{multiply, repack};
use warpproof::prelude::*;
use warpproof::{Instance, Instances, Result};

/// The rows and columns of a block's tile, and the stages of its ring.
type Shape = (usize, usize, usize);
const SMALL: Shape = (64, 128, 3);
/// For a block that has a multiprocessor to itself.
const DEEP: Shape = (64, 128, 8);
const LARGE: Shape = (128, 256, 4);
/// Of the rows of tiles that are worked through together.
const GROUP_ROWS: usize = 16;
/// Enough to keep the cores of a CPU busy.
const CPU_BLOCKS: usize = 128;
/// The elements in 16 bytes, at multiples of which lines must start for the asynchronous copies.
const ALIGNMENT: usize = 8;

/// `f16` or `bf16`.
pub trait Half: Scalar {
    #[doc(hidden)]
    fn multiply(device: &Device, work: Work<'_, Self>) -> Result<()>;
}

#[doc(hidden)]
pub struct Work<'a, T> {
    factors: [BufferView<'a, T, 3>; 2],
    /// With it comes GELU.
    bias: Option<&'a dyn Readable<T>>,
    product: BufferViewMut<'a, T, 3>,
}

macro_rules! halves {
    ($($ty:ty),*) => {$(
        impl Half for $ty {
            fn multiply(device: &Device, work: Work<'_, Self>) -> Result<()> {
                run(device, work)
            }
        }
    )*};
}
halves!(f16, bf16);

/// Sets `c` to the matrix product of `a` and `b`.
pub fn gemm<T: Half>(device: &Device, a: BufferView<T, 2>, b: BufferView<T, 2>, c: BufferViewMut<T, 2>) -> Result<()> {
    gemm_batched(device, a.batched(), b.batched(), c.batched())
}

/// [`gemm`] for each matrix along the first axis. A stride of zero there uses one factor for all.
pub fn gemm_batched<T: Half>(
    device: &Device,
    a: BufferView<T, 3>,
    b: BufferView<T, 3>,
    mut c: BufferViewMut<T, 3>,
) -> Result<()> {
    T::multiply(device, Work { factors: [a, b], bias: None, product: c.reborrow() })
}

/// Sets `out` to the GELU, in its `tanh` form, of `x` times the transpose of `weight`, plus `bias` in each row.
///
/// As in PyTorch's `linear`, `weight` has a row for each column of `out`.
pub fn linear_gelu<T: Half>(
    device: &Device,
    x: BufferView<T, 2>,
    weight: BufferView<T, 2>,
    bias: &dyn Readable<T>,
    mut out: BufferViewMut<T, 2>,
) -> Result<()> {
    let factors = [x.batched(), weight.transposed().batched()];
    T::multiply(device, Work { factors, bias: Some(bias), product: out.reborrow().batched() })
}

fn run<T: Scalar>(device: &Device, Work { factors, bias, product }: Work<T>) -> Result<()>
where
    multiply: Instances<T, (usize, usize, usize, bool, bool, bool)>,
    repack: Instance<T>,
{
    let is_column_major = |view: BufferView<T, 3>| view.strides()[1] < view.strides()[2];
    let orders = if bias.is_some() { [false, true] } else { factors.map(is_column_major) };
    let mut copies = [None, None];
    let [a_copy, b_copy] = &mut copies;
    let a = aligned(device, factors[0], orders[0], a_copy)?;
    let b = aligned(device, factors[1], orders[1], b_copy)?;

    // A multiprocessor holds one large tile or two small ones, and takes as long for two large as for five small.
    let [count, m, n] = product.shape();
    let count = if m == 0 || n == 0 { 0 } else { count };
    let tiles = |(rows, columns, _): Shape| count * m.div_ceil(rows) * n.div_ceil(columns);
    let processors = device.multiprocessors().unwrap_or(CPU_BLOCKS);
    let (shape, resident) = match cfg!(feature = "gemm-sm90") && device.architecture() == Some(90) {
        true if 5 * tiles(LARGE).div_ceil(processors) <= 2 * tiles(SMALL).div_ceil(processors) => (LARGE, processors),
        true if tiles(DEEP) <= processors => (DEEP, processors),
        _ => (SMALL, 2 * processors),
    };

    // Pairs of blocks save copies, but on an odd number of rows one of the last pair is idle.
    let (rows, columns) = (m.div_ceil(shape.0).max(1), n.div_ceil(shape.1).max(1));
    let rounds = |width: usize| (count * rows.div_ceil(width) * columns).div_ceil((resident / width).max(1)).max(1);
    let width = if shape == LARGE && rows > 1 && 15 * rounds(2) <= 16 * rounds(1) { 2 } else { 1 };
    let bands = rows.div_ceil(width);
    let divisors = (1..=4 * GROUP_ROWS).filter(|group| bands.is_multiple_of(*group));
    let group = divisors.min_by_key(|group| group * width + GROUP_ROWS.pow(2) / (group * width)).unwrap_or(1);
    let grid = blocks((width, (count * bands * columns).div_ceil(rounds(width)).max(1)));

    let constants = (shape.0, shape.1, shape.2, orders[0], orders[1], bias.is_some());
    let none = device.scratch(0)?;
    multiply::launch_with(
        constants,
        device,
        grid,
        a,
        b,
        bias.unwrap_or(&none),
        product,
        (group, bands / group, columns),
    )
}

/// The view, or a copy of it in `room` if its lines in this order are not contiguous and aligned.
fn aligned<'a, T: Scalar>(
    device: &Device,
    view: BufferView<'a, T, 3>,
    column_major: bool,
    room: &'a mut Option<Buffer<T>>,
) -> Result<BufferView<'a, T, 3>>
where
    repack: Instance<T>,
{
    let in_order = |view: BufferView<'a, T, 3>| if column_major { view.each_transposed() } else { view };
    let (shape @ [count, lines, length], [next, down, across]) = (in_order(view).shape(), in_order(view).strides());
    let is_aligned = across == 1 && down.is_multiple_of(ALIGNMENT) && (count == 1 || next.is_multiple_of(ALIGNMENT));
    // A copy of what a stride of zero repeats could be far larger than the data.
    if is_aligned || shape.contains(&0) || (count > 1 && next == 0) || down == 0 || across == 0 {
        return Ok(view);
    }
    let padded = length.next_multiple_of(ALIGNMENT);
    let (strides, len) =
        ([lines.saturating_mul(padded), padded, 1], count.saturating_mul(lines.saturating_mul(padded)));
    let copy = room.insert(device.scratch(len)?);
    let grid = blocks((lines.min(4096), count.min(64)));
    repack::launch(device, grid, in_order(view), BufferViewMut::strided(copy, shape, strides)?)?;
    Ok(in_order(BufferView::strided(copy, shape, strides)?))
}
