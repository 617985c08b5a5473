//! The right kernels of the repository, each as a file of its own.

use crate::mutate::range;
use crate::{Verdict, judge};
use anyhow::Result;
use std::fs;
use std::path::Path;

/// Where the repository has kernels.
pub const EVERYWHERE: [&str; 5] =
    ["compiler/tests/**/*.rs", "examples/**/*.rs", "kernels/src/**/*.rs", "tests/suite/**/*.rs", "bench/src/**/*.rs"];

/// The accepted kernels in the files that match `patterns`, which are relative to the repository.
pub fn read(patterns: &[impl AsRef<str>]) -> Result<Vec<String>> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let texts = |pattern: &str| -> Result<Vec<String>> {
        glob::glob(&root.join(pattern).to_string_lossy())?.map(|path| Ok(fs::read_to_string(path?)?)).collect()
    };
    let collectives: String = texts("runtime/src/collectives/*.rs")?.iter().map(|text| device_items(text)).collect();
    let mut kernels = Vec::new();
    for text in patterns.iter().map(|pattern| texts(pattern.as_ref())).collect::<Result<Vec<_>>>()?.concat() {
        let Ok(file) = syn::parse_file(&text) else { continue };
        let shared = device_items(&text) + if text.contains("collectives") { &collectives } else { "" };
        let own = file.items.iter().map(|item| &text[range(item)]).filter(|item| has(item, "#[gpu_kernel"));
        kernels.extend(own.map(|kernel| format!("{kernel}\n{shared}")));
    }
    // What `unsafe` promises, a mutant would break.
    kernels.retain(|kernel| !kernel.contains("unsafe") && matches!(judge(kernel), Verdict::Accepted(..)));
    Ok(kernels)
}

fn has(item: &str, attribute: &str) -> bool {
    item.lines().any(|line| line.starts_with(attribute))
}

fn device_items(text: &str) -> String {
    let items = syn::parse_file(text).map_or(Vec::new(), |file| file.items);
    items
        .iter()
        .map(|item| &text[range(item)])
        .filter(|item| has(item, "#[gpu_device"))
        .flat_map(|item| [item, "\n"])
        .collect()
}
