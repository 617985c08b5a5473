//! The corners of Rust that a second reader of it is likely to get wrong, from `quirks.in`.
//!
//! A paragraph there is a name and some statements, which have two numbers `a` and `b` and can `see` a `u64`.

use crate::program::{self, COLUMNS};

pub fn programs() -> impl Iterator<Item = (String, usize, String)> {
    include_str!("quirks.in").split("\n\n").map(|paragraph| {
        let (name, statements) = paragraph.split_once('\n').expect("a name and statements");
        let mut body = "let (a, b) = (words[0], words[1]);\n".to_owned();
        for (line, text) in statements.lines().enumerate() {
            body += &(text.replace("see(", &format!("note(&mut seen[{}], ", line % COLUMNS)) + "\n");
        }
        let note = "#[gpu_device]\nfn note(all: &mut u64, more: u64) { *all = mix(*all, more + 1); }\n";
        (name.trim_start_matches("// ").to_owned(), 1, program::assemble(note, &body))
    })
}
