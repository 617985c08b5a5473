//! `cargo xtask`.

mod bundle;

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::Parser;
use xshell::{Shell, cmd};

/// Each command first installs NVRTC if it is missing
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Run the dot product, and show the compile error of its broken twin
    Demo,
    /// Run every test and every example
    Test {
        /// Also run the tests that need a GPU
        #[arg(long)]
        gpu: bool,
    },
    /// Write DIR/test and DIR/bench, for a machine with a GPU and no cargo
    Bundle { dir: PathBuf },
    /// Time the clean release build of a program with one kernel
    BuildTime,
}

fn main() -> Result<()> {
    let task = Task::parse();
    let shell = Shell::new()?;
    let caller = shell.current_dir();
    shell.change_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(".."));
    cmd!(shell, "cargo run --package cargo-warpproof -- warpproof setup --if-missing").run()?;
    match task {
        Task::Demo => demo(&shell),
        Task::Test { gpu } => test(&shell, gpu),
        Task::Bundle { dir } => bundle::write(&shell, &caller.join(dir)),
        Task::BuildTime => build_time(&shell),
    }
}

fn demo(shell: &Shell) -> Result<()> {
    cmd!(shell, "cargo run --example dot").run()?;
    println!("\nThe same kernel with its barrier inside the `if` does not compile:\n");
    eprint!("{}", broken_twins_error(shell)?);
    Ok(())
}

fn broken_twins_error(shell: &Shell) -> Result<String> {
    // With the same versions and target folder, little is built again.
    shell.copy_file("Cargo.lock", "examples/broken")?;
    let target = shell.var_os("CARGO_TARGET_DIR").unwrap_or("target".into());
    let build = cmd!(shell, "cargo build --quiet --manifest-path examples/broken/Cargo.toml --target-dir {target}");
    let error = build.ignore_status().read_stderr()?;
    ensure!(error.contains("[divergent-barrier]"), "examples/broken should be refused for its barrier:\n{error}");
    Ok(error + "\n")
}

fn test(shell: &Shell, gpu: bool) -> Result<()> {
    cmd!(shell, "cargo test --workspace").run()?;
    if gpu {
        cmd!(shell, "cargo test --workspace --test suite -- --ignored").run()?;
    }
    let scratch = shell.create_temp_dir()?;
    for example in bundle::build(shell, &["--workspace", "--examples"])? {
        let _inside = shell.push_dir(scratch.path());
        shell.cmd(example.path).run()?;
    }
    broken_twins_error(shell).map(drop)
}

fn build_time(shell: &Shell) -> Result<()> {
    let (root, scratch) = (shell.current_dir(), shell.create_temp_dir()?);
    let runtime = root.join("runtime");
    shell.change_dir(scratch.path());
    cmd!(shell, "cargo init --quiet --name one-kernel --vcs none").run()?;
    shell.copy_file(root.join("examples/dot.rs"), "src/main.rs")?;
    shell.copy_file(root.join("Cargo.lock"), "Cargo.lock")?;
    cmd!(shell, "cargo add --quiet --path {runtime}").run()?;
    cmd!(shell, "cargo fetch --quiet").run()?;
    let start = Instant::now();
    cmd!(shell, "cargo build --release --target-dir target").run()?;
    println!("{:.1} s on {} cores", start.elapsed().as_secs_f64(), std::thread::available_parallelism()?);
    Ok(())
}
