//! Times warpproof against peers that the GPU machine's nvcc builds, and writes `bench.csv`.
//!
//! To add a work, write a module under `works/` and its peer under `peers/`, and list it in [`works::ALL`].

mod harness;
mod peer;
mod works;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use harness::Bench;
use warpproof::Device;

/// Time warpproof against CUDA C. It needs a GPU and nvcc
#[derive(Parser)]
struct Options {
    /// Run only the groups of works whose name starts with one of these
    only: Vec<String>,
    /// Where to write the rows
    #[arg(long, default_value = "bench.csv")]
    output: PathBuf,
}

fn main() -> Result<()> {
    let Options { only, output } = Options::parse();
    let wanted = |work: &&works::Work| only.is_empty() || only.iter().any(|start| work.name.starts_with(start));
    let works: Vec<_> = works::ALL.iter().filter(wanted).collect();
    ensure!(!works.is_empty(), "the groups are {:?}", works::ALL.iter().map(|work| work.name).collect::<Vec<_>>());

    let mut bench = Bench::new(Device::cuda(0)?, &output)?;
    let folder = tempfile::tempdir()?;
    let peers = peer::build_all(works.iter().map(|work| &work.peer), &bench.device, folder.path())?;
    for (work, peer) in works.iter().zip(&peers) {
        (work.run)(&mut bench, peer).with_context(|| format!("in `{}`", work.name))?;
    }
    Ok(())
}
