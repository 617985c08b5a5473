//! Follows butterfly reductions: after `v += shuffle_xor(v, m)`, lanes that differ only in the bit `m` agree,
//! and after all five bits the warp does.

use super::level::Level;
use std::cmp::Reverse;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Mirror {
    /// A number that stands for one value of each lane, shared by its copies and images.
    identity: Option<u32>,
    /// This is that value from the lane whose number differs in this bit; from the lane itself if zero.
    image: u32,
    /// The bits of the lane number that do not matter to the value.
    agrees: u32,
}

impl Mirror {
    pub fn identified(self, fresh: u32) -> Self {
        Mirror { identity: self.identity.or(Some(fresh)), ..self }
    }

    /// After `shuffle_xor` by `mask`, which stays within the group.
    pub fn shuffled(self, mask: u32) -> Self {
        if mask.is_power_of_two() && self.image == 0 { Mirror { image: mask, ..self } } else { Self::default() }
    }

    /// After a commutative operation, if its operands are a value and its image.
    pub fn combined(self, other: Self) -> Option<Self> {
        let is_pair =
            self.identity.is_some() && self.identity == other.identity && (self.image == 0) != (other.image == 0);
        is_pair.then(|| Mirror { agrees: (self.agrees & other.agrees) | self.image | other.image, ..Self::default() })
    }

    /// The width of the aligned runs of lanes that agree.
    pub fn width(self) -> u32 {
        1 << self.agrees.trailing_ones()
    }

    /// As assigned by only some groups at this level.
    pub fn under(self, control: Level) -> Self {
        match control {
            Level::Lanes(Reverse(width)) => Mirror { agrees: self.agrees & (width - 1), ..self },
            Level::Grid | Level::Block => self,
        }
    }

    pub fn merge(self, other: Self) -> Self {
        let is_same = (self.identity, self.image) == (other.identity, other.image);
        Mirror { agrees: self.agrees & other.agrees, ..if is_same { self } else { Self::default() } }
    }
}
