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
    /// The peer is no CUDA C.
    #[cfg_attr(not(feature = "library"), expect(dead_code))]
    None,
}

/// What nvcc made of a [`Source`].
pub struct Peer(PathBuf);

/// Runs one nvcc for each named source, all at once. What `folder` has from the same source is not built again.
pub fn build_all<'a>(
    sources: impl Iterator<Item = (&'a str, &'a Source)>,
    device: &Device,
    folder: &Path,
) -> Result<Vec<Peer>> {
    let architecture = device.architecture().context("peers need a GPU")?;
    let start = |(name, source): (&str, &Source)| {
        let [input, output] = ["cu", "out"].map(|ending| folder.join(format!("{name}.sm_{architecture}.{ending}")));
        let (text, kind, arguments) = match *source {
            Source::Library(text, arguments) => (text, &["-shared", "-Xcompiler=-fPIC"][..], arguments),
            Source::Cubin(text) => (text, &["-cubin"][..], &[][..]),
            Source::None => return Ok((None, Peer(output))),
        };
        if output.exists() {
            if std::fs::read_to_string(&input).is_ok_and(|built| built == text) {
                return Ok((None, Peer(output)));
            }
            std::fs::remove_file(&output)?;
        }
        std::fs::write(&input, text)?;
        let mut nvcc = Command::new("nvcc");
        nvcc.args(["-O3", &format!("-arch=sm_{architecture}")])
            .args(kind)
            .arg(input)
            .arg("-o")
            .arg(&output)
            .args(arguments);
        Ok((Some(nvcc.spawn().context("cannot run nvcc; put the CUDA toolkit on PATH")?), Peer(output)))
    };
    let builds = sources.map(start).collect::<Result<Vec<_>>>()?;
    let finish = |(nvcc, peer): (Option<std::process::Child>, Peer)| {
        if let Some(mut nvcc) = nvcc {
            ensure!(nvcc.wait()?.success(), "nvcc could not build a peer");
        }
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
