//! A histogram over several GPUs: each rank counts its share with a kernel, and NCCL adds up the counts.
//!
//! `all_reduce` has one rank, on a thread of its own, for each GPU of this machine.
//! `all_reduce RANK RANKS GPU FILE` is one rank of many processes or machines. Rank 0 writes NCCL's id to the file, which
//! must not exist yet, and the others read it there.

#![forbid(unsafe_code)]

use std::time::Duration;
use std::{env, fs, thread};

use anyhow::{anyhow, bail, ensure, Context, Result};
use cudarc::nccl::result::NcclError;
use cudarc::nccl::{Comm, Id, ReduceOp};
use warpproof::prelude::*;

const BYTES: usize = 1 << 20;
const SECONDS_TO_WAIT: usize = 60;

#[gpu_kernel(block = 256)]
fn count(bytes: &[u8], bins: &[Atomic<u32>]) {
    assert!(bins.len() == 256);
    for i in grid_stride(bytes.len()) {
        bins[usize::from(bytes[i])].fetch_add(1, Relaxed);
    }
}

fn byte(index: usize) -> u8 {
    (index.wrapping_mul(index) >> 7) as u8
}

fn nccl(error: NcclError) -> anyhow::Error {
    anyhow!("NCCL failed with {:?}; NCCL_DEBUG=WARN says more", error.0)
}

fn run_rank(rank: usize, ranks: usize, gpu: usize, id: Id) -> Result<()> {
    let device = Device::cuda(gpu)?;
    let stream = device.stream().context("a GPU has a stream")?;
    stream.context().bind_to_thread()?;
    let group = Comm::from_rank(stream.clone(), rank, ranks, id).map_err(nccl)?;

    let share = device.upload(&(rank..BYTES).step_by(ranks).map(byte).collect::<Vec<_>>())?;
    let (mut own, mut all) = (device.zeros::<u32>(256)?, device.zeros::<u32>(256)?);
    count::launch(&device, threads(share.len()), &share, &mut own)?;
    group.all_reduce(&own.as_cudarc()?, &mut all.as_cudarc()?, &ReduceOp::Sum).map_err(nccl)?;

    let mut expected = [0; 256];
    (0..BYTES).for_each(|index| expected[usize::from(byte(index))] += 1);
    ensure!(all.to_vec()? == expected, "rank {rank} has the wrong counts");
    println!("rank {rank} of {ranks}, on {device}, has the counts of all {BYTES} bytes");
    Ok(())
}

fn publish_id(file: &str) -> Result<Id> {
    ensure!(!fs::exists(file)?, "{file} exists, and other ranks may have read it; name a new file");
    let id = Id::new().map_err(nccl)?;
    fs::write(file, id.internal().map(|byte| byte as u8)).with_context(|| format!("cannot write {file}"))?;
    Ok(id)
}

fn await_id(file: &str) -> Result<Id> {
    for _ in 0..SECONDS_TO_WAIT {
        if let Ok(bytes) = <[u8; 128]>::try_from(fs::read(file).unwrap_or_default()) {
            return Ok(Id::uninit(bytes.map(|byte| byte as _)));
        }
        thread::sleep(Duration::from_secs(1));
    }
    bail!("rank 0 has not written {file} within {SECONDS_TO_WAIT} s")
}

fn main() -> Result<()> {
    let gpus = Device::cuda_count()?;
    ensure!(gpus > 0, "this needs a GPU");
    match &env::args().skip(1).collect::<Vec<_>>()[..] {
        [] => thread::scope(|scope| {
            let id = Id::new().map_err(nccl)?;
            let ranks: Vec<_> = (0..gpus).map(|gpu| scope.spawn(move || run_rank(gpu, gpus, gpu, id))).collect();
            ranks.into_iter().try_for_each(|rank| rank.join().expect("a rank has panicked"))
        }),
        [rank, ranks, gpu, file] => {
            let (rank, ranks) = (rank.parse()?, ranks.parse()?);
            ensure!(rank < ranks, "RANK counts from 0, and must be less than RANKS");
            run_rank(rank, ranks, gpu.parse()?, if rank == 0 { publish_id(file) } else { await_id(file) }?)
        }
        _ => bail!("usage: all_reduce [RANK RANKS GPU FILE]"),
    }
}
