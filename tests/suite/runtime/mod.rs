//! Devices, buffers and launches.

mod arguments;
mod buffers;
mod failures;
mod graphs;
mod interop;
mod kernels;
mod limits;
mod prints;
mod streams;
mod tuning;

use warpproof::{Error, ErrorKind, Result};

/// Asserts that `result` is an error of this kind whose text has all these parts.
#[track_caller]
fn refused<T>(result: Result<T>, kind: ErrorKind, parts: &[&str]) {
    let error: Error = result.err().expect("this must be refused");
    assert_eq!(error.kind(), &kind, "{error}");
    assert!(parts.iter().all(|part| error.to_string().contains(part)), "{error}");
}

/// The bundle's script starts with this, since the examples would fall back on the CPU.
#[test]
#[ignore = "needs a GPU"]
fn there_is_a_gpu() -> Result<()> {
    assert!(warpproof::Device::best()?.is_gpu(), "there is no GPU");
    Ok(())
}
