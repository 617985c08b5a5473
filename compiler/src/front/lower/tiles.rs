//! The slots through which `look_back` passes values, as words of 32 bits.

use super::value::Value;
use super::{Lowered, Lowerer};
use crate::front::tree::{Builtin, Ty};
use crate::ir::{BinaryOp, Collective, Expr, Scalar};

fn words_of(scalar: Expr) -> Vec<Expr> {
    let bits = match Scalar::unsigned(scalar.ty.size()) {
        Some(unsigned) if scalar.ty != Scalar::Bool => scalar.bitcast(unsigned),
        _ => scalar,
    };
    let high = (bits.ty.size() > 4).then(|| bits.clone().binary(BinaryOp::Shr, Expr::usize(32)));
    [bits].into_iter().chain(high).map(|word| word.cast(Scalar::U32)).collect()
}

fn from_words(ty: Scalar, words: &mut impl Iterator<Item = Expr>) -> Expr {
    let mut next = || words.next().unwrap_or(Expr::usize(0)).cast(Scalar::U32).cast(Scalar::U64);
    let mut bits = next();
    if ty.size() > 4 {
        bits = bits.binary(BinaryOp::Or, next().binary(BinaryOp::Shl, Expr::usize(32)));
    }
    match Scalar::unsigned(ty.size()) {
        Some(unsigned) if ty != Scalar::Bool => bits.cast(unsigned).bitcast(ty),
        _ => bits.binary(BinaryOp::Ne, Expr::integer(Scalar::U64, 0)),
    }
}

impl Lowerer<'_> {
    /// [`Builtin::LookBack`], [`Builtin::Post`] or [`Builtin::Peek`] for values of type `ty`.
    pub(super) fn slot_operation(&mut self, builtin: Builtin, values: &[Value], ty: &Ty) -> Lowered<Value> {
        use BinaryOp::*;
        let words: Vec<Expr> = self.scalars(&values[0], ty)?.into_iter().flat_map(|(own, _)| words_of(own)).collect();
        let first = values[1].scalar(Scalar::Usize).binary(Mul, Expr::usize(words.len() as u64));
        let place = |word: usize| first.clone().binary(Add, Expr::usize(word as u64));
        match builtin {
            Builtin::LookBack => match first.as_integer().and_then(|words| u32::try_from(words).ok()) {
                Some(words @ 1..) => Ok(self.collective(Collective::LookBack { words }, Vec::new(), None)),
                _ => self.refuse("this looks back on no data, or too much", "give it 1 to 1024 columns of numbers"),
            },
            Builtin::Post => {
                for (index, word) in words.into_iter().enumerate() {
                    self.collective(Collective::Post, vec![place(index), word], None);
                }
                Ok(Value::unit())
            }
            _ => {
                let mut peek = |index| {
                    let operands = vec![place(index), values[2].scalar(Scalar::Bool)];
                    self.collective(Collective::Peek, operands, Some(Scalar::U64)).scalar(Scalar::U64)
                };
                let seen: Vec<Expr> = (0..words.len()).map(&mut peek).collect();
                let is_posted = |word: &Expr| word.clone().binary(Le, Expr::integer(Scalar::U64, u32::MAX.into()));
                let posted = seen.iter().map(is_posted).fold(Expr::boolean(true), |all, one| all.binary(And, one));
                let mut seen = seen.into_iter();
                let value = self.assemble(ty, 0, &mut |_, ty, _| from_words(ty, &mut seen));
                Ok(Value::Parts([Value::Scalar(posted), value].into()))
            }
        }
    }
}
