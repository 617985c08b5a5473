//! How many blocks a multiprocessor holds, by the rules of the toolkit's `cuda_occupancy.h`.

use std::fmt;

use serde::Serialize;

/// A multiprocessor's registers lie in this many parts, each of which holds whole warps.
const PARTS: u64 = 4;
const REGISTERS_IN_A_PART: u64 = 16_384;
/// A warp's registers are a multiple of this.
const REGISTER_UNIT: u64 = 256;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Occupancy {
    /// On one multiprocessor.
    blocks: u64,
    /// Of the warps that it can hold.
    percent: u64,
    limited_by: &'static str,
}

impl Occupancy {
    /// `None` for an architecture whose limits are not known.
    pub fn of(architecture: u32, threads: u64, registers: u64, shared_bytes: u64) -> Option<Self> {
        let (most_warps, most_blocks, shared_kibibytes) = match architecture {
            75 => (32, 16, 64),
            80 => (64, 32, 164),
            86 => (48, 16, 100),
            87 => (48, 16, 164),
            89 | 120 | 121 => (48, 24, 100),
            90 | 100 | 103 => (64, 32, 228),
            _ => return None,
        };
        let (reserved, shared_unit) = if architecture < 80 { (0, 256) } else { (1024, 128) };
        let warps = threads.div_ceil(32).max(1);
        let warps_in_a_part = REGISTERS_IN_A_PART / (registers.max(1) * 32).next_multiple_of(REGISTER_UNIT);
        let limits = [
            (most_warps / warps, "threads"),
            (most_blocks, "blocks"),
            (warps_in_a_part * PARTS / warps, "registers"),
            (shared_kibibytes * 1024 / (shared_bytes + reserved).max(1).next_multiple_of(shared_unit), "shared memory"),
        ];
        let (blocks, limited_by) = limits.into_iter().min_by_key(|(blocks, _)| *blocks)?;
        Some(Self { blocks, percent: 100 * blocks * warps / most_warps, limited_by })
    }
}

impl fmt::Display for Occupancy {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}% ({} blocks", self.percent, self.blocks)?;
        if self.percent < 100 { write!(f, ", limited by {})", self.limited_by) } else { f.write_str(")") }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_resource_can_be_the_limit() {
        let of = |threads, registers, shared| Occupancy::of(90, threads, registers, shared).unwrap().to_string();
        assert_eq!(of(256, 32, 0), "100% (8 blocks)");
        assert_eq!(of(256, 33, 0), "75% (6 blocks, limited by registers)");
        assert_eq!(of(32, 16, 0), "50% (32 blocks, limited by blocks)");
        assert_eq!(of(768, 16, 0), "75% (2 blocks, limited by threads)");
        assert_eq!(of(128, 16, 57 << 10), "18% (3 blocks, limited by shared memory)");
        assert_eq!(Occupancy::of(200, 32, 32, 0), None);
    }
}
