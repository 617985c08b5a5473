//! Where the CUDA C departs furthest from the Rust source, it still gives Rust's results.

mod arithmetic;
mod atomics;
mod branches;
mod memory;
