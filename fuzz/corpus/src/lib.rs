//! Generated device functions, built by rustc as they are written. Nothing of warpproof is in this crate, so what
//! they give here is what they mean in Rust.
//!
//! `WARPPROOF_CORPUS=0..2000` at build time chooses the seeds of the random ones.

#[allow(dead_code, unused_imports, unused_macros, reason = "a small corpus does not use all of it")]
mod language;
#[allow(warnings, arithmetic_overflow, unconditional_panic, clippy::all)]
mod programs {
    include!(concat!(env!("OUT_DIR"), "/programs.rs"));
}

pub use programs::PROGRAMS;

/// The threads of a block.
pub const BLOCK: usize = 64;

/// What one thread has seen.
pub type Row = [u64; 32];

/// One generated program.
pub struct Program {
    /// Its seed, or the type whose edge values it tries.
    pub name: &'static str,
    text: &'static str,
    /// The size of its grid.
    pub blocks: usize,
    /// Whether it has barriers or warp operations.
    pub together: bool,
    body: fn([u64; 4], &[u32], u64, usize) -> Row,
}

/// The arguments of the kernel, but for `out`.
#[allow(missing_docs)]
pub struct Inputs {
    pub words: Vec<[u64; 4]>,
    /// At least 64 long.
    pub table: Vec<u32>,
    pub p: u64,
    pub n: usize,
}

impl Program {
    /// The program as a file with one kernel.
    pub fn source(&self) -> String {
        let kernel = "#[gpu_kernel(block = 64)]
pub fn kernel(words: &[[u64; 4]], table: &[u32], p: u64, n: usize, out: &mut [[u64; 32]]) {
    out[global_idx().x] = body(words[global_idx().x], table, p, n);
}";
        format!("use warpproof::prelude::*;\n{}{kernel}\n", self.text)
    }

    /// What the kernel must leave in `out`.
    pub fn expected(&self, inputs: &Inputs) -> Vec<Row> {
        let body = |index: usize| (self.body)(inputs.words[index], &inputs.table, inputs.p, inputs.n);
        (0..self.blocks).flat_map(|block| language::run_block(block, self.blocks, self.together, &body)).collect()
    }
}

impl std::fmt::Display for Program {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name)
    }
}
