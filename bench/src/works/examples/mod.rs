//! What safety costs: each example's kernel against the same algorithm in unchecked CUDA C.

#![allow(
    clippy::undocumented_unsafe_blocks,
    reason = "each gives a twin the buffers and sizes of the launch beside it"
)]

mod sources;
mod twin;

use std::ffi::CStr;

use anyhow::Result;
use warpproof::Instance;
use warpproof::prelude::*;

use super::Work;
use crate::harness::Bench;
use crate::peer::{Peer, Source};
use twin::Twins;

pub const WORK: Work = Work { name: "example", peer: Source::Cubin(include_str!("../../../peers/examples.cu")), run };

/// Elements of most inputs: more than the caches hold, and enough to hide a launch.
const LEN: usize = 1 << 25;
/// The grid of kernels that stride over their input.
const BLOCKS: usize = 1024;

fn run(bench: &mut Bench, peer: &Peer) -> Result<()> {
    let (device, mut twins) = (bench.device.clone(), Twins::load(bench, peer)?);
    let cases = [dot, rotate, wavelet, wavelet_levels, matmul, blur, histogram, row_distance, sum, best_block, compact];
    cases.iter().try_for_each(|case| case(&device, &mut twins))?;
    softmax::<f32>(&device, &mut twins, c"softmax_f32", 1e-5)?;
    softmax::<bf16>(&device, &mut twins, c"softmax_bf16", 1e-2)
}

fn words<T>(len: usize, convert: impl Fn(u32) -> T) -> Vec<T> {
    let scramble = |word: u32| (word ^ word >> 15).wrapping_mul(2_654_435_761);
    (0..len as u32).map(|i| convert(scramble(scramble(i)))).collect()
}

fn floats<T: Scalar>(len: usize) -> Vec<T> {
    words(len, |word| T::from_f32(word as f32 / u32::MAX as f32))
}

fn dot(device: &Device, twins: &mut Twins) -> Result<()> {
    let a = device.upload(&floats::<f32>(LEN))?;
    let (b, twin) = (a.to_buffer()?, twins.kernel(c"dot", [BLOCKS, 1], [256, 1])?);
    twins.compare(
        ("dot", &LEN),
        (&[0f32; BLOCKS], 1e-5f32),
        |partial| sources::dot::dot::launch(device, blocks(BLOCKS), &a, &b, partial),
        |partial| unsafe { twin.launch([a.address(), b.address(), partial, LEN as u64]) },
    )
}

fn rotate(device: &Device, twins: &mut Twins) -> Result<()> {
    let (count, len, by) = (8192, 4000, 7);
    let twin = twins.kernel(c"rotate", [count, 1], [256, 1])?.with_shared_bytes(len * size_of::<u32>());
    twins.compare(
        ("rotate", &format!("{count}x{len}")),
        (&words(count * len, |word| word), 0u32),
        |arrays| sources::rotate::rotate::launch(device, blocks(count), arrays, len, by),
        |arrays| unsafe { twin.launch([arrays, len as u64, by as u64]) },
    )
}

fn wavelet(device: &Device, twins: &mut Twins) -> Result<()> {
    let (signal, twin) = (device.upload(&floats(LEN))?, twins.kernel(c"wavelet", [LEN / 512, 1], [256, 1])?);
    twins.compare(
        ("wavelet", &LEN),
        (&vec![0f32; LEN], 1e-5f32),
        |output| {
            let (mut smooth, mut detail) = output.split_at_mut(LEN / 2)?;
            sources::wavelet::wavelet::launch(device, threads(LEN / 2), &signal, &mut smooth, &mut detail)
        },
        |output| unsafe { twin.launch([signal.address(), output, LEN as u64]) },
    )
}

fn wavelet_levels(device: &Device, twins: &mut Twins) -> Result<()> {
    use sources::wavelet_levels::{LEN as SAMPLES, decompose};
    let (count, levels) = (LEN / SAMPLES, 6);
    let twin = twins.kernel(c"decompose", [count, 1], [256, 1])?;
    twins.compare(
        ("wavelet_levels", &format!("{count}x{SAMPLES}")),
        (floats::<f32>(LEN).as_chunks::<SAMPLES>().0, 1e-5f32),
        |signals| decompose::launch(device, blocks(count), signals, levels),
        |signals| unsafe { twin.launch([signals, levels as u64]) },
    )
}

fn matmul(device: &Device, twins: &mut Twins) -> Result<()> {
    let side = 2000;
    let a = device.upload(&floats(side * side))?;
    let (b, twin) = (a.to_buffer()?, twins.kernel(c"matmul", [side / 16; 2], [16, 16])?);
    twins.compare(
        ("matmul", &format!("{side}x{side}")),
        (&vec![0f32; side * side], 1e-5f32),
        |c| sources::matmul::matmul::launch(device, threads((side, side)), &a, &b, c, side, side, side),
        |c| unsafe { twin.launch([a.address(), b.address(), c, side as u64, side as u64, side as u64]) },
    )
}

fn blur(device: &Device, twins: &mut Twins) -> Result<()> {
    use sources::blur::{Pixel, blur};
    let shape @ [height, width] = [4320, 7680];
    let pixels = words(height * width, |word| Pixel { rgba: word.to_le_bytes() });
    let (image, twin) = (device.upload(&pixels)?, twins.kernel(c"blur", [width / 32, height / 8], [32, 8])?);
    twins.compare(
        ("blur", &format!("{height}x{width}")),
        (&pixels, 0u32),
        |blurred| blur::launch(device, threads((width, height)), image.view(shape)?, blurred.view_mut(shape)?),
        |blurred| unsafe { twin.launch([image.address(), blurred, width as u64, height as u64]) },
    )
}

fn histogram(device: &Device, twins: &mut Twins) -> Result<()> {
    let bytes = device.upload(&words(4 * LEN, |word| (word >> 24) as u8))?;
    let twin = twins.kernel(c"histogram", [BLOCKS, 1], [256, 1])?;
    twins.compare(
        ("histogram", &bytes.len()),
        (&[0; 256], 0u32),
        |counts| sources::histogram::histogram::launch(device, blocks(BLOCKS), &bytes, counts),
        |counts| unsafe { twin.launch([bytes.address(), counts, bytes.len() as u64]) },
    )
}

fn row_distance(device: &Device, twins: &mut Twins) -> Result<()> {
    use sources::row_distance::{COLUMNS, row_distance};
    [10_000, LEN / COLUMNS].into_iter().try_for_each(|rows| {
        let twin = twins.kernel(c"row_distance", [rows / 8, 1], [256, 1])?;
        twins.compare(
            ("row_distance", &format!("{rows}x{COLUMNS}")),
            (&floats(rows * COLUMNS), 1e-5f32),
            |matrix| row_distance::launch(device, threads(rows * 32), matrix, rows),
            |matrix| unsafe { twin.launch([matrix, rows as u64]) },
        )
    })
}

fn softmax<T: Float>(device: &Device, twins: &mut Twins, name: &CStr, tolerance: f32) -> Result<()>
where
    sources::softmax::softmax: Instance<T>,
{
    let (rows, columns) = (LEN / 4096, 4096);
    let (input, twin) = (device.upload(&floats::<T>(LEN))?, twins.kernel(name, [rows, 1], [256, 1])?);
    twins.compare(
        (name.to_str()?, &format!("{rows}x{columns}")),
        (&vec![T::ZERO; rows * columns], T::from_f32(tolerance)),
        |output| sources::softmax::softmax::launch::<T>(device, blocks(rows), &input, output, columns),
        |output| unsafe { twin.launch([input.address(), output, columns as u64]) },
    )
}

fn sum(device: &Device, twins: &mut Twins) -> Result<()> {
    let (x, mut partial) = (device.upload(&floats(LEN))?, device.zeros(BLOCKS)?);
    let (scratch, twin) = (partial.address(), twins.kernel(c"sum", [BLOCKS, 1], [256, 1])?);
    twins.compare(
        ("sum", &LEN),
        (&[0.0], 1e-5f32),
        |total| sources::sum::sum::launch(device, blocks(BLOCKS), &x, &mut partial, total),
        |total| unsafe { twin.launch([x.address(), scratch, total, LEN as u64]) },
    )
}

fn best_block(device: &Device, twins: &mut Twins) -> Result<()> {
    use sources::best_block::best_block;
    // Half of what fits, so that the twin surely fits too.
    let count = best_block::max_blocks(device)? / 2;
    let (points, mut scores) = (device.upload(&words(LEN, |word| word >> 24))?, device.zeros(count)?);
    let (scratch, twin) = (scores.address(), twins.kernel(c"best_block", [count, 1], [128, 1])?.cooperative());
    twins.compare(
        ("best_block", &LEN),
        (&vec![u32::MAX; count], 0u32),
        |winners| best_block::launch(device, blocks(count), &points, &mut scores, winners),
        |winners| unsafe { twin.launch([points.address(), scratch, winners, LEN as u64]) },
    )
}

fn compact(device: &Device, twins: &mut Twins) -> Result<()> {
    use sources::compact::{SHARE, find_starts, scatter};
    let count = LEN / SHARE;
    let (x, mut starts) = (device.upload(&words(LEN, u32::cast_signed))?, device.zeros(count + 1)?);
    let kernel = |name| twins.kernel(name, [count, 1], [256, 1]);
    let (scratch, first, second) = (starts.address(), kernel(c"find_starts")?, kernel(c"scatter")?);
    twins.compare(
        ("compact", &LEN),
        (&vec![0; LEN], 0i32),
        |output| {
            find_starts::launch(device, blocks(count), &x, &mut starts)?;
            scatter::launch(device, blocks(count), &x, &starts, output)
        },
        |output| unsafe {
            first.launch([x.address(), scratch, LEN as u64])?;
            second.launch([x.address(), scratch, output, LEN as u64])
        },
    )
}
