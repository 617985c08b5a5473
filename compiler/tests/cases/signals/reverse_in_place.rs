// expect: ok
// Thread i swaps the ith element with the ith from the end.
// mutant data-race: grid_stride(n / 2) => grid_stride(n)
use warpproof::prelude::*;

#[gpu_kernel(block = 128)]
fn reverse(data: &mut [i32]) {
    let n = data.len();
    for i in grid_stride(n / 2) {
        let kept = data[i];
        data[i] = data[n - 1 - i];
        data[n - 1 - i] = kept;
    }
}
