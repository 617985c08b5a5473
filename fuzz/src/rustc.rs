//! Builds a file as a user's crate would be built: by rustc, with the attributes unoptimised.

use crate::target::Buffers;
use anyhow::{Context, Result, bail, ensure};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use warpproof_compiler::interpreter::Launch;
use warpproof_compiler::ir::{ArgumentKind, Kernel, Space};

/// Caps the address space at 4 GiB and the processor time at a minute, and ends with the seconds used.
const CAPPED: &str = "ulimit -v 4194304 -t 60; TIMEFORMAT=%U; time rustc \"$@\"";
/// Characters that a path should be able to hold, though they mean something in C or in a format.
const FOLDER: &str = "a \"b\" %s {c} \\n ??/ é";

/// rustc, and a build of warpproof for it.
pub struct Rustc {
    /// Such as `target/debug`.
    built: PathBuf,
    scratch: tempfile::TempDir,
}

/// How a build ended, if that was in good order.
pub struct Build {
    /// The first, if there was any.
    pub error: Option<String>,
    /// Of processor time.
    pub seconds: f64,
}

impl Rustc {
    /// `built` is the folder in which cargo has left `libwarpproof.rlib`.
    pub fn new(built: &Path) -> Result<Self> {
        let built = built.canonicalize().context("warpproof must be built first")?;
        Ok(Self { built, scratch: tempfile::tempdir()? })
    }

    /// Builds a library.
    pub fn check(&self, text: &str) -> Result<Build> {
        self.build(text, &["--crate-type=lib", "--emit=metadata"])
    }

    fn build(&self, text: &str, options: &[&str]) -> Result<Build> {
        let folder = self.scratch.path().join(FOLDER);
        fs::create_dir_all(&folder)?;
        fs::write(folder.join("case.rs"), text.replace('\n', "\r\n"))?;
        let built = self.built.display();
        let output = Command::new("bash")
            .args(["-c", CAPPED, "bash", "--edition=2024", "--cap-lints=allow", "--error-format=short"])
            .args([format!("-Ldependency={built}/deps"), format!("--extern=warpproof={built}/libwarpproof.rlib")])
            .args(options)
            .arg(folder.join("case.rs"))
            .current_dir(self.scratch.path())
            .env("CARGO_MANIFEST_DIR", concat!(env!("CARGO_MANIFEST_DIR"), "/.."))
            .env("LC_ALL", "C")
            .output()?;
        let log = String::from_utf8_lossy(&output.stderr);
        let start: String = log.chars().take(600).collect();
        ensure!(matches!(output.status.code(), Some(0 | 1)) && !log.contains("panicked"), "rustc broke down: {start}");
        let error = log.lines().find_map(|line| Some(line[line.find("error")?..].to_owned()));
        Ok(Build { error, seconds: log.lines().last().unwrap_or_default().parse()? })
    }

    /// Launches the kernel of a file on the CPU device, and gives what it leaves, or `None` if a check failed.
    /// Its parameters must be slices and integers.
    pub fn run(&self, text: &str, kernel: &Kernel, launch: &Launch, buffers: &Buffers) -> Result<Option<Buffers>> {
        let file = |index: usize| self.scratch.path().join(format!("buffer{index}"));
        let (mut before, mut arguments, mut after) = (String::new(), String::new(), String::new());
        for (id, argument) in kernel.arguments.iter() {
            if argument.kind == ArgumentKind::Value {
                arguments += &format!("{}, ", launch.arguments[id.index()]);
            }
            let is_its = |space: &Space| matches!(space, Space::Global { address, .. } if *address == id);
            let Some((own, memory)) = kernel.memories.iter().find(|(_, memory)| is_its(&memory.space)) else {
                continue;
            };
            let (name, scalar) = (format!("buffer{}", own.index()), memory.scalar.context("a buffer of structs")?);
            let element = memory.inner.iter().rfold(scalar.to_string(), |inner, len| format!("[{inner}; {len}]"));
            fs::write(file(own.index()), &buffers[&own])?;
            before += &format!("let mut {name} = device.upload(cast_slice::<u8, {element}>(&read({name:?})?))?;\n");
            arguments += &format!(
                "&{}{name}, ",
                if matches!(memory.space, Space::Global { writable: true, .. }) { "mut " } else { "" }
            );
            after += &format!("write({name:?}, cast_slice::<_, u8>(&{name}.to_vec()?))?;\n");
        }
        let grid = format!("{:?}", &launch.grid[..kernel.grid_rank]).replace('[', "(").replace(']', ")");
        let main = format!(
            "fn main() -> Result<(), Box<dyn std::error::Error>> {{
            use std::fs::write;
            let read = |name| std::fs::read(name).map(|bytes| if bytes.is_empty() {{ cast_slice(&[0u64; 0]) }} else {{ &*bytes.leak() }});
            let device = Device::cpu();
            {before}kernel::launch(&device, blocks({grid}), {arguments})?;
            {after}Ok(()) }}"
        );
        let build = self.build(&format!("use warpproof::prelude::*;\n{text}{main}"), &["-Coverflow-checks=off"])?;
        if let Some(error) = build.error {
            bail!("through rustc it is refused: {error}");
        }
        let output = Command::new(self.scratch.path().join("case")).current_dir(self.scratch.path()).output()?;
        ensure!(matches!(output.status.code(), Some(0 | 1)), "{}", String::from_utf8_lossy(&output.stderr));
        let left = buffers.keys().map(|id| Ok((*id, fs::read(file(id.index()))?)));
        output.status.success().then(|| left.collect()).transpose()
    }
}
