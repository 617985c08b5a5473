//! Installs the pinned NVRTC.

use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, anyhow, ensure};
use warpproof_compiler::nvrtc::{self, Installation, Toolchain, WHEEL, WHEEL_VERSION};

#[derive(clap::Args)]
pub struct Options {
    /// Do nothing if a CUDA toolkit has a usable NVRTC
    #[arg(long)]
    if_missing: bool,
    /// The Python whose pip downloads the wheel
    #[arg(long, default_value = if cfg!(windows) { "python" } else { "python3" })]
    python: OsString,
}

pub fn run(options: &Options) -> Result<()> {
    let present = if options.if_missing { Installation::find() } else { Installation::wheel() };
    let description = describe(present).or_else(|_| {
        install(options)?;
        describe(Installation::wheel())
    })?;
    println!("{description}");
    Ok(())
}

/// Fails unless this NVRTC loads.
pub fn describe(installation: Option<Installation>) -> Result<String> {
    let toolchain = Toolchain::new(installation, "", None).map_err(anyhow::Error::msg)?;
    let (path, (major, minor)) = toolchain.nvrtc().map_err(|reason| anyhow!("{reason}"))?;
    Ok(format!("NVRTC {major}.{minor} is at {}", path.display()))
}

/// Unpacks beside the final place and then moves it there, so that no build sees half of it.
fn install(options: &Options) -> Result<()> {
    let (cache, target) = nvrtc::cache_folder().zip(nvrtc::wheel_folder()).context("you have no cache folder")?;
    let unwritable = || format!("cannot write to {}", cache.display());
    target.parent().map_or(Ok(()), fs::create_dir_all).with_context(unwritable)?;
    let staging = tempfile::tempdir_in(&cache).with_context(unwritable)?;
    let unpacked = staging.path().join("new");
    download(options, &unpacked)?;
    if describe(Installation::wheel()).is_ok() {
        // Another `setup` was quicker.
        return Ok(());
    }
    if target.exists() {
        fs::rename(&target, staging.path().join("damaged")).with_context(unwritable)?;
    }
    fs::rename(unpacked, target).with_context(unwritable)
}

fn download(options: &Options, folder: &Path) -> Result<()> {
    eprintln!("Installing {WHEEL} {WHEEL_VERSION}, which is under NVIDIA's licence");
    let python = options.python.display();
    let status = Command::new(&options.python)
        .args(["-m", "pip", "install", "--no-deps", "--only-binary=:all:", "--disable-pip-version-check", "--target"])
        .arg(folder)
        .arg(format!("{WHEEL}=={WHEEL_VERSION}"))
        .status()
        .with_context(|| format!("cannot run `{python}`; install Python with pip, or name one with --python"))?;
    ensure!(status.success(), "`{python} -m pip` failed; it needs pip, the network, and Linux or Windows");
    Ok(())
}
