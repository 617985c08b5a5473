// expect: ok
// Each vertex scales its own edges, whose ranges do not overlap.
// mutant data-race: for e in rows.range(v) { => for e in rows.range(v).start..=rows.range(v).end {
use warpproof::prelude::*;

#[gpu_kernel(block = 64)]
fn normalise(rows: Offsets<u32>, weights: &mut [f32]) {
    for v in grid_stride(rows.len()) {
        let mut total = 0.0;
        for e in rows.range(v) {
            total += weights[e];
        }
        for e in rows.range(v) {
            weights[e] /= total;
        }
    }
}
