//! CUDA C that nvcc builds when the benchmarks start.

use std::ffi::c_int;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use warpproof::Device;

/// The source of a peer.
pub enum Source {
    /// `extern "C"` host functions that return a `cudaError_t`, and nvcc's further arguments, such as `-lcublas`.
    Library(&'static str, &'static [&'static str]),
    /// Kernels, for the driver to load.
    Cubin(&'static str),
}

/// What nvcc made of a [`Source`].
pub struct Peer(PathBuf);

/// Runs one nvcc for each source, all at once.
pub fn build_all<'a>(sources: impl Iterator<Item = &'a Source>, device: &Device, folder: &Path) -> Result<Vec<Peer>> {
    let architecture = format!("-arch=sm_{}", device.architecture().context("peers need a GPU")?);
    let start = |(number, source): (usize, &Source)| {
        let (text, kind, arguments) = match *source {
            Source::Library(text, arguments) => (text, &["-shared", "-Xcompiler=-fPIC"][..], arguments),
            Source::Cubin(text) => (text, &["-cubin"][..], &[][..]),
        };
        let (input, output) = (folder.join(format!("{number}.cu")), folder.join(format!("{number}.out")));
        std::fs::write(&input, text)?;
        let mut nvcc = Command::new("nvcc");
        nvcc.args(["-O3", &architecture]).args(kind).arg(input).arg("-o").arg(&output).args(arguments);
        Ok((nvcc.spawn().context("cannot run nvcc; put the CUDA toolkit on PATH")?, Peer(output)))
    };
    let builds = sources.enumerate().map(start).collect::<Result<Vec<_>>>()?;
    let finish = |(mut nvcc, peer): (std::process::Child, Peer)| {
        ensure!(nvcc.wait()?.success(), "nvcc could not build a peer");
        Ok(peer)
    };
    builds.into_iter().map(finish).collect()
}

impl Peer {
    pub fn cubin(&self) -> Result<Vec<u8>> {
        Ok(std::fs::read(&self.0)?)
    }

    /// A function of a library, which stays loaded.
    ///
    /// # Safety
    /// `F` must be its type.
    pub unsafe fn function<F: Copy>(&self, name: &str) -> Result<F> {
        // SAFETY: the library is this program's own peer, and the caller's promise.
        unsafe { Ok(*Box::leak(Box::new(libloading::Library::new(&self.0)?)).get(name)?) }
    }
}

/// Reads what a peer's function returned.
pub fn succeeded(status: c_int) -> Result<()> {
    ensure!(status == 0, "the peer failed with CUDA error {status}");
    Ok(())
}
