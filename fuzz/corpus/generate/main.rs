//! Writes the corpus: each program as text for warpproof, and the same text as a module for rustc.

mod edges;
mod expressions;
mod operations;
mod program;
mod quirks;
mod statements;
mod together;
mod types;

use std::env;
use std::path::Path;

/// The seeds of the random programs, such as `0..2000`.
const SEEDS: &str = "WARPPROOF_CORPUS";

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-env-changed={SEEDS}");
    let seeds = env::var(SEEDS).unwrap_or("0..24".into());
    let seeds = seeds.split_once("..").and_then(|(first, end)| Some(first.parse().ok()?..end.parse().ok()?));
    let seeds = seeds.unwrap_or_else(|| panic!("{SEEDS} must be a range such as 0..2000"));
    let random = seeds.map(|seed: u64| (format!("seed_{seed}"), 2, program::random(seed)));
    let edges = types::NUMBERS.map(|number| (format!("edges_of_{number}"), 4, edges::program(number)));

    let (mut modules, mut table) = (String::new(), String::new());
    for (name, blocks, text) in edges.into_iter().chain(quirks::programs()).chain(random) {
        let together = ["sync_", "shuffle", "ballot", "warp_a", "tile::"].iter().any(|call| text.contains(call));
        let plain = text.replace("#[gpu_device]\n", "").replace("#[shared] let mut", "shared!{");
        let plain = plain.replace("; // in each block", "}");
        modules += &format!("mod {name} {{\nuse crate::language::*;\n{plain}}}\n");
        table += &format!(
            "Program {{ name: {name:?}, text: {text:?}, blocks: {blocks}, together: {together}, body: {name}::body }},\n"
        );
    }
    let folder = env::var_os("OUT_DIR").expect("cargo runs this");
    std::fs::write(
        Path::new(&folder).join("programs.rs"),
        format!("{modules}pub static PROGRAMS: &[crate::Program] = {{ use crate::Program; &[\n{table}] }};\n"),
    )
}
