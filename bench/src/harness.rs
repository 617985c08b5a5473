//! Times two ways to do one work, in turns, and writes the row.

use std::fmt::Display;
use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use warpproof::Device;
use warpproof::cudarc::driver::sys::CUstream;

const ROUNDS: usize = 15;
/// One side's share of a round: long enough to hide the wait at its end.
const ROUND: Duration = Duration::from_millis(10);

pub struct Bench {
    pub device: Device,
    /// The device's, for peers to queue their work on.
    pub stream: CUstream,
    csv: File,
}

/// What a row compares.
pub struct Row<'a> {
    pub work: &'a str,
    /// A count, or a shape such as `16384x4096`.
    pub size: &'a dyn Display,
    pub peer: &'a str,
}

impl Bench {
    pub fn new(device: Device, output: &Path) -> Result<Self> {
        let stream = device.stream().context("the benchmarks need a GPU")?.cu_stream();
        let mut csv = File::create(output).with_context(|| format!("cannot write {}", output.display()))?;
        writeln!(csv, "work,size,peer,ours_us,peer_us")?;
        println!(
            "{device}\n{:24}{:>12}  {:24}{:>11}{:>11}{:>9}",
            "work", "size", "peer", "ours us", "peer us", "speed"
        );
        Ok(Self { device, stream, csv })
    }

    /// The time of one call when calls are made back to back. The caller checks both results.
    pub fn compare(
        &mut self,
        row: Row,
        mut ours: impl FnMut() -> warpproof::Result<()>,
        mut peer: impl FnMut() -> Result<()>,
    ) -> Result<()> {
        let (device, mut ours) = (self.device.clone(), || Ok(ours()?));
        let (our_calls, peer_calls) = (calls_in_a_round(&device, &mut ours)?, calls_in_a_round(&device, &mut peer)?);
        self.compare_samples(row, || time(&device, our_calls, &mut ours), || time(&device, peer_calls, &mut peer))
    }

    /// The medians of two measurements, each in microseconds.
    pub fn compare_samples(
        &mut self,
        Row { work, size, peer: name }: Row,
        mut ours: impl FnMut() -> Result<f64>,
        mut peer: impl FnMut() -> Result<f64>,
    ) -> Result<()> {
        let rounds = (0..ROUNDS).map(|_| Ok((ours()?, peer()?)));
        let (ours, peer) = rounds.collect::<Result<(Vec<_>, Vec<_>)>>()?;
        let (ours, peer, size) = (median(ours), median(peer), size.to_string());
        println!("{work:24}{size:>12}  {name:24}{ours:11.2}{peer:11.2}{:8.3}x", peer / ours);
        Ok(writeln!(self.csv, "{work},{size},{name},{ours:.3},{peer:.3}")?)
    }
}

/// Microseconds a call, until the device has finished.
pub fn time(device: &Device, calls: u32, mut call: impl FnMut() -> Result<()>) -> Result<f64> {
    device.synchronize()?;
    let start = Instant::now();
    (0..calls).try_for_each(|_| call())?;
    device.synchronize()?;
    Ok(start.elapsed().as_secs_f64() * 1e6 / f64::from(calls))
}

/// Also warms up.
fn calls_in_a_round(device: &Device, mut call: impl FnMut() -> Result<()>) -> Result<u32> {
    call()?;
    let calls_at = |microseconds: f64| (ROUND.as_micros() as f64 / microseconds).ceil() as u32;
    let estimate = calls_at(time(device, 1, &mut call)?);
    Ok(calls_at(time(device, estimate, &mut call)?))
}

fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}
