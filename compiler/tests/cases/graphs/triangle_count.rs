// expect: ok
// Merges two sorted neighbour lists for each edge.
// mutant data-race: counts[e] = found; => counts[u] = found;
use warpproof::prelude::*;

#[gpu_kernel(block = 128)]
fn triangles(starts: &[u32], neighbours: &[u32], from: &[u32], counts: &mut [u32]) {
    let e = global_idx().x;
    if e < from.len() {
        let (u, v) = (from[e] as usize, neighbours[e] as usize);
        let (mut a, mut b, mut found) = (starts[u] as usize, starts[v] as usize, 0);
        while a < starts[u + 1] as usize && b < starts[v + 1] as usize {
            let (x, y) = (neighbours[a], neighbours[b]);
            found += (x == y) as u32;
            a += (x <= y) as usize;
            b += (y <= x) as usize;
        }
        counts[e] = found;
    }
}
