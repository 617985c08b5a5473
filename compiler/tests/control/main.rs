//! The checks of control flow, on the files in `kernels/`.
//!
//! Each file starts with `// expect: TAG`, which every kernel in it must get, or with `// expect: ok`, if none
//! may get any of these checks' tags.

use std::fs;
use warpproof_compiler::check::check;
use warpproof_compiler::diagnostic::{Diagnostic, Tag};
use warpproof_compiler::front::translate_file;
use warpproof_compiler::ir::Kernel;

const TAGS: [Tag; 4] = [Tag::DivergentBarrier, Tag::DivergentWarpOp, Tag::SpinWait, Tag::SharedTooLarge];
const SHARED_LIMIT: u64 = 100 << 10;

fn diagnose(text: &str) -> Vec<(Kernel, Vec<Diagnostic>)> {
    let diagnose = |kernel: Kernel| {
        let mut diagnostics = check(&kernel, SHARED_LIMIT).err().unwrap_or_default();
        diagnostics.retain(|diagnostic| TAGS.contains(&diagnostic.tag));
        (kernel, diagnostics)
    };
    let instances =
        translate_file(text).unwrap_or_else(|error| panic!("line {}: {error}\n{text}", error.span().start().line));
    instances.into_iter().map(|instance| diagnose(instance.kernel)).collect()
}

#[test]
fn every_kernel_gets_its_verdict() {
    let (mut wrong, mut seen) = (Vec::new(), 0);
    for file in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/control/kernels")).unwrap() {
        let text = fs::read_to_string(file.unwrap().path()).unwrap();
        let expected = text.lines().next().and_then(|line| line.strip_prefix("// expect: ")).unwrap();
        for (kernel, diagnostics) in diagnose(&text) {
            let verdict = diagnostics.first().map_or("ok".into(), |first| first.tag.to_string());
            if verdict != expected {
                let said: Vec<String> = diagnostics.iter().map(Diagnostic::to_string).collect();
                wrong.push(format!("{} should be {expected}\n{}\n{kernel}", kernel.name, said.join("\n")));
            }
            seen += 1;
        }
    }
    assert!(seen > 0 && wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn an_error_names_the_barrier_the_cause_and_the_repair() {
    let (kernel, diagnostics) = diagnose(include_str!("kernels/spare_channels_return_before_barrier.rs")).remove(0);
    let [only] = &diagnostics[..] else { panic!("{diagnostics:?}") };
    assert_eq!(kernel.sites[only.site].text, "sync_threads()");
    assert_eq!(kernel.sites[only.related[0].0].text, "channel >= channels");
    assert!(only.notes[0].contains("only some take the `return`"), "{only}");
    assert!(only.help.contains("guard the loads and stores"), "{only}");
}

#[test]
fn all_errors_come_at_once_and_one_for_each_cause() {
    let (_, diagnostics) = diagnose(
        "#[gpu_kernel(block = 64)]
        fn faulty(flag: &[Atomic<u32>]) {
            #[shared] let mut big: [u8; 1 << 20];
            big[thread_idx().x] = 0;
            if thread_idx().x < 5 {
                sync_threads();
                sync_threads();
            }
            if lane_idx() == 0 {
                sync_warp();
            }
            while flag[0].load(Acquire) == 0 {}
        }",
    )
    .remove(0);
    assert_eq!(diagnostics.iter().map(|diagnostic| diagnostic.tag).collect::<Vec<_>>(), TAGS);
    assert!(diagnostics[2].help.contains("`sync_grid()`") && diagnostics[2].help.contains("`last_block()`"));
}
