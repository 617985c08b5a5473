//! Operations of a whole warp, or of a tile: an aligned part of one.
#![allow(unused_variables, reason = "the parameters are named for the documentation")]

use super::needs_thread;

/// Waits for every lane of the warp, after which each sees what the others wrote before their call.
///
/// As with every warp operation, all 32 lanes must reach the same call: anything else is a
/// `[divergent-warp-op]` error.
#[track_caller]
pub fn sync_warp() {
    needs_thread("`sync_warp`")
}

/// The `value` of lane `lane`, or the caller's own if there is no such lane. Shuffles order no memory.
#[track_caller]
pub fn shuffle<T: Copy>(value: T, lane: usize) -> T {
    needs_thread("`shuffle`")
}

/// The `value` of the lane `distance` below the caller's, or the caller's own if there is none.
#[track_caller]
pub fn shuffle_up<T: Copy>(value: T, distance: usize) -> T {
    needs_thread("`shuffle_up`")
}

/// The `value` of the lane `distance` above the caller's, or the caller's own if there is none.
#[track_caller]
pub fn shuffle_down<T: Copy>(value: T, distance: usize) -> T {
    needs_thread("`shuffle_down`")
}

/// The `value` of lane `lane_idx() ^ mask`, or the caller's own if there is none.
#[track_caller]
pub fn shuffle_xor<T: Copy>(value: T, mask: usize) -> T {
    needs_thread("`shuffle_xor`")
}

/// A mask of the lanes whose `value` has the same low `BITS` as the caller's. It takes about three instructions a bit.
#[track_caller]
pub fn warp_match<const BITS: usize>(value: u32) -> u32 {
    needs_thread("`warp_match`")
}

/// A mask whose bit `i` is the `predicate` of lane `i`.
#[track_caller]
pub fn ballot(predicate: bool) -> u32 {
    needs_thread("`ballot`")
}

/// Whether `predicate` is true in any lane of the warp.
#[track_caller]
pub fn warp_any(predicate: bool) -> bool {
    needs_thread("`warp_any`")
}

/// Whether `predicate` is true in every lane of the warp.
#[track_caller]
pub fn warp_all(predicate: bool) -> bool {
    needs_thread("`warp_all`")
}

/// The tile of `W` neighbouring lanes that the caller belongs to. `W` is a power of two up to 32.
#[track_caller]
pub fn tile<const W: usize>() -> Lanes<W> {
    needs_thread("`tile`")
}

/// `W` neighbouring lanes of a warp, with the operations of a warp of that width. See [`tile`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Lanes<const W: usize> {}

impl<const W: usize> Lanes<W> {
    /// The caller's number in the tile.
    pub fn lane_idx(self) -> usize {
        needs_thread("a tile")
    }

    /// The tile's number in the block.
    pub fn idx(self) -> usize {
        needs_thread("a tile")
    }

    /// [`sync_warp`] for the tile.
    pub fn sync(self) {
        needs_thread("a tile")
    }

    /// [`shuffle`] within the tile.
    pub fn shuffle<T: Copy>(self, value: T, lane: usize) -> T {
        needs_thread("a tile")
    }

    /// [`shuffle_up`] within the tile.
    pub fn shuffle_up<T: Copy>(self, value: T, distance: usize) -> T {
        needs_thread("a tile")
    }

    /// [`shuffle_down`] within the tile.
    pub fn shuffle_down<T: Copy>(self, value: T, distance: usize) -> T {
        needs_thread("a tile")
    }

    /// [`shuffle_xor`] within the tile.
    pub fn shuffle_xor<T: Copy>(self, value: T, mask: usize) -> T {
        needs_thread("a tile")
    }

    /// A mask whose bit `i` is the `predicate` of the tile's lane `i`.
    pub fn ballot(self, predicate: bool) -> u32 {
        needs_thread("a tile")
    }

    /// Whether `predicate` is true in any lane of the tile.
    pub fn any(self, predicate: bool) -> bool {
        needs_thread("a tile")
    }

    /// Whether `predicate` is true in every lane of the tile.
    pub fn all(self, predicate: bool) -> bool {
        needs_thread("a tile")
    }
}
