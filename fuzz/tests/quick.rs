//! A short stretch of each long run.

use warpproof_corpus::PROGRAMS;
use warpproof_fuzz::shapes::{EXPLOSIVE, GROWING, TOO_LARGE};
use warpproof_fuzz::target::Target;
use warpproof_fuzz::{Verdict, campaign, generate, gpu, judge, memory, originals, soundness, values};

fn corpus_agrees_with_rustc(target: &Target) {
    let tally = campaign::run(PROGRAMS.iter(), |program, tally| values::compare(program, target, tally));
    assert!(
        tally.findings.is_empty() && tally.of("kernels that agree with rustc") as usize > PROGRAMS.len() * 9 / 10,
        "{tally}"
    );
}

#[test]
fn the_ir_means_what_the_rust_means() {
    corpus_agrees_with_rustc(&Target::Interpreter);
}

#[test]
#[ignore = "needs a GPU"]
fn the_gpu_agrees_with_rustc_and_the_interpreter() -> anyhow::Result<()> {
    let target = Target::Gpu(gpu::Gpu::open()?);
    corpus_agrees_with_rustc(&target);
    let tally = campaign::run(0..200, |&seed, tally| memory::compare(&generate::kernel(seed), seed, &target, tally));
    assert!(tally.findings.is_empty() && tally.of("kernels that leave the same on both") > 20, "{tally}");
    Ok(())
}

#[test]
fn what_is_accepted_runs_clean() -> anyhow::Result<()> {
    let originals = originals::read(&["compiler/tests/cuda/kernels/*.rs"])?;
    let tally =
        campaign::run(0..200, |&seed, tally| soundness::attempt(&generate::case(seed, &originals), seed, tally));
    assert!(tally.findings.is_empty() && tally.of("kernels accepted") > 50, "{tally}");
    Ok(())
}

#[test]
fn past_a_limit_a_kernel_is_refused() {
    let tally = campaign::run(TOO_LARGE.iter(), |shape, _| match judge(&shape.text(shape.size)) {
        Verdict::Invalid(error) if error.to_string().starts_with("[unsupported]") => Ok(()),
        _ => anyhow::bail!("no limit stops it"),
    });
    assert!(tally.findings.is_empty(), "{tally}");
}

#[test]
fn a_large_kernel_gets_a_verdict() {
    let tally = campaign::run(EXPLOSIVE.iter().chain(GROWING), |shape, _| {
        if let Verdict::Accepted(kernel, proofs) = judge(&shape.text(shape.size)) {
            warpproof_compiler::cuda::emit(&kernel, &proofs);
        }
        Ok(())
    });
    assert!(tally.findings.is_empty(), "{tally}");
}
