// expect: ok
// List ranking in one block, until no link changes.
// mutant data-race: sync_threads(); // all have read =>
use warpproof::prelude::*;

#[gpu_kernel(block = 256)]
fn rank_list(links: &[u32], ranks: &mut [u32]) {
    #[shared] let mut next: [u32; 256];
    #[shared] let mut rank: [u32; 256];
    let t = thread_idx().x;
    next[t] = links[global_idx().x] % 256;
    rank[t] = (next[t] as usize != t) as u32;
    sync_threads();
    loop {
        let to = next[t] as usize;
        let (further, more) = (next[to], rank[to]);
        sync_threads(); // all have read
        next[t] = further;
        rank[t] += more;
        if !sync_threads_or(further as usize != to) {
            break;
        }
    }
    ranks[global_idx().x] = rank[t];
}
