//! Polynomials with whole coefficients, in one canonical form.

use std::ops::{Add, Mul, Neg, Sub};
use std::rc::Rc;

/// A whole number that is not known. Each has a twin: the same thing as a second thread sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Symbol(u16);

impl Symbol {
    /// How many there can be.
    pub const LIMIT: usize = 32_000;

    pub fn new(index: usize) -> Self {
        Symbol((index as u16 + 1) * 2)
    }

    /// Twins have the same index. A symbol is defined only by those with lower ones.
    pub fn index(self) -> usize {
        self.0 as usize / 2 - 1
    }

    pub fn twin(self) -> Self {
        Symbol(self.0 | 1)
    }

    pub fn is_twin(self) -> bool {
        self.0 & 1 == 1
    }
}

/// A product of at most seven symbols, packed 16 bits each with the greatest lowest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Monomial(u128);

impl Monomial {
    pub const ONE: Monomial = Monomial(0);
    const OVERFLOW: Monomial = Monomial(u128::MAX);

    pub fn as_symbol(self) -> Option<Symbol> {
        if self.0 != 0 && self.0 <= 0xffff { Some(Symbol(self.0 as u16)) } else { None }
    }

    pub fn is_product(self) -> bool {
        self.0 > 0xffff
    }

    /// The sign of `self - other` in their order. `Ord` is slow without optimisation.
    pub fn compare(self, other: Monomial) -> i8 {
        (self.0 > other.0) as i8 - (self.0 < other.0) as i8
    }

    /// What is left after one factor `symbol` is taken out, if there is one.
    pub fn without(self, symbol: Symbol) -> Option<Monomial> {
        let (mut rest, mut shift) = (self.0, 0);
        while rest != 0 && shift < 112 {
            if rest as u16 == symbol.0 {
                return Some(Monomial((rest >> 16 << shift) | (self.0 & ((1 << shift) - 1))));
            }
            (rest, shift) = (rest >> 16, shift + 16);
        }
        None
    }

    fn times(self, other: Monomial) -> Option<Monomial> {
        let (mut a, mut b, mut product, mut shift) = (self.0, other.0, 0, 0);
        while a != 0 || b != 0 {
            if shift == 112 {
                return None;
            }
            let from = if a as u16 >= b as u16 { &mut a } else { &mut b };
            product |= (*from & 0xffff) << shift;
            *from >>= 16;
            shift += 16;
        }
        Some(Monomial(product))
    }

    pub fn factors(self) -> Factors {
        Factors(if self.0 == u128::MAX { 0 } else { self.0 })
    }
}

/// The symbols of a [`Monomial`], greatest first.
pub struct Factors(u128);

impl Iterator for Factors {
    type Item = Symbol;

    fn next(&mut self) -> Option<Symbol> {
        let symbol = self.0 as u16;
        self.0 >>= 16;
        if symbol == 0 { None } else { Some(Symbol(symbol)) }
    }
}

/// Terms in ascending order, none of them zero.
///
/// A result that does not fit is marked as overflowed, and so is all that is computed from it.
/// Nothing may be concluded from such a polynomial.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Poly(Rc<Vec<(Monomial, i128)>>);

/// No coefficient is larger, so that adding two or negating one cannot overflow.
const LARGEST: u128 = 1 << 125;
const MOST_TERMS: usize = 512;

impl From<i128> for Poly {
    fn from(value: i128) -> Self {
        Poly::term(Monomial::ONE, value)
    }
}

impl From<Symbol> for Poly {
    fn from(symbol: Symbol) -> Self {
        Poly::term(Monomial(symbol.0 as u128), 1)
    }
}

fn scale(a: i128, b: i128) -> Option<i128> {
    let product = if b == 1 { a } else { a.checked_mul(b)? };
    if product.unsigned_abs() > LARGEST { None } else { Some(product) }
}

pub fn gcd(mut a: i128, mut b: i128) -> i128 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a.abs()
}

impl Poly {
    pub fn term(monomial: Monomial, coefficient: i128) -> Self {
        match scale(coefficient, 1) {
            Some(0) => Poly(Rc::new(Vec::new())),
            Some(_) => Poly(Rc::new(vec![(monomial, coefficient)])),
            None => Self::overflow(),
        }
    }

    /// The sum of terms in any order.
    pub fn sum(mut terms: Vec<(Monomial, i128)>) -> Self {
        terms.sort_unstable_by_key(|term| term.0.0);
        let mut merged: Vec<(Monomial, i128)> = Vec::with_capacity(terms.len());
        for (monomial, mut coefficient) in terms {
            if merged.last().is_some_and(|last| last.0.0 == monomial.0) {
                coefficient = coefficient.saturating_add(merged.pop().map_or(0, |last| last.1));
            }
            if scale(coefficient, 1).is_none() || monomial.0 == u128::MAX || merged.len() == MOST_TERMS {
                return Self::overflow();
            }
            if coefficient != 0 {
                merged.push((monomial, coefficient));
            }
        }
        Poly(Rc::new(merged))
    }

    fn overflow() -> Self {
        Poly(Rc::new(vec![(Monomial::OVERFLOW, 1)]))
    }

    pub fn overflowed(&self) -> bool {
        matches!(self.terms(), [(Monomial(u128::MAX), _)])
    }

    pub fn terms(&self) -> &[(Monomial, i128)] {
        self.0.as_slice()
    }

    /// The terms apart from the constant.
    pub fn varying(&self) -> &[(Monomial, i128)] {
        match self.terms() {
            [(Monomial(0), _), rest @ ..] => rest,
            all => all,
        }
    }

    pub fn constant(&self) -> i128 {
        if let [(Monomial(0), constant), ..] = self.terms() { *constant } else { 0 }
    }

    pub fn as_constant(&self) -> Option<i128> {
        if self.varying().is_empty() { Some(self.constant()) } else { None }
    }

    pub fn as_symbol(&self) -> Option<Symbol> {
        if let [(monomial, 1)] = self.terms() { monomial.as_symbol() } else { None }
    }

    pub fn is_linear(&self) -> bool {
        if let [.., (last, _)] = self.terms() { !last.is_product() } else { true }
    }

    /// With repeats.
    pub fn symbols(&self) -> impl Iterator<Item = Symbol> {
        self.varying().iter().flat_map(|term| term.0.factors())
    }

    pub fn mentions(&self, symbol: Symbol) -> bool {
        for (monomial, _) in self.varying() {
            if monomial.0 == symbol.0 as u128 || (monomial.0 > 0xffff && monomial.without(symbol).is_some()) {
                return true;
            }
        }
        false
    }

    /// The greatest common divisor of the coefficients apart from the constant; 0 if there is none.
    pub fn content(&self) -> i128 {
        let mut content = 0;
        for (_, coefficient) in self.varying() {
            content = gcd(*coefficient, content);
            if content == 1 {
                break;
            }
        }
        content
    }

    /// `self * a + other * b`.
    pub fn combine(&self, a: i128, other: &Poly, b: i128) -> Poly {
        self.try_combine(a, other, b).unwrap_or_else(Self::overflow)
    }

    fn try_combine(&self, a: i128, other: &Poly, b: i128) -> Option<Poly> {
        let (mut left, mut right) = (self.terms(), other.terms());
        let mut terms = Vec::with_capacity(left.len() + right.len());
        loop {
            let term;
            (term, left, right) = match (left, right) {
                ([], []) => return if terms.len() > MOST_TERMS { None } else { Some(Poly(Rc::new(terms))) },
                ([x, xs @ ..], [y, ys @ ..]) if x.0.0 == y.0.0 => {
                    ((x.0, scale(scale(x.1, a)? + scale(y.1, b)?, 1)?), xs, ys)
                }
                ([x, xs @ ..], [y, ..]) if x.0.0 < y.0.0 => ((x.0, scale(x.1, a)?), xs, right),
                ([x, xs @ ..], []) => ((x.0, scale(x.1, a)?), xs, right),
                (_, [y, ys @ ..]) => ((y.0, scale(y.1, b)?), left, ys),
            };
            if term.0.0 == u128::MAX {
                return None;
            }
            if term.1 != 0 {
                terms.push(term);
            }
        }
    }

    pub fn plus(&self, constant: i128) -> Poly {
        if constant == 0 { self.clone() } else { self + &constant.into() }
    }

    pub fn times(&self, factor: i128) -> Poly {
        if factor == 1 { self.clone() } else { self.combine(factor, &0.into(), 0) }
    }

    /// Divides each coefficient by a positive number, rounding down.
    pub fn floor_div(&self, divisor: i128) -> Poly {
        if divisor == 1 || self.overflowed() {
            return self.clone();
        }
        let terms = self.terms().iter().map(|&(monomial, coefficient)| (monomial, coefficient.div_euclid(divisor)));
        Poly(Rc::new(terms.filter(|term| term.1 != 0).collect()))
    }

    /// The terms that pass `test`, and the others.
    pub fn partition(&self, mut test: impl FnMut(Monomial, i128) -> bool) -> (Poly, Poly) {
        let (passed, failed) = self.terms().iter().partition(|term| test(term.0, term.1));
        (Poly(Rc::new(passed)), Poly(Rc::new(failed)))
    }

    /// `(c, r)` with `self == c * symbol + r`, where `r` does not mention the symbol.
    pub fn split(&self, symbol: Symbol) -> (Poly, Poly) {
        let (mut coefficient, mut rest) = (Vec::new(), Vec::new());
        for &(monomial, factor) in self.terms() {
            match monomial.without(symbol) {
                Some(others) => coefficient.push((others, factor)),
                None => rest.push((monomial, factor)),
            }
        }
        (if coefficient.len() > 1 { Poly::sum(coefficient) } else { Poly(Rc::new(coefficient)) }, Poly(Rc::new(rest)))
    }

    /// `(q, r)` with `self == q * divisor + r`, where `r` has lost the multiples of the divisor's last term.
    pub fn divide(&self, divisor: &Poly) -> (Poly, Poly) {
        let (mut quotient, mut rest) = (Poly::from(0), self.clone());
        let Some(&(leading, factor)) = divisor.terms().last() else { return (quotient, rest) };
        for _ in 0..4 {
            let multiples = rest
                .terms()
                .iter()
                .filter(|term| term.1 % factor == 0)
                .filter_map(|term| Some((leading.factors().try_fold(term.0, Monomial::without)?, term.1 / factor)));
            let more = Poly::sum(multiples.collect());
            if more.terms().is_empty() {
                break;
            }
            rest = &rest - &(&more * divisor);
            quotient = &quotient + &more;
        }
        (quotient, rest)
    }

    pub fn substitute(&self, symbol: Symbol, value: &Poly) -> Poly {
        if !self.mentions(symbol) {
            return self.clone();
        }
        let (coefficient, rest) = self.split(symbol);
        let coefficient = if value.mentions(symbol) { coefficient } else { coefficient.substitute(symbol, value) };
        match coefficient.as_constant() {
            Some(factor) => rest.combine(1, value, factor),
            None => &rest + &(&coefficient * value),
        }
    }

    /// Puts `rename(s)` for every symbol `s` at once.
    pub fn rename(&self, mut rename: impl FnMut(Symbol) -> Symbol) -> Poly {
        if self.overflowed() {
            return self.clone();
        }
        let mut renamed = |monomial: Monomial| {
            let product =
                monomial.factors().try_fold(Monomial::ONE, |so_far, s| so_far.times(Monomial(rename(s).0 as u128)));
            product.unwrap_or(Monomial::OVERFLOW)
        };
        Poly::sum(self.terms().iter().map(|&(monomial, coefficient)| (renamed(monomial), coefficient)).collect())
    }

    /// `None` if a symbol has no value, or on overflow.
    pub fn evaluate(&self, value: &mut impl FnMut(Symbol) -> Option<i128>) -> Option<i128> {
        let mut sum: i128 = 0;
        for &(Monomial(mut factors), mut product) in self.terms() {
            if factors == u128::MAX {
                return None;
            }
            while factors != 0 {
                product = product.checked_mul(value(Symbol(factors as u16))?)?;
                factors >>= 16;
            }
            sum = sum.checked_add(product)?;
        }
        Some(sum)
    }
}

impl Add for &Poly {
    type Output = Poly;

    fn add(self, other: &Poly) -> Poly {
        self.combine(1, other, 1)
    }
}

impl Sub for &Poly {
    type Output = Poly;

    fn sub(self, other: &Poly) -> Poly {
        self.combine(1, other, -1)
    }
}

impl Neg for &Poly {
    type Output = Poly;

    fn neg(self) -> Poly {
        self.times(-1)
    }
}

impl Mul for &Poly {
    type Output = Poly;

    fn mul(self, other: &Poly) -> Poly {
        match (self.as_constant(), other.as_constant()) {
            (Some(factor), _) => return other.times(factor),
            (_, Some(factor)) => return self.times(factor),
            _ => {}
        }
        let pairs = self.terms().iter().flat_map(|a| other.terms().iter().map(move |b| (a, b)));
        let terms: Option<Vec<_>> = pairs.map(|(a, b)| Some((a.0.times(b.0)?, scale(a.1, b.1)?))).collect();
        terms.map_or_else(Poly::overflow, Poly::sum)
    }
}
