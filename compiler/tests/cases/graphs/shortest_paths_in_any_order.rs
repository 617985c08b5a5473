// expect: ok
// Distances only fall, so a load or the source's zero may meet an update.
// mutant ok: let here = distance[from].load(Relaxed); => let here = lengths[from];
// mutant ok: distance[to].fetch_min(further, Relaxed); => distance[to].fetch_min(further, Relaxed); if distance[to].load(Relaxed) == further { changed[0].store(1, Relaxed); }
use warpproof::prelude::*;

#[gpu_kernel(block = 128)]
fn k(edges: &[[u32; 2]], lengths: &[u32], distance: &[Atomic<u32>], changed: &[Atomic<u32>], source: usize) {
    if global_idx().x == 0 { distance[source].store(0, Relaxed); }
    for edge in grid_stride(edges.len()) {
        let (from, to) = (edges[edge][0] as usize, edges[edge][1] as usize);
        let here = distance[from].load(Relaxed);
        let further = here.saturating_add(lengths[edge]);
        distance[to].fetch_min(further, Relaxed);
    }
}
