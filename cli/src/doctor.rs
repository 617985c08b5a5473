//! Says whether this machine can build kernels and run them.

use anyhow::{Result, anyhow, ensure};
use warpproof::Device;
use warpproof_compiler::nvrtc::{self, Installation, Toolchain};

pub fn run() -> Result<()> {
    let mut findings = vec![
        crate::setup::describe(Installation::find()).map_err(|error| anyhow!("{error}; run `cargo warpproof setup`")),
        architectures(),
        cache(),
    ];
    match Device::cuda_count() {
        Ok(0) => findings.push(Ok("there is no GPU here, so `Device::best()` is the CPU".into())),
        Ok(count) => findings.extend((0..count).map(gpu)),
        Err(error) => findings.push(Err(error.into())),
    }
    for finding in &findings {
        match finding {
            Ok(fact) => println!("ok       {fact}"),
            Err(problem) => println!("problem  {problem:#}"),
        }
    }
    ensure!(findings.iter().all(Result::is_ok), "see the problems above");
    Ok(())
}

fn architectures() -> Result<String> {
    let toolchain = Toolchain::get().map_err(anyhow::Error::msg)?;
    let names: Vec<_> = toolchain.architectures().iter().map(|architecture| format!("sm_{architecture}")).collect();
    Ok(format!("the architectures to build for are {}", names.join(", ")))
}

fn cache() -> Result<String> {
    const COST: &str = "so every build compiles every kernel again";
    let folder = nvrtc::cubin_folder().ok_or_else(|| anyhow!("you have no cache folder, {COST}; set HOME"))?;
    let place = folder.display();
    std::fs::create_dir_all(&folder)
        .and_then(|()| tempfile::tempfile_in(&folder))
        .map_err(|error| anyhow!("{place} cannot be written ({error}), {COST}; make it writable"))?;
    Ok(format!("compiled kernels are cached in {place}"))
}

fn gpu(ordinal: usize) -> Result<String> {
    let device = Device::cuda(ordinal)?;
    let oldest = Toolchain::get().ok().and_then(|toolchain| toolchain.architectures().first().copied());
    if let Some((oldest, architecture)) = oldest.zip(device.architecture()) {
        ensure!(
            oldest <= architecture,
            "GPU {ordinal}, {device}, is older than all that is built; add {architecture} to WARPPROOF_ARCH"
        );
    }
    Ok(format!("GPU {ordinal} is {device}"))
}
