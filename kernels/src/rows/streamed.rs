//! Rows of any width. A group of threads reads its row up to three times, mostly from the cache.

use warpproof::prelude::*;

use super::step::{LEAST_BLOCK, Operation, fits, reduce_group, store_scaled};
use crate::Number;

#[gpu_kernel(
    block = if GROUP < LEAST_BLOCK { LEAST_BLOCK } else { GROUP },
    instances(T = [f32, f64, f16, bf16], GROUP = [4, 128, 1024])
)]
pub fn streamed_rows<T: Number, const GROUP: usize>(
    operation: Operation,
    x: &[T],
    out: &mut [T],
    rows: usize,
    width: usize,
    weight: Option<&[T]>,
    bias: Option<&[T]>,
    epsilon: T::Wide,
) {
    const LANES: usize = if GROUP < 32 { GROUP } else { 32 };
    assert!(x.len() == rows * width && out.len() == x.len());
    assert!(fits(weight, width) && fits(bias, width));
    let (row, member, softmax) = (global_idx().x / GROUP, thread_idx().x % GROUP, operation == Operation::Softmax);
    let (start, end, zero) = (row * width, if row < rows { width } else { 0 }, <T::Wide>::ZERO);

    let mut shift = zero;
    if operation != Operation::RmsNorm {
        let combine = |a: T::Wide, b: T::Wide| if softmax { a.max(b) } else { a + b };
        let mut own = if softmax { <T::Wide>::LOWEST } else { zero };
        #[unroll(8)]
        for column in (member..end).step_by(GROUP) {
            own = combine(own, x[start + column].widen());
        }
        let all = reduce_group::<LANES, T::Wide>(GROUP, own, combine);
        shift = if softmax { all } else { all / <T::Wide>::from_usize(width) };
    }

    let shifted = |column: usize| {
        let value = x[start + column].widen() - shift;
        if softmax { value.exp() } else { value }
    };
    let mut sum = zero;
    if operation != Operation::Centre {
        #[unroll(2)]
        for column in (member..end).step_by(GROUP) {
            let value = shifted(column);
            sum += if softmax { value } else { value * value };
        }
        sum = reduce_group::<LANES, T::Wide>(GROUP, sum, |a, b| a + b);
    }

    let scale = operation.scale(sum, width, epsilon);
    #[unroll(2)]
    for column in (member..end).step_by(GROUP) {
        store_scaled(out, [start, column], [shifted(column)], scale, weight, bias);
    }
}
