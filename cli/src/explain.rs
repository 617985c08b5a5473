//! Shows the manual's section on a tag.

use anyhow::{Context, Result};

const CHECKS: &str = include_str!(concat!("../", env!("CARGO_PKG_README")));

#[derive(clap::Args)]
pub struct Options {
    /// What stands in brackets at the start of the error, such as `data-race`. Without it the tags are listed
    tag: Option<String>,
}

pub fn run(options: &Options) -> Result<String> {
    let sections = sections(CHECKS);
    let tags: Vec<_> = sections.iter().map(|(tag, _)| *tag).collect();
    let Some(wanted) = &options.tag else { return Ok(tags.join("\n") + "\n") };
    let found = sections.into_iter().find(|(tag, _)| *tag == wanted.trim_matches(['[', ']']));
    found.map(|(_, text)| text).with_context(|| format!("there is no tag `{wanted}`, only {}", tags.join(", ")))
}

/// Each section whose heading is a tag, without the lines that only its doctests need.
fn sections(page: &str) -> Vec<(&str, String)> {
    let (mut sections, mut in_code) = (Vec::new(), false);
    for line in page.lines() {
        in_code ^= line.starts_with("```");
        if let Some(heading) = line.strip_prefix("## ").filter(|_| !in_code) {
            sections.push((heading.trim_matches(['`', '[', ']']), String::new()));
        }
        let is_hidden = in_code && (line == "#" || line.starts_with("# "));
        if let Some((_, text)) = sections.last_mut().filter(|_| !is_hidden) {
            text.extend([line, "\n"]);
        }
    }
    sections.retain(|(heading, _)| heading.chars().all(|c| c.is_ascii_lowercase() || c == '-'));
    sections
}
