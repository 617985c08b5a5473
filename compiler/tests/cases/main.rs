//! The checks' verdicts on the kernels in the folders here, and on their mutants.
//!
//! A file's `// expect:` line says `ok`, or lists tags of which one must be given. Each line
//! `// mutant TAGS: OLD => NEW` makes another case of the file, by replacing the first `OLD` in its code.

mod messages;
mod proofs;

use std::fs;
use std::path::Path;
use warpproof_compiler::check::{Proofs, check};
use warpproof_compiler::diagnostic::Diagnostic;
use warpproof_compiler::front::translate_file;
use warpproof_compiler::ir::Kernel;

/// Checks the first kernel of a file's text.
fn verdict(text: &str) -> (Kernel, Result<Proofs, Vec<Diagnostic>>) {
    let mut instances = translate_file(text).unwrap_or_else(|error| panic!("{error}\n{text}"));
    let kernel = instances.remove(0).kernel;
    let verdict = check(&kernel, 100 << 10);
    (kernel, verdict)
}

/// Each case of a file: its expected tags and its text.
fn cases(text: &str) -> Vec<(&str, String)> {
    let (header, code) = text.split_at(text.find("use warpproof").unwrap());
    let expected = header.lines().find_map(|line| line.strip_prefix("// expect: ")).unwrap();
    let mutants = header.lines().filter_map(|line| line.strip_prefix("// mutant ")).map(|line| {
        let (tags, change) = line.split_once(": ").unwrap();
        let (old, new) = change.split_once(" =>").unwrap();
        assert!(code.contains(old), "`{old}` is not in\n{text}");
        (tags, format!("{header}{}", code.replacen(old, new.trim(), 1)))
    });
    [(expected, text.to_owned())].into_iter().chain(mutants).collect()
}

#[test]
fn every_case_gets_its_verdict() {
    let entries = |folder: &Path| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect::<Vec<_>>();
    let folders = entries(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases"));
    let files: Vec<_> = folders.iter().filter(|path| path.is_dir()).flat_map(|folder| entries(folder)).collect();
    let mut wrong = Vec::new();
    for file in &files {
        for (number, (expected, text)) in cases(&fs::read_to_string(file).unwrap()).into_iter().enumerate() {
            let tags = verdict(&text).1.map_or_else(
                |errors| errors.iter().map(|error| error.tag.to_string()).collect(),
                |_| vec!["ok".to_owned()],
            );
            if !expected.split(" | ").any(|tag| tags.iter().any(|given| given == tag)) {
                wrong.push(format!("{}, case {number}: {tags:?} instead of {expected}", file.display()));
            }
        }
    }
    assert!(!files.is_empty() && wrong.is_empty(), "{}", wrong.join("\n"));
}
