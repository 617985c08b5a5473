//! CUDA kernels in stable Rust, checked at build time.
