//! Prints the code of a kernel.

use anyhow::{Context, Result};

use crate::built::{Instance, Target};

#[derive(clap::Args)]
pub struct Options {
    /// A kernel, such as `softmax`, or one instance, such as `softmax<f32, 256>`
    kernel: String,
    /// Print PTX, for the oldest architecture being built
    #[arg(long)]
    ptx: bool,
    #[command(flatten)]
    target: Target,
}

pub fn run(options: &Options) -> Result<String> {
    let listing = |instance: &Instance| {
        let code = match options.ptx {
            true => instance.code("ptx").context("there is no PTX without NVRTC; run `cargo warpproof setup`")?,
            false => instance.code("cu")?,
        };
        Ok(format!("// {}, from {}:{}\n{code}", instance.name, instance.file, instance.line))
    };
    options.target.build(Some(&options.kernel))?.instances.iter().map(listing).collect()
}
