//! Products in bf16 against cuBLAS, and with a bias and GELU against PyTorch.

use anyhow::{Result, ensure};
use warpproof::prelude::*;
use warpproof_kernels as kernels;

use super::Rival;
use super::data::scramble;
use super::torch::{CALLS, Torch};
use crate::harness::{Bench, Row, time};
use crate::peer::Peer;

/// The peer's function, and `m`, `k` and `n`.
const ROWS: &[(&str, [usize; 3])] = &[
    ("gemm", [1024; 3]),
    ("gemm", [2048; 3]),
    ("gemm", [4096; 3]),
    ("gemm", [8192; 3]),
    ("gemm", [65_536, 1024, 768]),
    ("gemm", [512, 4096, 14_336]),
    ("gemm", [5000, 3000, 7000]),
    ("gemm", [3001; 3]),
    ("gemm", [16, 4096, 4096]),
    ("gemm", [4096, 4096, 16]),
    ("gemm", [9000, 1152, 96]),
    ("gemm", [100_000, 64, 64]),
    ("gemm", [20_000, 512, 80]),
    ("gemm", [96, 40_000, 80]),
    ("gemm", [150, 10_000, 300]),
    ("gemm", [200, 3000, 5000]),
    ("gemm", [200, 3040, 5024]),
    ("gemm", [96, 12_288, 1536]),
    ("gemm", [6000, 128, 6000]),
    ("gemm", [100; 3]),
    ("gemm", [512; 3]),
    ("gemm", [2200; 3]),
    ("gemm_b_transposed", [1, 4096, 4096]),
    ("gemm_a_transposed", [4096; 3]),
    ("gemm_a_transposed", [768, 50_000, 768]),
    ("gemm_b_transposed", [4096; 3]),
    ("gemm_batch_of_16", [300, 64, 300]),
    ("gemm_batch_of_32", [1024; 3]),
    ("gemm_batch_of_64", [200; 3]),
    ("gemm_batch_of_4096", [32; 3]),
];

/// Of both signs, since tensor cores draw less power, and so run faster, on simpler data.
#[gpu_kernel(block = 256)]
fn fill_centred(seed: usize, out: &mut [bf16]) {
    for i in grid_stride(out.len()) {
        out[i] = bf16::from_f32((scramble(seed.wrapping_add(i) as u32) >> 8) as f32 / 16_777_216.0 - 0.5);
    }
}

/// Of these lengths, with the numbers of one sequence.
fn inputs<const N: usize>(device: &Device, lengths: [usize; N]) -> Result<Vec<Buffer<bf16>>> {
    let input = |position: usize| {
        let mut out = device.scratch(lengths[position])?;
        fill_centred::launch(device, blocks(1024), lengths[..position].iter().sum(), &mut out)?;
        Ok(out)
    };
    (0..N).map(input).collect()
}

/// Fails unless `ours` ends in `expected`, within a few roundings.
fn check(ours: &Buffer<bf16>, expected: &[f64]) -> Result<()> {
    let got = ours.slice(ours.len() - expected.len()..)?.to_vec()?;
    let is_close = |(got, expected): (&bf16, &f64)| (got.to_f64() - expected).abs() <= 0.02 * (2.0 + expected.abs());
    ensure!(got.iter().zip(expected).all(is_close), "the product differs from the peer's");
    Ok(())
}

pub fn cublas(bench: &mut Bench, peer: &Peer) -> Result<()> {
    let (device, mut rival) = (&bench.device.clone(), Rival::new(bench, peer, "cuBLAS")?);
    for &(work, sizes @ [m, k, n]) in ROWS {
        let count = work.strip_prefix("gemm_batch_of_").map_or(Ok(1), str::parse::<usize>)?;
        let factors = inputs(device, [count * m * k, count * k * n])?;
        let view = |which: usize, [rows, columns]: [usize; 2], transposed: bool| {
            let [down, across] = if transposed { [1, rows] } else { [columns, 1] };
            BufferView::strided(&factors[which], [count, rows, columns], [rows * columns, down, across])
        };
        let (a, b) = (view(0, [m, k], work == "gemm_a_transposed")?, view(1, [k, n], work == "gemm_b_transposed")?);
        let (mut ours, theirs) = (device.zeros(count * m * n)?, device.zeros::<bf16>(count * m * n)?);
        let peer = (work, [factors[0].address(), factors[1].address(), theirs.address(), 0], sizes);
        let multiply = || kernels::gemm_batched(device, a, b, BufferViewMut::new(&mut ours, [count, m, n])?);
        // SAFETY: the peer gets buffers of the sizes that ours takes.
        unsafe { rival.compare((work, &format!("{m}x{k}x{n}")), peer, multiply) }?;
        let last = theirs.slice(theirs.len().saturating_sub(1 << 20)..)?.to_vec()?;
        check(&ours, &Vec::from_iter(last.into_iter().map(bf16::to_f64)))?;
    }
    Ok(())
}

pub fn fused(bench: &mut Bench, _: &Peer) -> Result<()> {
    let device = &bench.device.clone();
    Torch::with(|mut torch| {
        for [m, k, n] in [[8192, 1024, 4096], [4096; 3]] {
            let (inputs, mut out) = (inputs(device, [m * k, n * k, n])?, device.zeros(m * n)?);
            let (x, weight) = (BufferView::new(&inputs[0], [m, k])?, BufferView::new(&inputs[1], [n, k])?);
            let expected = torch.ask(&format!("linear_gelu {m} {k} {n}"))?;
            let mut call =
                || Ok(kernels::linear_gelu(device, x, weight, &inputs[2], BufferViewMut::new(&mut out, [m, n])?)?);
            let row = Row { work: "linear_gelu", size: &format!("{m}x{k}x{n}"), peer: "PyTorch" };
            bench.compare_samples(row, || time(device, CALLS, &mut call), || torch.time())?;
            check(&out, &expected)?;
        }
        Ok(())
    })
}
