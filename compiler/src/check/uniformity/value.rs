//! What the threads of a grid may hold in one variable: a part that is known for each thread of a block,
//! plus an unknown multiple of a power of two. That makes `global_idx().x / 32` and `t < 32 * k` warp-uniform.

use super::level::{Level, Origin, Taint};
use super::mirror::Mirror;
use crate::ir::{BinaryOp, Constant, Scalar};
use std::rc::Rc;

/// `known + rest`, wrapped into `ty`.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Value {
    ty: Scalar,
    /// One number for each thread of the block, or one for all.
    known: Rc<[i128]>,
    /// `2^zeros` divides the rest. With as many as `ty` has bits, there is no rest.
    zeros: u32,
    /// How the rest varies. If there is none, this is how it would vary after a merge with another value.
    rest: Taint,
    pub mirror: Mirror,
}

impl Value {
    fn new(ty: Scalar, mut known: Vec<i128>, zeros: u32, rest: Taint) -> Self {
        if known.iter().all(|number| *number == known[0]) {
            known.truncate(1);
        }
        Value { ty, known: known.into(), zeros: zeros.min(ty.bits()), rest, mirror: Mirror::default() }
    }

    pub fn exact(ty: Scalar, known: Vec<i128>) -> Self {
        Self::new(ty, known, ty.bits(), Taint::NONE)
    }

    pub fn multiple(ty: Scalar, zeros: u32, rest: Taint) -> Self {
        Self::new(ty, vec![0], zeros, rest)
    }

    pub fn unknown(ty: Scalar, rest: Taint) -> Self {
        Self::multiple(ty, 0, rest)
    }

    /// Each thread's value, or one for all, if it has no unknown part.
    pub fn numbers(&self) -> Option<&[i128]> {
        (self.zeros == self.ty.bits()).then_some(&self.known)
    }

    pub fn constant(&self) -> Option<i128> {
        self.numbers().filter(|numbers| numbers.len() == 1).map(|numbers| numbers[0])
    }

    fn at(&self, thread: usize) -> Constant {
        Constant { ty: self.ty, value: self.known[thread % self.known.len()] }
    }

    fn rest(&self) -> Taint {
        if self.numbers().is_some() { Taint::NONE } else { self.rest }
    }

    pub fn taint(&self) -> Taint {
        self.rest().join(varying(&self.known))
    }

    /// The low bits that are zero in every thread.
    pub fn low_zeros(&self) -> u32 {
        self.known.iter().fold(0, |bits, number| bits | number).trailing_zeros().min(self.zeros)
    }

    /// The same value, as assigned by only those threads that `control` lets through.
    pub fn under(&self, control: Taint) -> Self {
        Value { rest: self.rest().join(control), mirror: self.mirror.under(control.level), ..self.clone() }
    }

    /// Covers both. Keeps the known part, so that repeated merges come to an end.
    pub fn merge(&self, other: &Self) -> Self {
        let (rest, mirror) = (self.rest.join(other.rest), self.mirror.merge(other.mirror));
        if self.known == other.known {
            return Value { zeros: self.zeros.min(other.zeros), rest, mirror, ..self.clone() };
        }
        if !self.ty.is_integer() {
            return Self::unknown(self.ty, rest.join(self.taint()).join(other.taint()));
        }
        let gap = other.binary(BinaryOp::Sub, self, self.ty);
        Value { zeros: gap.low_zeros(), rest: rest.join(gap.taint()), mirror, ..self.clone() }
    }

    /// Moves all but the low `zeros` bits of the known part into the rest, so that the two share no bit.
    fn split(&self, zeros: u32) -> Self {
        if zeros >= self.ty.bits() {
            return self.clone();
        }
        let high: Vec<i128> = self.known.iter().map(|number| number >> zeros).collect();
        let low = self.known.iter().map(|number| number & ((1 << zeros) - 1)).collect();
        Self::new(self.ty, low, zeros, self.rest().join(varying(&high)))
    }

    /// Applies `apply` in each thread, if every operand is exact and it has an answer.
    pub fn compute(ty: Scalar, operands: &[&Self], apply: impl Fn(&[Constant]) -> Option<Constant>) -> Self {
        let threads = operands.iter().try_fold(1, |most, operand| Some(operand.numbers()?.len().max(most)));
        let mut constants = Vec::new();
        let mut in_thread = |thread| {
            constants.clear();
            constants.extend(operands.iter().map(|operand| operand.at(thread)));
            apply(&constants).map(|result| result.value)
        };
        match threads.and_then(|threads| (0..threads).map(&mut in_thread).collect()) {
            Some(known) => Self::exact(ty, known),
            None => Self::unknown(ty, operands.iter().fold(Taint::NONE, |all, operand| all.join(operand.taint()))),
        }
    }

    /// Applies `op` to the known parts alone.
    fn known_part(&self, op: BinaryOp, other: &Self) -> Vec<i128> {
        let apply = |thread| self.at(thread).binary(op, other.at(thread)).map_or(0, |result| result.value);
        (0..self.known.len().max(other.known.len())).map(apply).collect()
    }

    pub fn cast(&self, to: Scalar) -> Self {
        if self.numbers().is_some() || !self.ty.is_integer() || !to.is_integer() {
            return Self::compute(to, &[self], |operands| Some(operands[0].cast(to)));
        }
        // A wider type would show whether the sum of the two parts had wrapped.
        let from = if to.bits() > self.ty.bits() { self.split(self.zeros) } else { self.clone() };
        Self::new(to, from.known.iter().map(|number| Constant::new(to, *number).value).collect(), from.zeros, from.rest)
    }

    pub fn binary(&self, op: BinaryOp, other: &Self, ty: Scalar) -> Self {
        use BinaryOp::*;
        if self.numbers().is_some() && other.numbers().is_some() && !self.ty.is_float() {
            return Self::exact(ty, self.known_part(op, other));
        }
        if !self.ty.is_integer() {
            let deciding = [(And, 0), (Or, 1)].into_iter().find(|(logical, _)| *logical == op).map(|(_, value)| value);
            return match [self, other].into_iter().find(|side| deciding.is_some() && side.constant() == deciding) {
                Some(side) => side.clone(),
                None => Self::compute(ty, &[self, other], |operands| operands[0].binary(op, operands[1])),
            };
        }
        let constant = |number: i128| Self::exact(ty, vec![Constant::new(ty, number).value]);
        let distance = |by: i128| by as u32 & (ty.bits() - 1);
        let common = self.zeros.min(other.zeros);
        let both = || self.taint().join(other.taint());
        match (op, other.constant()) {
            (Add | WrappingAdd | Sub | WrappingSub, _) => {
                Self::new(ty, self.known_part(op, other), common, self.rest().join(other.rest()))
            }
            (Mul | WrappingMul | And, None) if self.constant().is_some() => other.binary(op, self, ty),
            (Mul | WrappingMul, Some(factor)) => {
                Self::new(ty, self.known_part(op, other), self.zeros + factor.trailing_zeros(), self.rest)
            }
            (Mul | WrappingMul, None) => Self::multiple(ty, self.low_zeros() + other.low_zeros(), both()),
            (Shl, Some(by)) => self.binary(Mul, &constant(1 << distance(by)), ty),
            (Shl, None) => Self::multiple(ty, self.low_zeros(), both()),
            (Shr, Some(by)) => self.shifted_right(distance(by)),
            (Div, Some(by)) if ty.is_unsigned() && by > 0 => {
                let shifted = self.shifted_right(by.trailing_zeros());
                if by.count_ones() == 1 { shifted } else { Self::unknown(ty, shifted.taint()) }
            }
            (Rem, Some(by)) if ty.is_unsigned() && by.count_ones() == 1 => self.binary(And, &constant(by - 1), ty),
            (And | Or | Xor, mask) => {
                let (a, b) = (self.split(common), other.split(common));
                let cleared = mask.filter(|_| op == And).map_or(0, |mask| (mask >> common).trailing_zeros());
                Self::new(ty, a.known_part(op, &b), common + cleared, a.rest.join(b.rest))
            }
            _ if op.is_comparison() => {
                // The high bits decide, and where they are equal the low ones.
                let (a, b) = (self.split(common), other.split(common));
                Self::unknown(ty, a.rest.join(b.rest).join(varying(&a.known_part(op, &b))))
            }
            _ => Self::unknown(ty, both()),
        }
    }

    fn shifted_right(&self, distance: u32) -> Self {
        let split = self.split(self.zeros);
        let known = split.known.iter().map(|number| number >> distance).collect();
        Self::new(self.ty, known, self.zeros.saturating_sub(distance), split.rest)
    }
}

fn varying(numbers: &[i128]) -> Taint {
    if numbers.len() == 1 { Taint::NONE } else { Taint::new(Level::of(numbers), Origin::ThreadIdx) }
}
