//! Patterns: `let`, `if let` and `match`.

use super::value::{Place, Value};
use super::{Lowered, Lowerer};
use crate::front::text::name;
use crate::front::tree::{self, Arm, LocalId, Pattern, PatternKind, Ty};
use crate::ir::{BinaryOp, Expr, Scalar, UnaryOp};
use std::collections::BTreeSet;

impl<'p> Lowerer<'p> {
    /// What patterns are matched against. A number is read once; of a struct in memory, only what they name.
    pub(super) fn scrutinee(&mut self, expr: &'p tree::Expr) -> Lowered<Place> {
        if expr.ty.scalar().is_some() {
            let value = self.value(expr)?;
            return Ok(Place::Fixed(value.map(&mut |expr| self.small(expr))));
        }
        self.place(expr)
    }

    pub(super) fn let_statement(
        &mut self,
        pattern: &'p Pattern,
        value: &'p tree::Expr,
        otherwise: Option<&'p tree::Expr>,
    ) -> Lowered<()> {
        self.located(value, |this| {
            let is_name = |part: &Pattern| matches!(part.kind, PatternKind::Bind { inner: None, .. });
            let place = match &pattern.kind {
                _ if is_name(pattern) => this.place(value)?,
                // Where every part is named, one wide load serves them all.
                PatternKind::Parts { parts, .. }
                    if parts.len() == this.parts(&value.ty).len() && parts.iter().all(|(_, part)| is_name(part)) =>
                {
                    this.value(value)?.into_place()
                }
                _ => this.scrutinee(value)?,
            };
            let matched = this.matches(pattern, &place)?;
            if let Some(otherwise) = otherwise {
                let failed = matched.unary(UnaryOp::Not);
                this.choose(value, failed, &Ty::unit(), &mut |this, failed| {
                    if failed { this.value(otherwise).map(|_| Value::unit()) } else { Ok(Value::unit()) }
                })?;
            }
            Ok(())
        })
    }

    pub(super) fn arms(
        &mut self,
        scrutinee: &'p tree::Expr,
        place: &Place,
        arms: &'p [Arm],
        ty: &Ty,
    ) -> Lowered<Value> {
        let Some((arm, rest)) = arms.split_first() else { return Ok(Value::Missing) };
        let mut taken = self.matches(&arm.pattern, place)?;
        if let Some(guard) = &arm.guard {
            if may_match_twice(&arm.pattern) && self.may_assign(guard) {
                return self.located(guard, |this| {
                    let cause = "this guard may have effects, and Rust runs it once for each alternative that matches";
                    this.refuse(cause, "write an arm for each alternative")
                });
            }
            let both = self.choose(scrutinee, taken, &Scalar::Bool.into(), &mut |this, matched| {
                if matched { this.value(guard) } else { Ok(Value::Scalar(Expr::boolean(false))) }
            })?;
            taken = both.scalar(Scalar::Bool);
        } else if rest.is_empty() {
            // rustc has seen to it that the arms cover every value.
            taken = Expr::boolean(true);
        }
        self.choose(arm.guard.as_ref().unwrap_or(scrutinee), taken, ty, &mut |this, taken| {
            if taken {
                this.value(&arm.body)
            } else {
                this.step(scrutinee, |this| this.arms(scrutinee, place, rest, ty))
            }
        })
    }

    /// Whether the pattern matches. Its names are bound either way, which is harmless: what does not match is zero.
    pub(super) fn matches(&mut self, pattern: &'p Pattern, place: &Place) -> Lowered<Expr> {
        let ty = &pattern.ty;
        let mut tests = Vec::new();
        match &pattern.kind {
            PatternKind::Wildcard => {}
            PatternKind::Bind { local, by_reference, inner } => {
                if let Some(inner) = inner {
                    tests.push(self.matches(inner, place)?);
                }
                match place {
                    _ if *by_reference => self.bind(*local, &Value::reference(place.clone()))?,
                    Place::Memory(pointer)
                        if pointer.frozen && ty.scalar().is_none() && !self.program.locals[*local].mutable =>
                    {
                        let alias = place.map(&mut |expr| self.stable(expr));
                        self.frame.locals.insert(*local, alias);
                    }
                    _ => self.read(place, ty).and_then(|value| self.bind(*local, &value))?,
                }
            }
            PatternKind::Deref(inner) => {
                let pointee = Self::pointee(&self.read(place, ty)?);
                tests.push(self.matches(inner, &pointee)?);
            }
            PatternKind::Equal(constant) => tests.push(self.compare(place, BinaryOp::Eq, constant)?),
            PatternKind::Range { start, end, inclusive } => {
                let upper = if *inclusive { BinaryOp::Le } else { BinaryOp::Lt };
                for (op, bound) in [(BinaryOp::Ge, start), (upper, end)] {
                    tests.extend(bound.as_ref().map(|bound| self.compare(place, op, bound)).transpose()?);
                }
            }
            PatternKind::Parts { variant, parts } => {
                if let Some(tag) = self.tag(ty, *variant) {
                    let actual = self.read(&self.project(place, ty, 0), &tag.ty.into())?.scalar(tag.ty);
                    tests.push(equal(actual, tag));
                }
                let first = self.first_part(ty, *variant);
                for (position, part) in parts {
                    tests.push(self.matches(part, &self.project(place, ty, first + position))?);
                }
            }
            PatternKind::Or(alternatives) => {
                let mut any = Expr::boolean(false);
                for alternative in alternatives {
                    any = self.small(&any).binary(BinaryOp::Or, self.matches(alternative, place)?);
                }
                tests.push(any);
            }
        }
        Ok(tests.into_iter().fold(Expr::boolean(true), |all, test| all.binary(BinaryOp::And, test)))
    }

    fn compare(&mut self, place: &Place, op: BinaryOp, constant: &'p tree::Expr) -> Lowered<Expr> {
        let (value, wanted) = (self.read(place, &constant.ty)?, self.value(constant)?);
        let mut all = Expr::boolean(true);
        for ((a, _), (b, _)) in
            self.scalars(&value, &constant.ty)?.into_iter().zip(self.scalars(&wanted, &constant.ty)?)
        {
            all =
                all.binary(BinaryOp::And, if a.ty == Scalar::Bool { equal(a, b) } else { self.arithmetic(op, a, b)? });
        }
        Ok(all)
    }

    /// The library's names would mean nothing to the author.
    fn local_name(&self, local: LocalId) -> Option<String> {
        (!self.frame.in_library).then(|| name(&self.program.locals[local].name))
    }

    fn bind(&mut self, local: LocalId, value: &Value) -> Lowered<()> {
        let declared = &self.program.locals[local];
        let place = self.initialised(self.local_name(local).as_deref(), value, &declared.ty, declared.mutable)?;
        self.frame.locals.insert(local, place);
        Ok(())
    }

    /// `let pattern;`
    pub(super) fn declare(&mut self, pattern: &Pattern) -> Lowered<()> {
        match &pattern.kind {
            PatternKind::Bind { local, .. } => {
                let place = self.allocate(self.local_name(*local).as_deref(), &pattern.ty, true)?;
                self.frame.locals.insert(*local, place);
                Ok(())
            }
            PatternKind::Parts { parts, .. } => parts.iter().try_for_each(|(_, part)| self.declare(part)),
            _ => Ok(()),
        }
    }
}

/// Whether a value could match two alternatives of one `|`.
fn may_match_twice(pattern: &Pattern) -> bool {
    match &pattern.kind {
        PatternKind::Bind { inner: Some(inner), .. } | PatternKind::Deref(inner) => may_match_twice(inner),
        PatternKind::Parts { parts, .. } => parts.iter().any(|(_, part)| may_match_twice(part)),
        PatternKind::Or(alternatives) => {
            let mut variants = BTreeSet::new();
            alternatives.iter().any(|alternative| match alternative.kind {
                PatternKind::Equal(_) => false,
                PatternKind::Parts { variant, .. } => !variants.insert(variant) || may_match_twice(alternative),
                _ => true,
            })
        }
        _ => false,
    }
}

fn equal(actual: Expr, wanted: Expr) -> Expr {
    match (wanted.ty, wanted.as_integer()) {
        (Scalar::Bool, Some(1)) => actual,
        (Scalar::Bool, _) => actual.unary(UnaryOp::Not),
        _ => actual.binary(BinaryOp::Eq, wanted),
    }
}
