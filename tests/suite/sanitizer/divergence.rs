//! Threads that do not meet, and threads that meet at one line from different calls or iterations.

use warpproof::prelude::*;
use warpproof::{Failure, Fault};

use super::{clean, failures, source};

#[gpu_device]
fn wait() {
    sync_threads(); // helper
}

/// The threads below `split` go one way and the others another.
#[gpu_kernel(block = 64)]
fn diverge(how: u32, split: usize) {
    let is_low = unsafe { assume_uniform(thread_idx().x < split) };
    let meet = || sync_threads(); // closure
    match how {
        0 if is_low => sync_threads(), // alone
        1 if is_low => sync_threads(), // low
        1 => sync_threads(),           // high
        2 if is_low => wait(),
        2 => wait(),
        3 if is_low => meet(),
        3 => meet(),
        4 => {
            for round in 0..2 {
                if is_low == (round == 0) {
                    wait();
                }
            }
        }
        5 => {
            let mut round = 0;
            while round < 2 && (is_low == (round == 1) || sync_threads_or(true)) {
                round += 1;
            }
        }
        6 => {
            if is_low {
                _ = shuffle_xor(how, 1); // shuffle
            }
            sync_threads();
        }
        7 => [true, false].iter().for_each(|turn| {
            if *turn == is_low {
                tile::<16>().sync();
            }
        }),
        _ => {}
    }
}

fn found(how: u32, split: usize) -> Vec<Failure> {
    failures(|device| diverge::launch(device, blocks(2), how, split))
}

#[test]
fn threads_that_agree_meet() {
    for (how, split) in (0..8).flat_map(|how| [(how, 0), (how, 64)]).chain([(6, 32), (7, 16)]) {
        clean(|device| diverge::launch(device, blocks(2), how, split));
    }
}

#[test]
fn a_thread_has_returned() {
    for failure in found(0, 40) {
        assert!(source(&failure.file, failure.line).ends_with("alone"), "{failure}");
        let text = failure.fault.to_string();
        assert!(
            text.starts_with("[divergent-barrier] it must meet thread 40 ") && text.ends_with("returned"),
            "{text}"
        );
    }
}

#[test]
fn two_barriers() {
    for failure in found(1, 40) {
        let Fault::Divergence { of_lanes: false, other, .. } = &failure.fault else { panic!("{failure}") };
        assert!(
            source(&failure.file, failure.line).ends_with("low") && source(other.file, other.line).ends_with("high")
        );
        assert_eq!((failure.thread[0], other.thread[0]), (0, 40));
    }
}

#[test]
fn one_line_through_two_calls() {
    for (how, line) in [(2, "helper"), (3, "closure")] {
        for failure in found(how, 40) {
            assert!(source(&failure.file, failure.line).ends_with(line), "{failure}");
            assert_eq!(failure.to_string().matches("through the call on line").count(), 2, "{failure}");
        }
    }
}

#[test]
fn one_line_in_two_iterations() {
    for failure in [4, 5, 7].into_iter().flat_map(|how| found(how, 40)) {
        let text = failure.to_string();
        assert!(text.contains("in iteration 1 of the loop") && text.contains("in iteration 2 of the loop"), "{text}");
    }
}

#[test]
fn a_split_warp_is_blamed_and_not_the_barrier_behind_it() {
    for failure in found(6, 40) {
        assert!(matches!(failure.fault, Fault::Divergence { of_lanes: true, .. }), "{failure}");
        assert!(source(&failure.file, failure.line).ends_with("shuffle") && failure.thread[0] == 32, "{failure}");
    }
}
