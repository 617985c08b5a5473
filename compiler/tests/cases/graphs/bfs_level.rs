// expect: ok
// One level of a breadth-first search over a CSR graph, with the next frontier appended by an atomic counter.
// mutant unordered-atomics: let v = frontier[i] as usize; => let v = frontier[i] as usize; if i == 0 { count[0].store(0, Relaxed); }
use warpproof::prelude::*;

#[gpu_kernel(block = 128)]
fn bfs(starts: &[u32], edges: &[u32], frontier: &[u32], level: &[Atomic<u32>], next: &[Atomic<u32>], count: &[Atomic<u32>], depth: u32) {
    for i in grid_stride(frontier.len()) {
        let v = frontier[i] as usize;
        for e in starts[v]..starts[v + 1] {
            let w = edges[e as usize];
            if level[w as usize].compare_exchange(u32::MAX, depth + 1, Relaxed, Relaxed).is_ok() {
                let slot = count[0].fetch_add(1, Relaxed);
                next[slot as usize].store(w, Relaxed);
            }
        }
    }
}
