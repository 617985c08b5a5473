//! The row kernels against PyTorch, which runs in a process of its own and takes turns with this one.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{ChildStdin, ChildStdout, Command, Stdio};

use anyhow::{Context, Result};

use super::matrices::{Matrix, WIDTHS, WORKS};
use crate::harness::{Bench, Row, time};
use crate::peer::Peer;

/// About 10 ms.
pub const CALLS: u32 = 50;

pub struct Torch {
    requests: ChildStdin,
    answers: Lines<BufReader<ChildStdout>>,
}

impl Torch {
    /// Runs `compare` beside a new Python process.
    pub fn with(compare: impl FnOnce(Torch) -> Result<()>) -> Result<()> {
        let mut python = Command::new("python3");
        python
            .args(["-c", include_str!("../../../peers/library/rows.py")])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let mut python = python.spawn().context("cannot run python3")?;
        let (requests, answers) = python.stdin.take().zip(python.stdout.take()).context("python3 has no pipes")?;
        let compared = compare(Torch { requests, answers: BufReader::new(answers).lines() });
        python.wait()?;
        compared
    }

    /// The microseconds of one call of what was last prepared.
    pub fn time(&mut self) -> Result<f64> {
        Ok(self.ask(&format!("time {CALLS}"))?[0])
    }

    pub fn ask(&mut self, request: &str) -> Result<Vec<f64>> {
        writeln!(self.requests, "{request}")?;
        let answer = self.answers.next().context("python3 stopped; these rows need PyTorch with CUDA")??;
        answer.split(' ').map(|number| Ok(number.parse()?)).collect()
    }
}

pub fn run(bench: &mut Bench, _: &Peer) -> Result<()> {
    Torch::with(|torch| compare(bench, torch))
}

fn compare(bench: &mut Bench, mut torch: Torch) -> Result<()> {
    let device = bench.device.clone();
    for width in WIDTHS {
        let mut matrix = Matrix::<f32>::new(&device, width)?;
        for (work, peer) in WORKS.into_iter().flat_map(|work| [(work, "PyTorch"), (work, "torch.compile")]) {
            let (expected, size) =
                (torch.ask(&format!("prepare {work} {} {width} {peer}", matrix.shape[0]))?, matrix.size());
            let ours = || time(&device, CALLS, || Ok(matrix.run(work)?));
            bench.compare_samples(Row { work, size: &size, peer }, ours, || torch.time())?;
            matrix.check(&expected)?;
        }
    }
    Ok(())
}
