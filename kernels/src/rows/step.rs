//! What all row operations have in common: each is `(f(x - shift) * scale) * weight + bias`, where the shift and the
//! scale each take one reduction of the row.

pub use items::{LEAST_BLOCK, Operation, fits, reduce_group, store_scaled};

#[warpproof::gpu_device]
mod items {
    use warpproof::collectives::{block_reduce, tile_reduce};
    use warpproof::prelude::*;

    use crate::Number;

    /// A group with fewer threads shares its block with others.
    pub const LEAST_BLOCK: usize = 128;

    /// Over a tile of `LANES` if that is the whole `group`, and else over the block.
    pub fn reduce_group<const LANES: usize, T: Copy>(group: usize, value: T, op: impl Fn(T, T) -> T + Copy) -> T {
        if group == LANES { tile_reduce(tile::<LANES>(), value, op) } else { block_reduce(value, op) }
    }

    /// Whether a weight or a bias, if there is one, has an element for each column.
    pub fn fits<T>(columns: Option<&[T]>, width: usize) -> bool {
        if let Some(columns) = columns { columns.len() == width } else { true }
    }

    /// Which operation a row kernel does. It is a value and not a type, so that one instance serves all.
    #[derive(Clone, Copy, PartialEq)]
    pub enum Operation {
        Centre,
        Softmax,
        LayerNorm,
        RmsNorm,
    }

    impl Operation {
        /// The scale, from the sum of the exponentials or of the squares.
        pub fn scale<W: Float>(self, sum: W, width: usize, epsilon: W) -> W {
            match self {
                Operation::Centre => W::ONE,
                Operation::Softmax => sum.recip(),
                _ => (sum / W::from_usize(width) + epsilon).sqrt().recip(),
            }
        }
    }

    /// Writes `N` results, from `column` on, in the row that begins at `start`.
    pub fn store_scaled<const N: usize, T: Number>(
        out: &mut [T],
        [start, column]: [usize; 2],
        values: [T::Wide; N],
        scale: T::Wide,
        weight: Option<&[T]>,
        bias: Option<&[T]>,
    ) {
        let mut results = [T::ZERO; N];
        let weights = if let Some(weight) = weight { weight.load(column) } else { [T::ONE; N] };
        let biases = if let Some(bias) = bias { bias.load(column) } else { [T::ZERO; N] };
        #[unroll]
        for place in 0..N {
            results[place] = T::narrow(values[place] * scale * weights[place].widen() + biases[place].widen());
        }
        out.store(start + column, results);
    }
}
