//! The examples' own files, so that what is timed is what people read. `programs` is a link to their folder, which
//! `cargo package` follows.

#![allow(dead_code, clippy::duplicate_mod, reason = "each is a whole program, of which only the kernels are used")]

#[path = "../../../programs/best_block.rs"]
pub mod best_block;
#[path = "../../../programs/blur/kernel.rs"]
pub mod blur;
#[path = "../../../programs/compact.rs"]
pub mod compact;
#[path = "../../../programs/dot.rs"]
pub mod dot;
#[path = "../../../programs/histogram.rs"]
pub mod histogram;
#[path = "../../../programs/matmul.rs"]
pub mod matmul;
#[path = "../../../programs/rotate.rs"]
pub mod rotate;
#[path = "../../../programs/row_distance.rs"]
pub mod row_distance;
#[path = "../../../programs/softmax.rs"]
pub mod softmax;
#[path = "../../../programs/sum.rs"]
pub mod sum;
#[path = "../../../programs/wavelet.rs"]
pub mod wavelet;
#[path = "../../../programs/wavelet_levels.rs"]
pub mod wavelet_levels;
