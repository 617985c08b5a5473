//! Nothing here knows of candle.

use warpproof::collectives::{block_sum, tile_reduce, tile_sum, warp_sum};
use warpproof::prelude::*;

/// A block takes a row.
#[gpu_kernel(block = 128, fma)]
pub fn rms_norm(x: &[bf16], weight: &[bf16], y: &mut [bf16], width: usize, epsilon: f32) {
    assert!(width.is_multiple_of(8) && weight.len() == width);
    assert!(x.len() == grid_dim().x * width && y.len() == x.len());
    let row = block_idx().x * width;

    let mut squares = 0.0;
    for group in block_stride(width / 8) {
        squares += x.load::<8>(row + group * 8).iter().map(|value| value.to_f32().powi(2)).sum::<f32>();
    }
    let scale = rsqrt(block_sum(squares) / width as f32 + epsilon);
    for group in block_stride(width / 8) {
        let (values, weights) = (x.load::<8>(row + group * 8), weight.load::<8>(group * 8));
        let scaled = |i: usize| bf16::from_f32(values[i].to_f32() * scale * weights[i].to_f32());
        y.store::<8>(row + group * 8, std::array::from_fn(scaled));
    }
}

/// A thread turns eight pairs. A pair is one element of each half of a head.
#[gpu_kernel(block = 256, fma)]
pub fn rope(x: &[bf16], cos: &[bf16], sin: &[bf16], y: &mut [bf16], tokens: usize, head_size: usize) {
    assert!(head_size.is_multiple_of(16) && y.len() == x.len());
    assert!(cos.len() >= tokens * (head_size / 2) && sin.len() == cos.len());
    let groups = head_size / 16;
    let (row, group) = (global_idx().x / groups, global_idx().x % groups);
    let angle = (row % tokens * groups + group) * 8;
    if row < x.len() / head_size {
        let (low, high) = ((row * 2 * groups + group) * 8, ((row * 2 + 1) * groups + group) * 8);
        let floats = |from: &[bf16], at: usize| from.load::<8>(at).map(|value| value.to_f32());
        let (a, b, cos, sin) = (floats(x, low), floats(x, high), floats(cos, angle), floats(sin, angle));
        y.store::<8>(low, std::array::from_fn(|i| bf16::from_f32(a[i] * cos[i] - b[i] * sin[i])));
        y.store::<8>(high, std::array::from_fn(|i| bf16::from_f32(a[i] * sin[i] + b[i] * cos[i])));
    }
}

/// Rounds `x` to signed bytes, four a word. Each run of 32 gets its scale and the sum of its bytes.
#[gpu_kernel(block = 128)]
pub fn quantise(x: &[f32], codes: &mut [i32], scales: &mut [[f32; 2]]) {
    assert!(codes.len() == 8 * scales.len() && x.len() == 4 * codes.len());
    let (i, run) = (global_idx().x, tile::<8>());
    let values = if i < codes.len() { x.load::<4>(4 * i) } else { [0.0; 4] };
    let largest = values.iter().fold(0.0, |largest: f32, value| largest.max(value.abs()));
    let scale = tile_reduce(run, largest, |a: f32, b: f32| a.max(b)) / 127.0;
    let word = i32::from_le_bytes(values.map(|value| (value / scale).round() as i8 as u8));
    let sum = tile_sum(run, dp4a(word, 0x0101_0101, 0));
    if i < codes.len() {
        codes[i] = word;
        if i % 8 == 0 {
            scales[i / 8] = [scale, sum as f32];
        }
    }
}

/// How many rows a warp takes, so that they share its loads of `x`.
#[gpu_device]
pub const ROWS: usize = 4;

/// A run of `Q4_0` is an `f16` scale and 16 bytes, whose low and high halves are codes `i` and `i + 16`, each 8 more than
/// its weight. Two runs make nine whole words, so a lane takes two at a time.
#[gpu_kernel(block = 32, fma)]
pub fn matvec_q4(weights: &[u32], codes: &[i32], scales: &[[f32; 2]], y: &mut [f32]) {
    let pairs = codes.len() / 16;
    assert!(codes.len() == 16 * pairs && scales.len() == 2 * pairs && weights.len() == y.len() * pairs * 9);
    assert!(!y.is_empty());
    let first = block_idx().x * ROWS;

    let mut sums = [0.0; ROWS];
    for pair in block_stride(pairs) {
        let x = [codes.load::<8>(16 * pair), codes.load::<8>(16 * pair + 8)];
        let x_scales = scales.load::<2>(2 * pair);
        #[unroll]
        for (offset, sum) in sums.iter_mut().enumerate() {
            let row = (first + offset).min(y.len() - 1);
            let words = weights.load::<9>((row * pairs + pair) * 9);
            let early = std::array::from_fn(|i| byte_permute(words[i], words[i + 1], 0x5432));
            let late = std::array::from_fn(|i| words[i + 5]);
            *sum += run_product(words[0] as u16, early, x[0], x_scales[0]);
            *sum += run_product((words[4] >> 16) as u16, late, x[1], x_scales[1]);
        }
    }
    #[unroll]
    for (offset, &sum) in sums.iter().enumerate() {
        let sum = warp_sum(sum);
        if thread_idx().x == 0 && first + offset < y.len() {
            y[first + offset] = sum;
        }
    }
}

#[gpu_device]
fn run_product(scale: u16, nibbles: [u32; 4], x: [i32; 8], x_scale: [f32; 2]) -> f32 {
    let mut sum = 0;
    #[unroll]
    for (i, &word) in nibbles.iter().enumerate() {
        sum = dp4a((word & 0x0f0f_0f0f) as i32, x[i], sum);
        sum = dp4a((word >> 4 & 0x0f0f_0f0f) as i32, x[i + 4], sum);
    }
    f16::from_bits(scale).to_f32() * x_scale[0] * (sum as f32 - 8.0 * x_scale[1])
}
