//! The kernels as operations on tensors.

use candle_core::{Error, Result, Tensor, bail};
use warpproof::{blocks, threads};

use crate::bridge::{Bridge, Input};
use crate::kernels;

/// Along the last axis, in `bf16`.
pub fn rms_norm(gpu: &Bridge, x: &Tensor, weight: &Tensor, epsilon: f32) -> Result<Tensor> {
    let Some((width, others)) = x.dims().split_last() else { bail!("rms_norm needs an axis") };
    let (grid, input, weight) = (blocks(others.iter().product::<usize>()), Input::new(x), Input::new(weight));
    gpu.output(x.shape(), |y| {
        kernels::rms_norm::launch(&gpu.device, grid, &input.view()?, &weight.view()?, y, *width, epsilon)
    })
}

/// As `candle_nn::rotary_emb::rope`, in `bf16`: the axes of `x` are batch, head, token and element.
pub fn rope(gpu: &Bridge, x: &Tensor, cos: &Tensor, sin: &Tensor) -> Result<Tensor> {
    let ((_, _, tokens, head_size), grid) = (x.dims4()?, threads(x.elem_count() / 16));
    let [input, cos, sin] = [x, cos, sin].map(Input::new);
    gpu.output(x.shape(), |y| {
        kernels::rope::launch(&gpu.device, grid, &input.view()?, &cos.view()?, &sin.view()?, y, tokens, head_size)
    })
}

/// `weights * x`, where each row of `weights` is GGUF's `Q4_0` bytes, taken as `u32`s, and `x` is `f32`.
pub fn matvec_q4(gpu: &Bridge, weights: &Tensor, x: &Tensor) -> Result<Tensor> {
    let (device, (rows, _), columns) = (&gpu.device, weights.dims2()?, x.dims1()?);
    let (weights, x) = (Input::new(weights), Input::new(x));
    let mut codes = device.scratch(columns / 4).map_err(Error::wrap)?;
    let mut scales = device.scratch(columns / 32).map_err(Error::wrap)?;
    gpu.output(rows, |y| {
        kernels::quantise::launch(device, threads(columns / 4), &x.view()?, &mut codes, &mut scales)?;
        kernels::matvec_q4::launch(device, blocks(rows.div_ceil(kernels::ROWS)), &weights.view()?, &codes, &scales, y)
    })
}
