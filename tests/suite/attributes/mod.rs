//! What `#[gpu_kernel]` and `#[gpu_device]` write: gathering, launchers, and the copy that runs on the CPU.

mod collectives;
mod failures;
mod gathering;
mod launchers;
mod references;
