//! What the errors say.

use super::verdict;
use warpproof_compiler::diagnostic::{Diagnostic, Tag};

fn error(text: &str) -> Diagnostic {
    verdict(text).1.expect_err("the kernel has a fault").remove(0)
}

#[test]
fn a_race_names_threads_cell_and_loop_values_and_its_repair_passes() {
    let text = include_str!("classic/dot_no_barrier.rs");
    let race = error(text);
    assert_eq!((race.tag, &race.message[..]), (Tag::DataRace, "thread 0 reads `cache[64]` while thread 64 writes it"));
    assert!(race.notes[0].contains("with half = 64") && race.notes[0].contains("with half = 128"), "{race}");
    assert_eq!(race.related.len(), 1);
    let line = race.help.strip_prefix("add `sync_threads();` after the `if` that ends on line ").expect(&race.help);
    let mut lines: Vec<_> = text.lines().collect();
    lines.insert(line.parse().unwrap(), "sync_threads();");
    assert!(verdict(&lines.join("\n")).1.is_ok());
}

#[test]
fn a_missing_contract_is_proposed() {
    let race = error(
        "#[gpu_kernel(block = 64)]
        fn fill(out: &mut [f32], width: usize, stride: usize) {
            for column in block_stride(width) {
                out[block_idx().x * stride + column] = 1.0;
            }
        }",
    );
    assert!(race.help.contains("`assert!(stride >= width);`"), "{race}");
}

#[test]
fn a_contract_that_keeps_an_index_below_a_size_is_proposed() {
    let race = error(
        "#[gpu_kernel(block = (8, 8))]
        fn relax(d: &mut [u32], n: usize, k: usize) {
            let (i, j) = (global_idx().y, global_idx().x);
            if i < n && j < n && i != k && j != k {
                d[i * n + j] = d[i * n + j].min(d[i * n + k] + d[k * n + j]);
            }
        }",
    );
    assert!(race.help.contains("`assert!(k < n);`"), "{race}");
}

#[test]
fn a_narrowed_index_is_refuted_on_a_grid_of_hundreds_of_blocks() {
    let race = error("#[gpu_kernel(block = 128)] fn fill(out: &mut [u8]) { out[global_idx().x as u16 as usize] = 1; }");
    assert!(race.tag == Tag::DataRace && race.message.contains("block 512"), "{race}");
}

#[test]
fn a_scatter_is_told_to_use_atomics() {
    let race = error(
        "#[gpu_kernel(block = 64)]
        fn count(labels: &[u32], counts: &mut [u32]) {
            counts[labels[global_idx().x] as usize] += 1;
        }",
    );
    assert!(race.help.contains("`labels`") && race.help.contains("`Atomic`"), "{race}");
}

#[test]
fn a_bound_names_the_index_and_the_length() {
    let bound = error(include_str!("classic/half_sums_off_by_one.rs"));
    assert_eq!(bound.message, "thread 32 uses index 64 in `sums`, which has 64 elements");
}

#[test]
fn a_race_past_a_failed_assertion_says_so() {
    let race = error(
        "#[gpu_kernel(block = 32)]
        fn mark(targets: &[u32], rows: &mut [f32], width: usize) {
            let column = targets[block_idx().x] as usize;
            assert!(column < width);
            sync_threads();
            if thread_idx().x == 0 {
                rows[block_idx().x * width + column] = 1.0;
            }
        }",
    );
    assert!(race.notes.iter().any(|note| note.contains("the check on line 4 has failed")), "{race}");
}

#[test]
fn an_unproven_index_names_the_stride_that_nothing_bounds() {
    let doubt = error(include_str!("learning/grouped_tile_order.rs"));
    assert!(doubt.tag == Tag::Unproven && doubt.notes[0].contains("steps by `tiles_n`"), "{doubt}");
    assert!(!doubt.help.contains("grid_dim"), "{doubt}");
}

#[test]
fn a_witness_names_the_data_that_it_needs() {
    let text =
        include_str!("queues/compact_by_counter.rs").replace("= input[i];", "= 0; output[slot as usize + 1] = 1;");
    let race = error(&text);
    assert!(race.notes[1].contains("small numbers in `input`") && race.help.contains("no more slots"), "{race}");
}

#[test]
fn a_barrier_is_proposed_at_the_head_of_a_loop() {
    let text = "#[gpu_kernel(block = 64)]
        fn sum(x: &[f32], out: &mut [f32]) {
            #[shared] let mut cache: [f32; 64];
            let t = thread_idx().x;
            cache[t] = x[global_idx().x];
            for half in [32, 16, 8, 4, 2, 1] {
                if t < half {
                    cache[t] += cache[t + half];
                }
            }
            out[global_idx().x] = cache[t];
        }";
    assert_eq!(error(text).help, "add `sync_threads();` before line 7");
}

#[test]
fn a_column_without_a_guard_is_told_to_stay_below_the_width() {
    let race = error(
        "#[gpu_kernel(block = (8, 8))]
        fn clear(x: &mut [f32], w: usize) {
            x[global_idx().y * w + global_idx().x] = 0.0;
        }",
    );
    assert!(race.help.contains("the index steps by `w`"), "{race}");
}
