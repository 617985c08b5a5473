// expect: ok
// A row to a thread, sorted in place.
// mutant data-race: for i in 1..len { => for i in 1..=len {
use warpproof::prelude::*;

#[gpu_kernel(block = 64)]
fn sort_rows(data: &mut [f32], rows: usize, len: usize) {
    let row = global_idx().x;
    if row >= rows {
        return;
    }
    let base = row * len;
    for i in 1..len {
        let key = data[base + i];
        let mut j = i;
        while j > 0 && data[base + j - 1] > key {
            data[base + j] = data[base + j - 1];
            j -= 1;
        }
        data[base + j] = key;
    }
}
