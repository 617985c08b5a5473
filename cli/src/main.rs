//! `cargo warpproof`.

mod doctor;
mod setup;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

#[derive(Parser)]
#[command(bin_name = "cargo")]
enum Cargo {
    /// Tools for warpproof's GPU kernels
    #[command(subcommand, version)]
    Warpproof(Command),
}

#[derive(Subcommand)]
enum Command {
    /// Install NVIDIA's NVRTC wheel into your cache folder, with pip
    Setup(setup::Options),
    /// Check NVRTC, the architectures, the driver and the GPUs, and give the fix for each problem
    Doctor,
}

fn main() -> ExitCode {
    let Cargo::Warpproof(command) = Cargo::parse();
    let result = match command {
        Command::Setup(options) => setup::run(&options),
        Command::Doctor => doctor::run(),
    };
    result.map_or_else(
        |error| {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
