//! Rotary position embedding, in place: pair `i` of each head turns by `position * base^(-2i / head_size)`.

use warpproof::Result;
use warpproof::prelude::*;

use super::{assert_close, noise};

warpproof_suite::on_both_devices!(halves_of_a_head_turn_in_a_flat_buffer, neighbours_turn_in_a_padded_view);

#[gpu_device]
const BASE: f32 = 10_000.0;

#[gpu_device]
fn turn((a, b): (f32, f32), position: u32, pair: usize, pairs: usize) -> (f32, f32) {
    let (sin, cos) = (position as f32 * BASE.powf(-(pair as f32) / pairs as f32)).sin_cos();
    (a * cos - b * sin, a * sin + b * cos)
}

/// A block takes a token. A pair is element `i` of each half of a head.
#[gpu_kernel(block = 128)]
fn rotate_halves(x: &mut [f16], positions: &[u32], heads: usize, head_size: usize) {
    assert!(positions.len() == grid_dim().x && x.len() == positions.len() * heads * head_size);
    let (token, pairs) = (block_idx().x, head_size / 2);
    for i in block_stride(heads * pairs) {
        let (head, pair) = (i / pairs, i % pairs);
        let at = (token * heads + head) * head_size + pair;
        let (a, b) = turn((x[at].to_f32(), x[at + pairs].to_f32()), positions[token], pair, pairs);
        x[at] = f16::from_f32(a);
        x[at + pairs] = f16::from_f32(b);
    }
}

/// A thread takes a pair of neighbours. The axes of `x` are token, head and element.
#[gpu_kernel(block = (32, 4))]
fn rotate_neighbours(mut x: ViewMut<f32, 3>, positions: &[u32]) {
    let [tokens, heads, head_size] = x.shape();
    assert!(positions.len() == tokens);
    let Dim { x: pair, y: head, z: token } = global_idx();
    if token < tokens && head < heads && pair < head_size / 2 {
        let (even, odd) = ([token, head, 2 * pair], [token, head, 2 * pair + 1]);
        (x[even], x[odd]) = turn((x[even], x[odd]), positions[token], pair, head_size / 2);
    }
}

const POSITIONS: [u32; 4] = [0, 1, 17, 300];
const HEADS: usize = 5;
const PAIRS: usize = 40;
const HEAD_SIZE: usize = 2 * PAIRS;

/// `places` says where in a head a pair lies. What follows a token's heads stays as it is.
fn reference<T: Float>(x: &[T], places: fn(usize) -> [usize; 2]) -> Vec<f64> {
    let mut turned: Vec<f64> = x.iter().map(|x| x.to_f64()).collect();
    for (token, position) in turned.chunks_mut(x.len() / POSITIONS.len()).zip(POSITIONS) {
        for head in token.chunks_mut(HEAD_SIZE).take(HEADS) {
            for pair in 0..PAIRS {
                let angle = f64::from(position) / f64::from(BASE).powf(2.0 * pair as f64 / HEAD_SIZE as f64);
                let [real, imaginary] = places(pair);
                let (radius, phase) = (head[real].hypot(head[imaginary]), head[imaginary].atan2(head[real]) + angle);
                (head[real], head[imaginary]) = (radius * phase.cos(), radius * phase.sin());
            }
        }
    }
    turned
}

fn halves_of_a_head_turn_in_a_flat_buffer(device: &Device) -> Result<()> {
    let values: Vec<f16> = (0..POSITIONS.len() * HEADS * HEAD_SIZE).map(|i| f16::from_f32(noise(i))).collect();
    let mut x = device.upload(&values)?;
    rotate_halves::launch(device, blocks(POSITIONS.len()), &mut x, &device.upload(&POSITIONS)?, HEADS, HEAD_SIZE)?;
    assert_close(&x.to_vec()?, &reference(&values, |pair| [pair, pair + PAIRS]), 1e-3);
    Ok(())
}

/// The queries of a buffer that holds each token's queries, keys and values.
fn neighbours_turn_in_a_padded_view(device: &Device) -> Result<()> {
    let (tokens, token_size) = (POSITIONS.len(), 3 * HEADS * HEAD_SIZE);
    let values: Vec<f32> = (0..tokens * token_size).map(noise).collect();
    let mut x = device.upload(&values)?;
    let queries = BufferViewMut::strided(&mut x, [tokens, HEADS, HEAD_SIZE], [token_size, HEAD_SIZE, 1])?;
    rotate_neighbours::launch(device, threads((PAIRS, HEADS, tokens)), queries, &device.upload(&POSITIONS)?)?;
    assert_close(&x.to_vec()?, &reference(&values, |pair| [2 * pair, 2 * pair + 1]), 2e-4);
    Ok(())
}
