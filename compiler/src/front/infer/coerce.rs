//! The conversions that rustc makes without being asked.

use super::unify::Kind;
use super::{Typer, is_never, node};
use crate::front::text::unsupported;
use crate::front::tree::{Builtin, Expr, ExprKind, Head, Ty};

impl Typer {
    pub(super) fn coerce(&mut self, mut expr: Expr, expected: &Ty) -> syn::Result<Expr> {
        let expected = self.types.shallow(expected);
        if is_never(&expr) {
            return Ok(expr);
        }
        if expected.head == Head::Iterator {
            expr = self.iterate(expr)?;
        }
        if expected.is_reference() && self.types.kind(expected.inner()) != Some(Kind::Any) {
            let target = self.types.shallow(expected.inner());
            while !target.is_reference() && self.pointee(&expr).is_some_and(|pointee| pointee.is_reference()) {
                expr = self.dereference(expr);
            }
            if let Some(array) =
                self.pointee(&expr).filter(|pointee| pointee.head == Head::Array && target.head == Head::Slice)
            {
                let (ty, at) = (
                    Ty::new(Head::Slice, [array.inner().clone()]).reference(expected.head == Head::RefMut),
                    expr.extent,
                );
                expr = node(ExprKind::Unsize(Box::new(expr)), ty, at);
            }
        }
        self.unify(&expected, &expr.ty, expr.extent)?;
        Ok(expr)
    }

    pub(super) fn pointee(&self, expr: &Expr) -> Option<Ty> {
        let ty = self.types.shallow(&expr.ty);
        ty.is_reference().then(|| self.types.shallow(ty.inner()))
    }

    /// `*expr` if it is a reference.
    pub(super) fn dereference(&self, expr: Expr) -> Expr {
        let Some(pointee) = self.pointee(&expr) else { return expr };
        let at = expr.extent;
        node(ExprKind::Deref(Box::new(expr)), pointee, at)
    }

    /// Follows references to a place whose type is known.
    pub(super) fn peel(&mut self, mut expr: Expr) -> syn::Result<Expr> {
        loop {
            expr.ty = self.known(&expr.ty, expr.extent)?;
            if !expr.ty.is_reference() {
                return Ok(expr);
            }
            expr = self.dereference(expr);
        }
    }

    pub(super) fn borrow(&self, place: Expr, mutable: bool) -> Expr {
        let (ty, at) = (place.ty.clone().reference(mutable), place.extent);
        node(ExprKind::Borrow(Box::new(place)), ty, at)
    }

    /// `IntoIterator::into_iter`.
    pub(super) fn iterate(&mut self, expr: Expr) -> syn::Result<Expr> {
        let (ty, at) = (self.known(&expr.ty, expr.extent)?, expr.extent);
        match (&ty.head, self.library_name(&ty).as_deref()) {
            (Head::Iterator, _) => Ok(expr),
            (_, Some(range @ ("Range" | "RangeInclusive"))) => {
                let builtin = Builtin::Iterate { inclusive: range == "RangeInclusive" };
                Ok(node(ExprKind::Builtin(builtin, vec![expr]), Ty::new(Head::Iterator, [ty.inner().clone()]), at))
            }
            (Head::Array, _) => self.library_call("elements", vec![expr], at),
            _ if self.pointee(&expr).is_some_and(|pointee| matches!(pointee.head, Head::Slice | Head::Array)) => {
                self.method(expr, &syn::Ident::new("iter", at.first), &syn::PathArguments::None, &[], at)
            }
            _ => Err(unsupported(
                at,
                format!("`{}` cannot be iterated on the device", self.types.show(&ty)),
                "loop over a range, a slice or an array",
            )),
        }
    }
}
