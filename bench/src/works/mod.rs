//! What is timed.

mod copy;
mod examples;
mod launch;

use anyhow::Result;

use crate::harness::Bench;
use crate::peer::{Peer, Source};

/// A group of rows with one peer source.
pub struct Work {
    pub name: &'static str,
    pub peer: Source,
    pub run: fn(&mut Bench, &Peer) -> Result<()>,
}

pub const ALL: &[Work] = &[launch::WORK, copy::WORK, examples::WORK];
