//! Compiles CUDA C with NVRTC.
