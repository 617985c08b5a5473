//! Launches an example's twin in CUDA C, and checks that the two agree before they are timed.

use std::ffi::{CStr, c_void};
use std::fmt::Display;
use std::ptr::null_mut;

use anyhow::{Result, ensure};
use bytemuck::Pod;
use warpproof::cudarc::driver::result;
use warpproof::cudarc::driver::sys::{self, CUfunction, CUmodule, CUstream};
use warpproof::prelude::*;

use crate::harness::{Bench, Row};
use crate::peer::Peer;

/// The kernels of `peers/examples.cu`, and what they are timed with.
pub struct Twins<'a> {
    bench: &'a mut Bench,
    module: CUmodule,
}

/// One of them, with its launch shape.
pub struct Twin {
    function: CUfunction,
    stream: CUstream,
    grid: [usize; 2],
    block: [usize; 2],
    shared_bytes: usize,
    cooperative: bool,
}

impl<'a> Twins<'a> {
    pub fn load(bench: &'a mut Bench, peer: &Peer) -> Result<Self> {
        // SAFETY: this is a whole cubin.
        let module = unsafe { result::module::load_data(peer.cubin()?.as_ptr().cast()) }?;
        Ok(Self { bench, module })
    }

    pub fn kernel(&self, name: &CStr, grid: [usize; 2], block: [usize; 2]) -> Result<Twin> {
        // SAFETY: the module is never unloaded.
        let function = unsafe { result::module::get_function(self.module, name.into()) }?;
        Ok(Twin { function, stream: self.bench.stream, grid, block, shared_bytes: 0, cooperative: false })
    }

    /// Both sides work on one buffer, which starts as `initial`; `peer` gets its address. What they leave there, read
    /// as numbers of the type of `tolerance`, may differ by that share of the largest.
    pub fn compare<T: Pod, S: Scalar>(
        &mut self,
        (name, size): (&str, &dyn Display),
        (initial, tolerance): (&[T], S),
        mut ours: impl FnMut(&mut Buffer<T>) -> warpproof::Result<()>,
        peer: impl Fn(u64) -> Result<()>,
    ) -> Result<()> {
        let mut output = self.bench.device.upload(initial)?;
        let address = output.address();
        peer(address)?;
        let expected = output.to_vec()?;
        output.copy_from(initial)?;
        ours(&mut output)?;
        let got = output.to_vec()?;

        let [initial, expected, got] = [initial, &expected, &got].map(cast_slice::<T, S>);
        let allowed = tolerance.to_f64() * expected.iter().fold(0.0, |most, x| x.to_f64().abs().max(most));
        let agree = got.iter().zip(expected).all(|(a, b)| (a.to_f64() - b.to_f64()).abs() <= allowed);
        ensure!(agree && got != initial, "`{name}` and its twin disagree, or did nothing");
        let row = Row { work: &format!("example_{name}"), size, peer: "CUDA C" };
        self.bench.compare(row, || ours(&mut output), || peer(address))
    }
}

impl Twin {
    pub fn with_shared_bytes(self, shared_bytes: usize) -> Self {
        Self { shared_bytes, ..self }
    }

    pub fn cooperative(self) -> Self {
        Self { cooperative: true, ..self }
    }

    /// # Safety
    /// `arguments` must be the kernel's, and keep it within live buffers. An `int` is the low half of one.
    pub unsafe fn launch<const N: usize>(&self, mut arguments: [u64; N]) -> Result<()> {
        let mut slots = arguments.each_mut().map(|argument| std::ptr::from_mut(argument).cast::<c_void>());
        let ([x, y], [width, height]) = (self.grid.map(|n| n as u32), self.block.map(|n| n as u32));
        let (function, shared, stream, slots) =
            (self.function, self.shared_bytes as u32, self.stream, slots.as_mut_ptr());
        // SAFETY: the caller's promise, and the stream orders the kernel with all else that uses the buffers.
        let status = unsafe {
            if self.cooperative {
                sys::cuLaunchCooperativeKernel(function, x, y, 1, width, height, 1, shared, stream, slots)
            } else {
                sys::cuLaunchKernel(function, x, y, 1, width, height, 1, shared, stream, slots, null_mut())
            }
        };
        Ok(status.result()?)
    }
}
