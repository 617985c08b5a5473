//! The sanitizing device finds each fault in a kernel that `unsafe` gets past the checks, and none once it is mended.

#![allow(unsafe_code, clippy::undocumented_unsafe_blocks, reason = "these kernels break their promises on purpose")]

mod divergence;
mod ordering;
mod races;

use warpproof::{Device, Failure, Fault, OtherThread, Result};

const SEEDS: std::ops::Range<u64> = 0..4;

fn run(seed: u64, launch: &impl Fn(&Device) -> Result<()>) -> Result<()> {
    let device = Device::sanitizing(seed);
    launch(&device).and_then(|()| device.check())
}

#[track_caller]
fn clean(launch: impl Fn(&Device) -> Result<()>) {
    for seed in SEEDS {
        run(seed, &launch).unwrap();
    }
}

/// What each seed finds.
#[track_caller]
fn failures(launch: impl Fn(&Device) -> Result<()>) -> Vec<Failure> {
    let errors = Vec::from_iter(SEEDS.map(|seed| run(seed, &launch)));
    let failure = |result: Result<()>| result.expect_err("this must be found").failure().expect("a failure").clone();
    errors.into_iter().map(failure).collect()
}

/// The source line that a report names.
fn source(file: &str, line: u32) -> &'static str {
    let files = [
        ("divergence.rs", include_str!("divergence.rs")),
        ("ordering.rs", include_str!("ordering.rs")),
        ("races.rs", include_str!("races.rs")),
    ];
    let (_, text) = files.iter().find(|(name, _)| file.ends_with(name)).expect("a file of these tests");
    text.lines().nth(line as usize - 1).expect("a line of the file")
}

/// Asserts that each seed finds a race between the lines that end in these comments, and returns the cells and threads.
#[track_caller]
fn race(comments: [&str; 2], launch: impl Fn(&Device) -> Result<()>) -> Vec<(String, Failure, OtherThread)> {
    let mut races = Vec::new();
    for failure in failures(launch) {
        let Fault::Race { cell, other, .. } = failure.fault.clone() else { panic!("{failure}") };
        let lines = [source(&failure.file, failure.line), source(other.file, other.line)];
        let matches = |a: usize, b: usize| lines[a].ends_with(comments[0]) && lines[b].ends_with(comments[1]);
        assert!(matches(0, 1) || matches(1, 0), "{failure}");
        races.push((cell, failure, *other));
    }
    races
}
