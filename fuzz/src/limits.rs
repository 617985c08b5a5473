//! Builds the [`crate::shapes`] with rustc, under a cap on memory and time.

use crate::campaign::{self, Tally};
use crate::rustc::Rustc;
use crate::shapes::{EXPLOSIVE, GROWING, Shape, TOO_DEEP, TOO_LARGE};
use anyhow::{Result, ensure};

/// Prints how each shape ends whose name holds `only`, and the processor time that it takes.
pub fn run(rustc: &Rustc, only: &str) -> Tally {
    let shapes = [TOO_DEEP, TOO_LARGE, EXPLOSIVE, GROWING].into_iter().flatten();
    campaign::run(shapes.filter(|shape| shape.name.contains(only)), |shape, tally| {
        tally.count("shapes");
        attempt(rustc, shape)
    })
}

fn attempt(rustc: &Rustc, shape: &Shape) -> Result<()> {
    let is_among = |shapes: &[Shape]| shapes.iter().any(|other| other.name == shape.name);
    let factors: &[usize] = if is_among(GROWING) { &[1, 10] } else { &[1] };
    for size in factors.iter().map(|factor| factor * shape.size) {
        let build = rustc.check(&shape.text(size))?;
        let error = build.error.unwrap_or_default();
        println!("{:<28} {size:>13} {:>6.2} s  {:.110}", shape.name, build.seconds, error);
        ensure!(error.is_empty() || (error.starts_with("error: [") && !is_among(GROWING)), "it is refused");
        ensure!(error.contains("[unsupported]") || !(is_among(TOO_DEEP) || is_among(TOO_LARGE)), "no limit stops it");
    }
    Ok(())
}
