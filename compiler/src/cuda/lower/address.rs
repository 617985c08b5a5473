//! Turns an access's terms into one index, and finds how well it is aligned.

use super::narrow::Narrower;
use super::{Lowering, SMALL, immediate};
use crate::check::shared::shared_alignment;
use crate::ir::{Access, BinaryOp, Expr, Memory, Scalar, SiteId, Space, Term};

/// The widest access, in bytes.
pub(in crate::cuda) const WIDEST: u64 = 16;
/// More than any GPU's shared memory, so a launch that asks for more is refused.
const SHARED_BYTES: i128 = 1 << 24;

/// The type of the C array or pointer that stands for a memory.
pub(in crate::cuda) fn element(memory: &Memory) -> Scalar {
    memory.scalar.unwrap_or(Scalar::U8)
}

/// The size of the pieces in which an access of several scalars is best made.
pub(in crate::cuda) fn piece(access: &Access) -> u64 {
    1 << (access.size | WIDEST).trailing_zeros()
}

impl Lowering<'_> {
    /// The result has one term, whose stride is the size of the memory's [`element`] or else 1, and perhaps a second
    /// with that stride and an [`immediate`] index.
    pub(super) fn access(&mut self, narrower: &Narrower, site: SiteId, access: &Access, scalars: usize) -> Access {
        use BinaryOp::*;
        let memory = &self.kernel.memories[access.memory];
        let mut terms = Vec::new();
        if let Space::Global { view: Some(view), .. } = &memory.space {
            let along = |(at, stride): (&Expr, &_)| at.clone().binary(Mul, self.kernel.argument(*stride));
            let index = access
                .coordinates
                .iter()
                .zip(&view.strides)
                .map(along)
                .fold(Expr::usize(0), |sum, part| sum.binary(Add, part));
            terms.push(Term { index, stride: memory.element_size });
        }
        terms.extend(access.terms.iter().filter(|term| term.stride > 0).cloned());
        if scalars > 1 {
            self.note_alignment(narrower, site, access, &terms);
        }

        let size = element(memory).size();
        let unit =
            if terms.iter().map(|term| term.stride).chain([access.offset]).all(|bytes| bytes.is_multiple_of(size)) {
                size
            } else {
                1
            };
        // The access lies within its memory, which bounds each term and their sum.
        let bytes = self.most_bytes(narrower, memory);
        let fits = |stride: u64| bytes / i128::from(stride) <= i32::MAX.into();
        let ty = if fits(unit) { Scalar::I32 } else { Scalar::Usize };
        let splits = !self.unrolled.is_empty() && matches!(memory.space, Space::Shared | Space::Global { .. });
        let mut sums = [Expr::integer(ty, 0), Expr::integer(ty, 0)];
        for Term { index, stride } in &terms {
            let parts = if splits {
                immediate::split(index, narrower.known, &self.unrolled)
            } else {
                [index.clone(), Expr::usize(0)]
            };
            for (sum, part) in sums.iter_mut().zip(&parts) {
                let part = if fits(*stride) { narrower.index(part).cast(ty) } else { narrower.narrow(part).to(ty) };
                *sum = sum.clone().binary(Add, part.binary(Mul, Expr::integer(ty, (stride / unit).into())));
            }
        }
        let [varying, fixed] = sums;
        let fixed = fixed.binary(Add, Expr::integer(ty, (access.offset / unit).into()));
        let is_trivial = varying.as_constant().is_some() || !splits || fixed.as_integer() == Some(0);
        let indices = if is_trivial { vec![varying.binary(Add, fixed)] } else { vec![varying, fixed] };
        let terms = indices.into_iter().map(|index| Term { index, stride: unit }).collect();
        let guard = narrower.same_type(&access.guard);
        Access { coordinates: Vec::new(), terms, offset: 0, guard, ..*access }
    }

    fn most_bytes(&self, narrower: &Narrower, memory: &Memory) -> i128 {
        let bytes = |elements: i128| elements.saturating_mul(memory.element_size.into());
        match memory.space {
            Space::Global { view: Some(_), .. } if self.assumptions.usual => bytes(SMALL.into()),
            Space::Global { view: Some(_), .. } => i128::MAX,
            Space::Shared => bytes(narrower.known.of(&memory.len).high).min(SHARED_BYTES),
            _ => bytes(narrower.known.of(&memory.len).high),
        }
    }

    fn note_alignment(&mut self, narrower: &Narrower, site: SiteId, access: &Access, terms: &[Term]) {
        let memory = &self.kernel.memories[access.memory];
        let start = match memory.space {
            Space::Global { address, .. } => narrower.known.of(&self.kernel.argument(address)).zeros,
            Space::Shared => shared_alignment(self.kernel).trailing_zeros(),
            Space::Constant(_) => WIDEST.trailing_zeros(),
            // These live in registers.
            Space::Local | Space::Parameter(_) => return,
        };
        let terms = terms.iter().map(|term| narrower.known.of(&term.index).zeros + term.stride.trailing_zeros());
        let proved = self.proofs.aligned.get(&site).map_or(0, |bytes| bytes.trailing_zeros());
        let distance = terms.fold(access.offset.trailing_zeros(), u32::min).max(proved);
        let bytes = 1 << start.max(memory.align.trailing_zeros()).min(distance).min(WIDEST.trailing_zeros());
        let least = self.lowered.alignments.entry((site, access.memory)).or_insert(bytes);
        *least = bytes.min(*least);
        if bytes < piece(access) && piece(access) >= 4 && matches!(memory.space, Space::Global { .. }) {
            self.lowered.misaligned.push(access.memory);
        }
    }
}
