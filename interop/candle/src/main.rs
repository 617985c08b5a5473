//! Checks three operations against candle's own, and times both.

mod bridge;
mod kernels;
mod ops;

use std::time::Instant;

use anyhow::{Result, ensure};
use bridge::Bridge;
use candle_core::quantized::{GgmlDType, QMatMul, QTensor, ggml_file::qtensor_from_ggml};
use candle_core::{DType, Device, Module, Tensor};

const ROUNDS: usize = 7;
const CALLS: u32 = 200;
/// Of the largest element. A `bf16` has 8 bits, and candle's rope rounds each product.
const TOLERANCE: f32 = 0.02;

type Op<'a> = &'a dyn Fn() -> candle_core::Result<Tensor>;

fn compare(name: &str, gpu: &Bridge, ours: Op, theirs: Op) -> Result<()> {
    let floats = |op: Op| op()?.flatten_all()?.to_dtype(DType::F32);
    // A comparison, unlike a maximum, does not lose a NaN.
    let (got, expected) = (floats(ours)?, floats(theirs)?);
    let limit = TOLERANCE * expected.abs()?.max(0)?.to_scalar::<f32>()?;
    let is_close = (got - expected)?.abs()?.le(limit)?.to_dtype(DType::F32)?.min(0)?.to_scalar::<f32>()? == 1.0;
    gpu.device.check()?;
    ensure!(is_close, "{name} differs from candle's by more than {limit}");

    let mut rounds = [[0.0; ROUNDS]; 2];
    for round in 0..ROUNDS {
        for (op, times) in [ours, theirs].into_iter().zip(&mut rounds) {
            let start = Instant::now();
            (0..CALLS).try_for_each(|_| op().map(drop))?;
            gpu.device.synchronize()?;
            times[round] = (start.elapsed() / CALLS).as_secs_f64() * 1e6;
        }
    }
    let [ours, theirs] = rounds.map(|mut times| *times.select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1);
    println!("{name:32} warpproof {ours:7.1} us   candle {theirs:7.1} us   {:.2}x", ours / theirs);
    Ok(())
}

fn main() -> Result<()> {
    let device = Device::new_cuda(0)?;
    let gpu = Bridge::new(&device)?;
    println!("Running on: {}", gpu.device);
    let random = |shape: &[usize]| Tensor::randn(0f32, 1.0, shape, &device);
    let halves = |shape: &[usize]| random(shape)?.to_dtype(DType::BF16);

    for (rows, width) in [(3, 1000), (16_384, 4096)] {
        // A tensor need not start where its storage does.
        let (x, weight) = (halves(&[rows + 1, width])?.narrow(0, 1, rows)?, halves(&[width])?);
        let (ours, theirs) =
            (|| ops::rms_norm(&gpu, &x, &weight, 1e-5), || candle_nn::ops::rms_norm(&x, &weight, 1e-5));
        compare(&format!("rms_norm {rows} x {width}"), &gpu, &ours, &theirs)?;
    }
    for shape @ [_, _, tokens, head_size] in [[2, 3, 5, 80], [4, 32, 4096, 128]] {
        let (x, angles) = (halves(&shape)?, halves(&[tokens, head_size / 2])?);
        let (cos, sin) = (angles.cos()?, angles.sin()?);
        let (ours, theirs) = (|| ops::rope(&gpu, &x, &cos, &sin), || candle_nn::rotary_emb::rope(&x, &cos, &sin));
        compare(&format!("rope {shape:?}"), &gpu, &ours, &theirs)?;
    }
    // Few different rows, since candle quantises on the CPU.
    for (different, copies, columns) in [(7, 1, 1024), (167, 768, 4096)] {
        let bytes = QTensor::quantize(&random(&[different, columns])?, GgmlDType::Q4_0)?.data()?.repeat(copies);
        // Both sides round `x` to bytes, each in its own way. These values survive that.
        let x = ((random(&[columns])? * 200.0)?.round()?.clamp(-127f32, 127f32)? * 0.25)?;
        let rows = different * copies;
        let words = Tensor::from_raw_buffer(&bytes, DType::U32, &[rows, bytes.len() / rows / 4], &device)?;
        let matrix = QMatMul::from_qtensor(qtensor_from_ggml(GgmlDType::Q4_0, &bytes, vec![rows, columns], &device)?)?;
        let row = x.unsqueeze(0)?;
        let (ours, theirs) = (|| ops::matvec_q4(&gpu, &words, &x), || matrix.forward(&row));
        compare(&format!("matvec_q4 {rows} x {columns}"), &gpu, &ours, &theirs)?;
    }
    Ok(())
}
