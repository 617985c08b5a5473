//! Every way in which a tile can lie in its view.

use super::Matrices;
use warpproof::prelude::*;
use warpproof::tensor::{Accumulator, Ring, Tile};
use warpproof::{Instances, Result};

#[gpu_kernel(block = 2 * M, instances((T, U, M, N, K, A, B, STAGES) = [
    (bf16, f32, 64, 64, 64, false, false, 2),
    (bf16, bf16, 128, 128, 64, false, true, 3),
    (f16, f16, 128, 192, 64, true, false, 2),
    (f16, f64, 64, 64, 128, true, true, 3),
]))]
fn product<
    T: Scalar,
    U: Scalar,
    const M: usize,
    const N: usize,
    const K: usize,
    const A: bool,
    const B: bool,
    const STAGES: usize,
>(
    a: View<T, 3>,
    b: View<T, 3>,
    mut c: ViewMut<U, 3>,
) {
    let Dim { x: column, y: row, z: matrix } = block_idx();
    let mut sums = Accumulator::<M, N>::zero();
    Ring::<(Tile<T, M, K, A>, Tile<T, K, N, B>), STAGES>::run(
        a.shape()[2].div_ceil(K),
        |k| (a.tile([matrix, row, k]), b.tile([matrix, k, column])),
        |_, a, b| sums.add_product(a, b),
    );
    sums.store(&mut c, [matrix, row, column], |sum, _| U::from_f32(sum));
}

type Constants = (usize, usize, usize, bool, bool, usize);

#[derive(Clone, Copy, Debug)]
enum Layout {
    /// Lines along the axis that the tile expects, each at a multiple of 16 bytes.
    Aligned,
    /// The same, with one matrix for the whole batch of a factor.
    Repeated,
    /// The first element is at an odd address.
    Shifted,
    /// Lines along the other axis, with gaps between the elements.
    Crosswise,
}

fn matrices<T: Scalar>(shape: [usize; 3], column_major: bool, layout: Layout) -> Matrices<T> {
    let crosswise = matches!(layout, Layout::Crosswise);
    let [along, across] = if column_major == crosswise { [2, 1] } else { [1, 2] };
    let mut strides = [0; 3];
    strides[along] = if crosswise { 3 } else { 1 };
    strides[across] = if crosswise { 3 * shape[along] + 1 } else { (shape[along] + 1).next_multiple_of(8) };
    strides[0] = if matches!(layout, Layout::Repeated) { 0 } else { strides[across] * shape[across] };
    Matrices::new(shape, strides, matches!(layout, Layout::Shifted).into())
}

fn check<T: Scalar, U: Scalar>(device: &Device, [count, m, n, k]: [usize; 4], layouts: [Layout; 3]) -> Result<()>
where
    product: Instances<(T, U), Constants>,
{
    let constants @ (rows, columns, _, a_columns, b_columns, _) = product::instances::<T, U>()[0];
    let (a, b) = (matrices::<T>([count, m, k], a_columns, layouts[0]), matrices([count, k, n], b_columns, layouts[1]));
    let mut c = matrices::<U>([count, m, n], false, layouts[2]);
    let (a_all, b_all, mut c_all) = (device.upload(&a.data)?, device.upload(&b.data)?, device.upload(&c.data)?);
    product::launch_with::<T, U>(
        constants,
        device,
        // With a column of blocks that lie outside.
        blocks((n.div_ceil(columns) + usize::from(k < 64), m.div_ceil(rows), count)),
        BufferView::strided(&a_all.slice(a.skipped..)?, a.shape, a.strides)?,
        BufferView::strided(&b_all.slice(b.skipped..)?, b.shape, b.strides)?,
        BufferViewMut::strided(&mut c_all.slice_mut(c.skipped..)?, c.shape, c.strides)?,
    )?;
    for (position, sum) in c.positions().zip(a.product(&b)) {
        c.data[position] = U::from_f64(sum);
    }
    let wrong = c_all.to_vec()?.iter().zip(&c.data).position(|(got, wanted)| got != wanted);
    assert_eq!(wrong, None, "{constants:?} on {:?} with {layouts:?}", [count, m, n, k]);
    Ok(())
}

fn check_instances(device: &Device, shape: [usize; 4], layouts: [Layout; 3]) -> Result<()> {
    check::<bf16, f32>(device, shape, layouts)?;
    check::<bf16, bf16>(device, shape, layouts)?;
    check::<f16, f16>(device, shape, layouts)?;
    check::<f16, f64>(device, shape, layouts)
}

fn ragged_shapes(device: &Device) -> Result<()> {
    let large = [[1, 128, 192, 512], [2, 140, 203, 300], [1, 133, 200, 200]];
    let shapes = [[1, 1, 1, 1], [1, 5, 9, 0], [2, 70, 67, 131]];
    let mut shapes = shapes.into_iter().chain(large.into_iter().filter(|_| device.is_gpu()));
    shapes.try_for_each(|shape| check_instances(device, shape, [Layout::Aligned; 3]))
}

fn odd_strides(device: &Device) -> Result<()> {
    use Layout::*;
    let shape = if device.is_gpu() { [2, 130, 72, 300] } else { [2, 9, 40, 7] };
    [[Repeated, Shifted, Shifted], [Crosswise, Repeated, Crosswise], [Shifted, Crosswise, Aligned]]
        .into_iter()
        .try_for_each(|layouts| check_instances(device, shape, layouts))
}

warpproof_suite::on_both_devices!(unsanitized: ragged_shapes, odd_strides);
