//! Statements about polynomials. Negation is pushed down to the comparisons.

use super::{Poly, Symbol};
use std::rc::Rc;

/// A set of the conditions on the launch that something rests on, one bit each.
pub type Needs = u64;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Formula {
    Constant(bool),
    NonNegative(Poly),
    Zero(Poly),
    NonZero(Poly),
    All(Rc<[Formula]>),
    Any(Rc<[Formula]>),
}

/// A formula that is true provided that the launch meets `needs`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fact {
    pub formula: Formula,
    pub needs: Needs,
}

impl From<Formula> for Fact {
    fn from(formula: Formula) -> Self {
        Fact { formula, needs: 0 }
    }
}

impl Formula {
    pub const TRUE: Formula = Formula::Constant(true);
    pub const FALSE: Formula = Formula::Constant(false);

    /// Common factors are divided out, which for whole numbers rounds the bound.
    pub fn non_negative(poly: Poly) -> Self {
        match poly.content() {
            0 => Self::Constant(poly.constant() >= 0),
            content => Self::NonNegative(poly.floor_div(content)),
        }
    }

    pub fn zero(poly: Poly) -> Self {
        match poly.content() {
            0 => Self::Constant(poly.constant() == 0),
            content if poly.constant() % content != 0 => Self::FALSE,
            content => {
                let negative = poly.terms().last().is_some_and(|term| term.1 < 0);
                Self::Zero(poly.floor_div(content).times(if negative { -1 } else { 1 }))
            }
        }
    }

    pub fn at_most(a: &Poly, b: &Poly) -> Self {
        Self::non_negative(b - a)
    }

    pub fn less(a: &Poly, b: &Poly) -> Self {
        Self::non_negative((b - a).plus(-1))
    }

    pub fn equal(a: &Poly, b: &Poly) -> Self {
        Self::zero(a - b)
    }

    pub fn all(parts: impl IntoIterator<Item = Formula>) -> Self {
        Self::join(true, &mut parts.into_iter())
    }

    pub fn any(parts: impl IntoIterator<Item = Formula>) -> Self {
        Self::join(false, &mut parts.into_iter())
    }

    fn join(all: bool, parts: &mut dyn Iterator<Item = Formula>) -> Self {
        let mut kept = Vec::new();
        for part in parts {
            match part {
                Self::Constant(value) if value == all => {}
                Self::Constant(_) => return part,
                Self::All(inner) if all => kept.extend_from_slice(&inner),
                Self::Any(inner) if !all => kept.extend_from_slice(&inner),
                _ if kept.contains(&part) => {}
                _ => kept.push(part),
            }
        }
        match kept.len() {
            0 => Self::Constant(all),
            1 => kept.remove(0),
            _ if all => Self::All(kept.into()),
            _ => Self::Any(kept.into()),
        }
    }

    pub fn implies(&self, conclusion: Formula) -> Self {
        Self::any([self.negated(), conclusion])
    }

    pub fn negated(&self) -> Self {
        match self {
            Self::Constant(value) => Self::Constant(!value),
            Self::NonNegative(poly) => Self::NonNegative(poly.combine(-1, &1.into(), -1)),
            Self::Zero(poly) => Self::NonZero(poly.clone()),
            Self::NonZero(poly) => Self::Zero(poly.clone()),
            Self::All(parts) => Self::Any(parts.iter().map(Self::negated).collect()),
            Self::Any(parts) => Self::All(parts.iter().map(Self::negated).collect()),
        }
    }

    /// The formulas that must all hold for this one to.
    pub fn conjuncts(&self) -> &[Formula] {
        match self {
            Self::Constant(true) => &[],
            Self::All(parts) => parts,
            _ => std::slice::from_ref(self),
        }
    }

    /// Rebuilds it with each comparison replaced.
    pub fn map_comparisons(&self, replace: &mut dyn FnMut(&Formula) -> Formula) -> Self {
        match self {
            Self::Constant(_) => self.clone(),
            Self::All(parts) => Self::all(parts.iter().map(|part| part.map_comparisons(replace))),
            Self::Any(parts) => Self::any(parts.iter().map(|part| part.map_comparisons(replace))),
            _ => replace(self),
        }
    }

    pub fn map(&self, change: &mut dyn FnMut(&Poly) -> Poly) -> Self {
        self.map_comparisons(&mut |comparison| match comparison {
            Self::NonNegative(poly) => Self::non_negative(change(poly)),
            Self::Zero(poly) => Self::zero(change(poly)),
            Self::NonZero(poly) => Self::zero(change(poly)).negated(),
            _ => comparison.clone(),
        })
    }

    /// Whether any polynomial in it passes `test`.
    pub fn has(&self, test: &mut dyn FnMut(&Poly) -> bool) -> bool {
        match self {
            Self::Constant(_) => false,
            Self::NonNegative(poly) | Self::Zero(poly) | Self::NonZero(poly) => test(poly),
            Self::All(parts) | Self::Any(parts) => parts.iter().any(|part| part.has(test)),
        }
    }

    /// With repeats.
    pub fn symbols(&self) -> Vec<Symbol> {
        let mut symbols = Vec::new();
        self.has(&mut |poly| {
            symbols.extend(poly.symbols());
            false
        });
        symbols
    }

    /// The number of comparisons.
    pub fn size(&self) -> usize {
        match self {
            Self::All(parts) | Self::Any(parts) => parts.iter().map(Self::size).sum(),
            _ => 1,
        }
    }

    /// `None` if the values that there are do not decide it.
    pub fn evaluate(&self, value: &mut impl FnMut(Symbol) -> Option<i128>) -> Option<bool> {
        match self {
            Self::Constant(value) => Some(*value),
            Self::NonNegative(poly) => Some(poly.evaluate(value)? >= 0),
            Self::Zero(poly) => Some(poly.evaluate(value)? == 0),
            Self::NonZero(poly) => Some(poly.evaluate(value)? != 0),
            Self::All(parts) | Self::Any(parts) => {
                let neutral = matches!(self, Self::All(_));
                let mut result = Some(neutral);
                for part in parts.iter() {
                    match part.evaluate(value) {
                        Some(value) if value != neutral => return Some(value),
                        Some(_) => {}
                        None => result = None,
                    }
                }
                result
            }
        }
    }
}
