//! Rows of whole quads that fit in the registers of a group of threads, and so are read once.

use warpproof::prelude::*;

use super::step::{LEAST_BLOCK, Operation, fits, reduce_group, store_scaled};
use crate::Number;

/// `GROUP` threads share a row, and each holds up to `QUADS` times four of its elements.
#[gpu_kernel(
    block = if GROUP < LEAST_BLOCK { LEAST_BLOCK } else { GROUP },
    instances(T = [f32, f16, bf16], (GROUP, QUADS) = [(8, 4), (32, 4), (128, 4), (256, 8), (1024, 8)])
)]
pub fn held_rows<T: Number, const GROUP: usize, const QUADS: usize>(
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
    assert!(width > GROUP * QUADS && width <= GROUP * QUADS * 4);
    assert!(fits(weight, width) && fits(bias, width));
    let (row, member) = (global_idx().x / GROUP, thread_idx().x % GROUP);
    let (start, zero) = (row * width, <T::Wide>::ZERO);
    let column = |quad: usize| (quad * GROUP + member) * 4;
    let is_held = |quad: usize| row < rows && column(quad) + 4 <= width;

    // What is not held changes neither the greatest element nor the sum.
    let mut raw = [[if operation == Operation::Softmax { T::LOWEST } else { T::ZERO }; 4]; QUADS];
    #[unroll]
    for (quad, values) in raw.iter_mut().enumerate() {
        if is_held(quad) {
            *values = x.load(start + column(quad));
        }
    }
    let mut values = [zero; QUADS * 4];
    #[unroll]
    for (slot, value) in values.iter_mut().enumerate() {
        *value = raw[slot / 4][slot % 4].widen();
    }

    let mut sum = zero;
    if operation == Operation::Softmax {
        let mut greatest = <T::Wide>::LOWEST;
        #[unroll]
        for value in &values {
            greatest = greatest.max(*value);
        }
        greatest = reduce_group::<LANES, T::Wide>(GROUP, greatest, |a, b| a.max(b));
        #[unroll]
        for value in &mut values {
            *value = (*value - greatest).exp();
            sum += *value;
        }
    } else {
        let mut mean = zero;
        if operation != Operation::RmsNorm {
            #[unroll]
            for value in &values {
                mean += *value;
            }
            mean = reduce_group::<LANES, T::Wide>(GROUP, mean, |a, b| a + b) / <T::Wide>::from_usize(width);
        }
        #[unroll]
        for (slot, value) in values.iter_mut().enumerate() {
            *value -= if is_held(slot / 4) { mean } else { zero };
            sum = value.mul_add(*value, sum);
        }
    }
    if operation != Operation::Centre {
        sum = reduce_group::<LANES, T::Wide>(GROUP, sum, |a, b| a + b);
    }

    let scale = operation.scale(sum, width, epsilon);
    #[unroll]
    for quad in 0..QUADS {
        if is_held(quad) {
            store_scaled(out, [start, column(quad)], values.load::<4>(quad * 4), scale, weight, bias);
        }
    }
}
