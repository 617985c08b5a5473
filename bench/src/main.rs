//! Times warpproof against peers that the GPU machine's nvcc builds, and writes `bench.csv`.
//!
//! To add a work, write a module under `works/` and its peer under `peers/`, and list it in [`works::all`].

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
    /// Keep the built peers in this folder, and use those that are there
    #[arg(long)]
    peers: Option<PathBuf>,
}

fn main() -> Result<()> {
    let Options { only, output, peers } = Options::parse();
    let wanted = |work: &&works::Work| only.is_empty() || only.iter().any(|start| work.name.starts_with(start));
    let works: Vec<_> = works::all().filter(wanted).collect();
    ensure!(!works.is_empty(), "the groups are {:?}", works::all().map(|work| work.name).collect::<Vec<_>>());

    let mut bench = Bench::new(Device::cuda(0)?, &output)?;
    let temporary = tempfile::tempdir()?;
    let folder = peers.as_deref().unwrap_or(temporary.path());
    std::fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
    let peers = peer::build_all(works.iter().map(|work| (work.name, &work.peer)), &bench.device, folder)?;
    let mut failed = Vec::new();
    for (work, peer) in works.iter().zip(&peers) {
        if let Err(error) = (work.run)(&mut bench, peer) {
            eprintln!("in `{}`: {error:#}", work.name);
            failed.push(work.name);
        }
    }
    ensure!(failed.is_empty(), "these groups failed, so their rows mean nothing: {failed:?}");
    Ok(())
}
