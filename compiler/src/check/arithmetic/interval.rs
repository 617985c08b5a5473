//! Ranges of whole numbers.

use super::{Poly, Symbol};

/// Both ends included. An end of `±i128::MAX` is no end at all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    pub low: i128,
    pub high: i128,
}

const ENDLESS: i128 = i128::MAX;

fn product(a: i128, b: i128) -> i128 {
    match a.checked_mul(b) {
        Some(product) if product != i128::MIN => product,
        _ if (a < 0) == (b < 0) => ENDLESS,
        _ => -ENDLESS,
    }
}

impl From<(i128, i128)> for Interval {
    fn from((low, high): (i128, i128)) -> Self {
        Interval { low, high }
    }
}

impl Interval {
    pub const ALL: Interval = Interval { low: -ENDLESS, high: ENDLESS };
    pub const NATURAL: Interval = Interval { low: 0, high: ENDLESS };

    pub fn point(value: i128) -> Self {
        Interval { low: value, high: value }
    }

    pub fn within(self, other: Interval) -> bool {
        other.low <= self.low && self.high <= other.high
    }

    pub fn hull(self, other: Interval) -> Interval {
        Interval { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// The common part, or `self` if there is none: a symbol's range is never empty.
    pub fn narrow(self, other: Interval) -> Interval {
        let common = Interval { low: self.low.max(other.low), high: self.high.min(other.high) };
        if common.low <= common.high { common } else { self }
    }

    /// The number of values in it.
    pub fn size(self) -> i128 {
        self.high.saturating_sub(self.low).saturating_add(1)
    }

    pub fn clamp(self, value: i128) -> i128 {
        value.min(self.high).max(self.low)
    }

    pub fn plus(self, other: Interval) -> Interval {
        let endless_below = self.low == -ENDLESS || other.low == -ENDLESS;
        let endless_above = self.high == ENDLESS || other.high == ENDLESS;
        let sum = |a: i128, b: i128| match a.checked_add(b) {
            Some(sum) if sum != i128::MIN => sum,
            _ => a.signum() * ENDLESS,
        };
        Interval {
            low: if endless_below { -ENDLESS } else { sum(self.low, other.low) },
            high: if endless_above { ENDLESS } else { sum(self.high, other.high) },
        }
    }

    pub fn times(self, other: Interval) -> Interval {
        let (a, d) = (product(self.low, other.low), product(self.high, other.high));
        if self.low >= 0 && other.low >= 0 {
            return Interval { low: a, high: d };
        }
        let (b, c) = (product(self.low, other.high), product(self.high, other.low));
        Interval { low: a.min(b).min(c).min(d), high: a.max(b).max(c).max(d) }
    }

    /// Divides by a positive number, rounding down.
    pub fn floor_div(self, divisor: i128) -> Interval {
        let end = |end: i128| if end.abs() == ENDLESS { end } else { end.div_euclid(divisor) };
        if self.low == ENDLESS || self.high == -ENDLESS { Self::ALL } else { (end(self.low), end(self.high)).into() }
    }

    /// The values that `poly` can have.
    pub fn of(poly: &Poly, range: impl Fn(Symbol) -> Interval) -> Interval {
        if poly.overflowed() {
            return Self::ALL;
        }
        let mut sum = Self::point(poly.constant());
        for &(monomial, coefficient) in poly.varying() {
            let mut term = Self::point(coefficient);
            for symbol in monomial.factors() {
                term = term.times(range(symbol));
            }
            sum = sum.plus(term);
        }
        sum
    }
}
