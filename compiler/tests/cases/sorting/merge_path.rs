// expect: ok
// Each thread finds its diagonal by bisection and merges eight outputs.
// mutant data-race: (diagonal + 8).min(total) => (diagonal + 9).min(total)
use warpproof::prelude::*;

#[gpu_kernel(block = 128)]
fn merge(a: &[u32], b: &[u32], out: &mut [u32]) {
    let total = a.len() + b.len();
    let diagonal = (global_idx().x * 8).min(total);
    let (mut low, mut high) = (diagonal.saturating_sub(b.len()), diagonal.min(a.len()));
    while low < high {
        let middle = (low + high) / 2;
        if a[middle] <= b[diagonal - 1 - middle] { low = middle + 1 } else { high = middle }
    }
    let (mut i, mut j) = (low, diagonal - low);
    for k in diagonal..(diagonal + 8).min(total) {
        if j >= b.len() || (i < a.len() && a[i] <= b[j]) {
            out[k] = a[i];
            i += 1;
        } else {
            out[k] = b[j];
            j += 1;
        }
    }
}
