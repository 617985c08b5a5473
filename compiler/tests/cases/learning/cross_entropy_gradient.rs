// expect: ok
// Probabilities in place, and then one less at the label.
// mutant data-race: sync_threads(); =>
use warpproof::prelude::*;

#[gpu_kernel(block = 128)]
fn gradient(logits: &mut [f32], labels: &[i32], classes: usize) {
    let row = block_idx().x;
    for c in block_stride(classes) {
        logits[row * classes + c] = logits[row * classes + c].exp();
    }
    sync_threads();
    let label = labels[row];
    if thread_idx().x == 0 && label >= 0 && (label as usize) < classes {
        logits[row * classes + label as usize] -= 1.0;
    }
}
