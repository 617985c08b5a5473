//! Every test that runs kernels, in one binary, so that it links once and is small to carry to a GPU.

#![deny(unsafe_code)]

mod attributes;
mod collectives;
mod language;
mod lowering;
mod ports;
#[cfg(feature = "library")]
mod library;
mod runtime;
mod tiles;
