//! Every test that runs kernels, in one binary, so that it links once and is small to carry to a GPU.

#![deny(unsafe_code)]

mod attributes;
mod collectives;
mod language;
#[cfg(feature = "library")]
mod library;
mod lowering;
mod ports;
mod runtime;
mod sanitizer;
mod tensor;
mod tiles;
