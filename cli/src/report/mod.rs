//! Says what each kernel uses and where it loses time.

mod occupancy;

use std::fmt;

use anyhow::Result;
pub use occupancy::Occupancy;

use crate::built::{Entry, Finding, Instance, Target};

#[derive(clap::Args)]
pub struct Options {
    /// Only this kernel or instance, which may be a dependency's
    kernel: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    target: Target,
}

pub fn run(options: &Options) -> Result<String> {
    let instances = options.target.build(options.kernel.as_deref())?.instances;
    if options.json {
        return Ok(serde_json::to_string_pretty(&instances)? + "\n");
    }
    Ok(instances.iter().map(Instance::to_string).collect::<Vec<_>>().join("\n"))
}

impl fmt::Display for Instance {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Instance { name, file, line, threads, shared_bytes, .. } = self;
        let more = if self.shared_depends_on_launch { " and what the launch adds" } else { "" };
        writeln!(f, "{name} ({file}:{line}): {threads} threads, {shared_bytes} bytes of shared memory{more}")?;
        let width = self.entries.iter().map(|entry| entry.name.len().max("entry".len())).max();
        match width {
            Some(width) => writeln!(f, "  {:6}  {:width$}  registers  spills  stack  occupancy", "", "entry")?,
            None => writeln!(f, "  registers and occupancy are unknown without NVRTC; run `cargo warpproof setup`")?,
        }
        for Entry { name, architecture, registers, stack_bytes, spill_bytes, occupancy } in &self.entries {
            let (width, occupancy) = (width.unwrap_or(0), occupancy.map_or("unknown".into(), |own| own.to_string()));
            let sizes = format!("{registers:9}  {spill_bytes:6}  {stack_bytes:5}");
            writeln!(f, "  sm_{architecture:<3}  {name:width$}  {sizes}  {occupancy}")?;
        }
        for Finding { kind, file, line, column, source, message } in &self.findings {
            writeln!(f, "  [{kind}] {file}:{line}:{column}: {source}\n      {message}")?;
        }
        if self.findings.is_empty() {
            writeln!(f, "  no run-time check remains, and no slow access was found")?;
        }
        Ok(())
    }
}
