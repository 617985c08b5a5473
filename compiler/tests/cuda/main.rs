//! The CUDA C of the files in `kernels/` and of some cases. These tests need NVRTC, which `cargo xtask test` installs.
//!
//! `WARPPROOF_BLESS=1 cargo test -p warpproof-compiler --test cuda` rewrites the files in `golden/`.

use std::path::{Path, PathBuf};
use std::{env, fs};
use warpproof_compiler::check::{Proofs, check};
use warpproof_compiler::cuda::{Emitted, emit};
use warpproof_compiler::front::{Instance, translate_file};
use warpproof_compiler::nvrtc::{Code, Compiled, Toolchain};

fn tests() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests")
}

fn files(folder: &str) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(tests().join(folder)).unwrap().map(|entry| entry.unwrap().path())
}

fn kernels() -> impl Iterator<Item = PathBuf> {
    let cases = ["classic/dot.rs", "classic/last_block_sum.rs", "algorithms/matmul_tiled.rs"];
    files("cuda/kernels").chain(cases.map(|case| tests().join("cases").join(case)))
}

/// So that a new mutant moves no line of a golden file.
fn without_verdicts(case: &str) -> String {
    case.split_inclusive('\n').filter(|line| !line.starts_with("// expect") && !line.starts_with("// mutant")).collect()
}

/// A kernel that the checks reject is written with nothing proved.
fn emit_all(text: &str) -> Vec<Emitted> {
    let instances =
        translate_file(text).unwrap_or_else(|error| panic!("line {}: {error}\n{text}", error.span().start().line));
    let emit = |Instance { mut kernel, .. }| {
        kernel.sites.values_mut().for_each(|site| site.file = "kernel.rs".into());
        emit(&kernel, &check(&kernel, u64::MAX).unwrap_or_default())
    };
    instances.into_iter().map(emit).collect()
}

fn compile(emitted: &Emitted) -> Code {
    match Toolchain::get().unwrap().compile(emitted) {
        Ok(Compiled::Code(code)) => code,
        Ok(Compiled::Missing(reason)) | Err(reason) => panic!("{reason}\n{}", emitted.source),
    }
}

/// The PTX of the first entry of the one kernel in `text`.
fn ptx(text: &str) -> String {
    let (_, all) = compile(&emit_all(text)[0]).ptx;
    all.split(".entry").nth(1).unwrap().into()
}

#[test]
fn sources_match_the_golden_files() {
    for golden in files("cuda/golden") {
        let kernel = kernels().find(|kernel| kernel.file_stem() == golden.file_stem()).unwrap();
        let source = emit_all(&without_verdicts(&fs::read_to_string(kernel).unwrap())).remove(0).source;
        if env::var_os("WARPPROOF_BLESS").is_some() {
            fs::write(&golden, &source).unwrap();
        }
        assert!(fs::read_to_string(&golden).unwrap() == source, "{} is now:\n{source}", golden.display());
    }
}

/// NVRTC can lose the operand of one.
#[test]
fn no_inline_assembly_is_empty() {
    let code = ptx("#[gpu_kernel(block = 1)] fn k(x: &mut [i16], y: i16) { x[global_idx().x] = -y; }");
    let lines: Vec<&str> = code.lines().map(str::trim).collect();
    assert!(lines.contains(&"// begin inline asm"), "{code}");
    assert!(!lines.windows(2).any(|pair| pair == ["// begin inline asm", "// end inline asm"]), "{code}");
}

#[test]
fn every_right_kernel_compiles_for_every_architecture() {
    let texts = kernels().chain(files("control/kernels")).map(|file| fs::read_to_string(file).unwrap());
    for text in texts.filter(|text| !text.starts_with("// expect") || text.starts_with("// expect: ok")) {
        for emitted in emit_all(&text) {
            let usage = compile(&emitted).cubins[0].usage();
            assert!(emitted.entries.iter().all(|entry| usage.iter().any(|built| built.entry == entry.name)));
        }
    }
}

#[test]
fn wide_accesses_are_single_instructions_where_rows_are_aligned() {
    let ptx = ptx(include_str!("kernels/wide_rows.rs"));
    let ptx = ptx.replace(".nc.", ".");
    assert!(ptx.contains("ld.global.v4") && ptx.contains("st.global.v4"), "{ptx}");
    assert!(!ptx.contains("ld.global.u32") && !ptx.contains("ld.global.f32"), "{ptx}");
}

/// A load through `__restrict__` could move in front of the wait for earlier work.
#[test]
fn a_kernel_starts_early_unless_its_loads_would_then_wait_for_its_stores() {
    let starts_early = |body: &str| {
        let text =
            format!("#[gpu_kernel(block = 64)] fn k(x: &[u32], out: &mut [u32]) {{ let i = global_idx().x; {body} }}");
        let emitted = emit_all(&text).remove(0);
        assert_eq!(emitted.source.contains("{\n    wp::await_earlier_work();"), emitted.starts_early);
        assert_ne!(emitted.source.contains("__restrict__"), emitted.starts_early);
        emitted.starts_early
    };
    assert!(starts_early("out[i] = x[i];"));
    assert!(starts_early("for i in grid_stride(out.len()) { out[i] += 1; }"));
    assert!(starts_early("for k in 0..x.len() { out[i] = x[k]; sync_threads(); }"));
    assert!(!starts_early("for i in grid_stride(out.len()) { out[i] = x[i]; }"));
    assert!(!starts_early("out[2 * i] = x[0]; out[2 * i + 1] = x[1];"));
    assert!(!starts_early("out[i] = x[i]; sync_grid();"));
}

/// Both accesses of the `let` have one site.
#[test]
fn a_local_array_does_not_take_the_alignment_of_what_is_copied_into_it() {
    let emitted = emit_all(
        "#[gpu_device] #[derive(Clone, Copy)] #[repr(C, align(4))] struct Pixel { rgba: [u8; 4] }
        #[gpu_kernel(block = 64)]
        fn pick(image: &[Pixel], out: &mut [u8], channel: usize) {
            let pixel = image[global_idx().x];
            out[global_idx().x] = pixel.rgba[channel];
        }",
    );
    let source = &emitted[0].source;
    assert!(source.contains("u8 pixel_rgba[4];") && !source.contains(">(&pixel_rgba["), "{source}");
}

#[test]
fn short_loops_over_a_table_are_unrolled() {
    let is_unrolled = |taps: usize| {
        let kernel = format!(
            "#[gpu_kernel(block = 64)] fn filter(x: &[u32], out: &mut [u32]) {{
                const TAPS: [u32; 4] = [1, 3, 5, 7];
                let i = global_idx().x;
                for tap in 0..{taps} {{ out[i] += TAPS[tap % 4] * x[i + tap]; }}
            }}"
        );
        emit_all(&kernel)[0].source.contains("_Pragma(\"unroll\") for")
    };
    assert!(is_unrolled(8) && !is_unrolled(8000));
}

#[test]
fn a_strided_loop_counts_its_trips_if_all_threads_make_as_many() {
    let counts = |len: usize| {
        let kernel = format!(
            "#[gpu_kernel(block = 64)] fn clear(x: &mut [[u32; 512]]) {{
                for i in block_stride({len}) {{ x[block_idx().x][i] = 0; }}
            }}"
        );
        emit_all(&kernel)[0].source.contains("left = 8u;")
    };
    assert!(counts(512) && !counts(511) && !counts(449));
}

#[test]
fn the_loads_of_an_unrolled_grid_stride_loop_have_no_branch_between_them() {
    let ptx = ptx("#[gpu_kernel(block = 64)] fn total(x: &[u32], out: &mut [u32]) {
            let mut sum = 0u32;
            #[unroll(8)]
            for i in grid_stride(x.len()) { sum = sum.wrapping_add(x[i]); }
            out[global_idx().x] = sum;
        }");
    assert!(ptx.split("bra").any(|straight| straight.matches("ld.global").count() == 8), "{ptx}");
}

/// An entry that took `out` to have 2^32 elements could drop the check, but would never run.
#[test]
fn the_fast_entry_keeps_the_check_of_a_loaded_index() {
    let emitted = emit_all(
        "#[gpu_kernel(block = 64)] fn scatter(places: &[u32], out: &[Atomic<u32>]) {
            for i in grid_stride(places.len()) { out[places[i] as usize].store(1, Relaxed); }
        }",
    );
    assert_eq!(Vec::from_iter(emitted[0].entries.iter().map(|entry| entry.checks.len())), [1, 1]);
}

#[test]
fn loaded_bytes_are_picked_out_unless_they_become_words_again() {
    let permutes = |output: &str, value: &str| {
        let kernel = format!(
            "#[gpu_kernel(block = 64)] fn bytes(x: &[[u8; 4]], out: &mut [{output}]) {{
                let four = x[global_idx().x];
                out[global_idx().x] = {value};
            }}"
        );
        emit_all(&kernel)[0].source.contains("wp::byte(")
    };
    assert!(permutes("u32", "u32::from(four[1]) + u32::from(four[2])"));
    assert!(!permutes("[u8; 4]", "four") && !permutes("u32", "u32::from_le_bytes(four)"));
}

#[test]
fn indices_are_narrow_where_a_thread_takes_several_elements() {
    let ptx = ptx("#[gpu_kernel(block = 64)] fn runs(x: &mut [u32]) {
            let start = global_idx().x * 8;
            for i in 0..8 { if start + i < x.len() { x[start + i] += 1; } }
        }");
    assert!(ptx.lines().all(|line| !(line.contains("setp.") && line.contains("64 "))), "{ptx}");
}

#[test]
fn a_division_by_an_argument_is_a_multiplication() {
    let ptx = ptx("#[gpu_kernel(block = 64)]
        fn rows(out: &mut [usize], width: usize) { let i = global_idx().x; out[i] = i / width + i % width; }");
    assert!(!ptx.contains("div.") && !ptx.contains("rem."), "{ptx}");
}

#[test]
fn products_are_fused_only_when_asked() {
    let kernel = |options| {
        format!(
            "#[gpu_kernel(block = 1{options})] fn axpy(x: &mut [f32], a: f32) {{ let i = global_idx().x; x[i] = a * x[i] + 1.0; }}"
        )
    };
    assert!(ptx(&kernel("")).contains("mul.rn.f32"));
    assert!(ptx(&kernel(", fma")).contains("fma.rn.f32"));
}

/// Casts rest on this: C++ would allow the load to be replaced by the first store's value.
#[test]
fn nvrtc_lets_types_alias() {
    let ptx = ptx("#[gpu_kernel(block = 1)]
        fn pun(x: &mut [f32], a: usize, b: usize) {
            x[a] = 1.0;
            cast_slice_mut::<f32, u32>(x)[b] = 2;
            x[0] = x[a];
        }");
    assert!(ptx.contains("ld.global"), "{ptx}");
}

#[test]
fn any_path_is_safe_in_a_line_directive() {
    let mut kernel = translate_file(include_str!("../cases/classic/dot.rs")).unwrap().remove(0).kernel;
    kernel.sites.values_mut().for_each(|site| site.file = "C:\\\"é\"\n??/#error*/dot.rs".into());
    assert!(compile(&emit(&kernel, &Proofs::default())).ptx.1.contains("dot.rs"));
}

#[test]
fn a_run_of_shuffles_first_makes_sure_that_no_lane_has_left() {
    let guards = |body: &str| {
        let text = format!(
            "#[gpu_kernel(block = 32)] fn k(x: &[u32], n: u32, out: &[Atomic<u32>]) {{
                assert!(out.len() == 1); let mut v = out[0].swap(0, Relaxed); {body} out[0].swap(v, Relaxed);
            }}"
        );
        let emitted = emit_all(&text).remove(0);
        emitted.source.matches("(true) != 0xffffffff) return").count() / emitted.entries.len()
    };
    assert_eq!(guards("v = shuffle(v, 1); v = x[v as usize];"), 0);
    assert_eq!(guards("v = x[v as usize]; v = shuffle(v, 1); v = shuffle_xor(v, 1);"), 1);
    assert_eq!(guards("for _ in 0..n { v = shuffle(v, 1); v = x[v as usize]; }"), 1);
    assert_eq!(guards("v = x[v as usize]; if n > 1 { v = shuffle(v, 1); } v = shuffle(v, 2);"), 2);
}

#[test]
fn the_elements_of_a_ragged_tile_are_tested_only_if_finishing_them_has_an_effect() {
    let branches = |finish: &str| {
        let text = format!(
            "#[gpu_kernel(block = 128)] fn k(bias: &[f32], mut c: ViewMut<f32, 2>) {{
                assert!(bias.len() == c.shape()[1]);
                let sums = warpproof::tensor::Accumulator::<64, 64>::zero();
                sums.store(&mut c, [block_idx().x, 0], |sum, [_, column]| {finish});
            }}"
        );
        emit_all(&text)[0].source.split("__global__").nth(1).unwrap().matches("if (").count()
    };
    // A thread finishes four at a time.
    assert_eq!(branches("sum * column as f32") + 4, branches("sum + bias[column]"));
}

/// The assembler only notes it in its log when it makes each `wgmma` wait for the one before.
#[test]
fn products_of_tiles_run_in_the_background() {
    let text = "#[gpu_kernel(block = 128)]
        fn tiled(a: View<f16, 2>, steps: usize, mut c: ViewMut<f32, 2>) {
            let mut sums = warpproof::tensor::Accumulator::<64, 64>::zero();
            warpproof::tensor::Ring::<(warpproof::tensor::Tile<f16, 64, 64>, warpproof::tensor::Tile<f16, 64, 64>), 3>::run(
                steps,
                |k| (a.tile([block_idx().x, k]), a.tile([k, 0])),
                |_, a, b| sums.add_product(a, b),
            );
            sums.store(&mut c, [block_idx().x, 0], |sum, _| sum);
        }";
    let Code { cubins, .. } = compile(&emit_all(text)[0]);
    let log = &cubins.iter().find(|cubin| cubin.architecture == 90).expect("sm_90 must be built").log;
    assert!(log.contains("sm_90a") && !log.contains("Performance Loss"), "{log}");
}
