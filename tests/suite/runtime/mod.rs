//! Devices, buffers and launches.

mod arguments;
mod buffers;
mod endless;
mod failures;
mod graphs;
mod interop;
mod kernels;
mod limits;
mod loading;
mod prints;
mod streams;
mod tuning;

use std::process::Command;

use warpproof::{Error, ErrorKind, Result};

/// Asserts that `result` is an error of this kind whose text has all these parts.
#[track_caller]
fn refused<T>(result: Result<T>, kind: ErrorKind, parts: &[&str]) {
    let error: Error = result.err().expect("this must be refused");
    assert_eq!(error.kind(), &kind, "{error}");
    assert!(parts.iter().all(|part| error.to_string().contains(part)), "{error}");
}

const CHILD: &str = "WARPPROOF_TEST_CHILD";

/// Runs the current test again in a process of its own, where it calls `work`. Gives what that printed.
fn output_of(environment: &[(&str, &str)], work: impl FnOnce() -> Result<()>) -> Result<Option<String>> {
    if std::env::var_os(CHILD).is_some() {
        return work().map(|()| None);
    }
    let mut child = Command::new(std::env::current_exe().unwrap());
    child.args(["--include-ignored", "--nocapture", "--exact", std::thread::current().name().unwrap()]);
    let output = child.env(CHILD, "1").envs(environment.iter().copied()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(Some(String::from_utf8(output.stdout).unwrap()))
}

/// The bundle's script starts with this, since the examples would fall back on the CPU.
#[test]
#[ignore = "needs a GPU"]
fn there_is_a_gpu() -> Result<()> {
    assert!(warpproof::Device::best()?.is_gpu(), "there is no GPU");
    Ok(())
}
