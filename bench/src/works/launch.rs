//! What a launch costs: in a row, the first time, and as part of a graph.

use std::ffi::c_void;
use std::ptr::null_mut;

use anyhow::{Result, ensure};
use warpproof::cudarc::driver::result;
use warpproof::cudarc::driver::sys::{self, CUfunction, CUstream};
use warpproof::prelude::*;

use super::Work;
use crate::harness::{Bench, Row, time};
use crate::peer::{Peer, Source};

pub const WORK: Work = Work { name: "launch", peer: Source::Cubin(include_str!("../../peers/launch.cu")), run };

const LEN: usize = 128;
const CHAIN: usize = 20;

#[gpu_kernel(block = 128)]
fn add(amount: u32, x: &mut [u32]) {
    let i = global_idx().x;
    if i < x.len() {
        x[i] += amount;
    }
}

/// The peer's kernel, with the buffer that it adds to.
struct Bare<'a> {
    function: CUfunction,
    stream: CUstream,
    x: &'a Buffer<u32>,
}

impl<'a> Bare<'a> {
    fn load(cubin: &[u8], stream: CUstream, x: &'a Buffer<u32>) -> Result<Self> {
        // SAFETY: this is a whole cubin, and the module is never unloaded.
        let function =
            unsafe { result::module::get_function(result::module::load_data(cubin.as_ptr().cast())?, c"add".into()) }?;
        Ok(Self { function, stream, x })
    }

    fn launch(&self) -> Result<()> {
        let (mut amount, mut address, mut len) = (1u32, self.x.address(), self.x.len());
        let mut slots: [*mut c_void; 3] = [(&raw mut amount).cast(), (&raw mut address).cast(), (&raw mut len).cast()];
        // SAFETY: these are the kernel's parameters, and the stream orders it with all else that uses the buffer.
        unsafe {
            sys::cuLaunchKernel(self.function, 1, 1, 1, 128, 1, 1, 0, self.stream, slots.as_mut_ptr(), null_mut())
        }
        .result()?;
        Ok(())
    }
}

fn run(bench: &mut Bench, peer: &Peer) -> Result<()> {
    let (device, stream, cubin) = (bench.device.clone(), bench.stream, peer.cubin()?);
    let (mut ours, theirs) = (device.zeros(LEN)?, device.zeros(LEN)?);

    // A new `Device` has loaded nothing.
    let first = || {
        let fresh = Device::from_stream(device.stream().expect("it is a GPU").clone())?;
        let mut x = fresh.zeros(LEN)?;
        time(&fresh, 1, || Ok(add::launch(&fresh, blocks(1), 1, &mut x)?))
    };
    let first_bare = || time(&device, 1, || Bare::load(&cubin, stream, &theirs)?.launch());
    bench.compare_samples(Row { work: "launch_first", size: &1, peer: "cuModuleLoadData" }, first, first_bare)?;

    let (bare, mut launches) = (Bare::load(&cubin, stream, &theirs)?, 0);
    let launch = || {
        launches += 1;
        add::launch(&device, blocks(1), 1, &mut ours)
    };
    bench.compare(Row { work: "launch", size: &1, peer: "cuLaunchKernel" }, launch, || bare.launch())?;

    let mut graph = device.capture(|| (0..CHAIN).try_for_each(|_| add::launch(&device, blocks(1), 1, &mut ours)))?;
    let replay = || {
        launches += CHAIN as u32;
        graph.replay()
    };
    let chain = || (0..CHAIN).try_for_each(|_| bare.launch());
    bench.compare(Row { work: "launch_graph", size: &CHAIN, peer: "cuLaunchKernel" }, replay, chain)?;

    ensure!(ours.to_vec()? == [launches; LEN] && !theirs.to_vec()?.contains(&0), "launches were lost");
    Ok(())
}
