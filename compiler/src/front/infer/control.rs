//! Branches, loops and jumps.

use super::expr::construct;
use super::{Target, Typer, boolean, is_never, node};
use crate::front::text::{extent, name, unsupported};
use crate::front::tree::{Arm, Expr, ExprKind, Extent, LoopId, Pattern, PatternKind, Ty};
use crate::ir::Unroll;
use quote::quote;

impl Typer {
    pub(super) fn condition(&mut self, syntax: &syn::Expr) -> syn::Result<Expr> {
        let condition = self.expect(syntax, &boolean())?;
        Ok(self.with_text(condition, syntax))
    }

    pub(super) fn let_condition(&mut self, syntax: &syn::ExprLet) -> syn::Result<Expr> {
        let value = self.infer(&syntax.expr)?;
        let at = Extent::from(syntax.let_token.span).to(value.extent);
        let pattern = self.pattern(&syntax.pat, &value.ty, true)?;
        Ok(node(ExprKind::Let(Box::new(pattern), Box::new(value)), boolean(), at))
    }

    fn expect_block(&mut self, syntax: &syn::Block, expected: &Ty) -> syn::Result<Box<Expr>> {
        let block =
            self.nested(|| syntax.brace_token.span.join().into(), |typer| typer.block(syntax, None, Some(expected)))?;
        self.coerce(block, expected).map(Box::new)
    }

    pub(super) fn branch(&mut self, syntax: &syn::ExprIf, expected: Option<&Ty>) -> syn::Result<Expr> {
        let ty = match (&syntax.else_branch, expected) {
            (None, _) => Ty::unit(),
            (_, Some(expected)) => expected.clone(),
            (_, None) => self.unknown(),
        };
        let (condition, then) = self.scoped(|typer| {
            Ok::<_, syn::Error>((
                Box::new(typer.condition(&syntax.cond)?),
                typer.expect_block(&syntax.then_branch, &ty)?,
            ))
        })?;
        let otherwise =
            syntax.else_branch.as_ref().map(|(_, otherwise)| self.expect(otherwise, &ty).map(Box::new)).transpose()?;
        let at = Extent::from(syntax.if_token.span).to(otherwise.as_ref().unwrap_or(&then).extent);
        let ty = if is_never(&then) && otherwise.as_deref().is_some_and(is_never) { Ty::never() } else { ty };
        Ok(node(ExprKind::If { condition, then, otherwise }, ty, at))
    }

    pub(super) fn choice(&mut self, syntax: &syn::ExprMatch, expected: Option<&Ty>) -> syn::Result<Expr> {
        let scrutinee = self.infer(&syntax.expr)?;
        let scrutinee = self.with_text(scrutinee, &syntax.expr);
        let ty = expected.cloned().unwrap_or_else(|| self.unknown());
        let mut arms = Vec::new();
        for arm in &syntax.arms {
            arms.push(self.scoped(|typer| {
                let pattern = typer.pattern(&arm.pat, &scrutinee.ty, true)?;
                let guard = arm.guard.as_ref().map(|(_, guard)| typer.condition(guard)).transpose()?;
                Ok::<_, syn::Error>(Arm { pattern, guard, body: typer.expect(&arm.body, &ty)? })
            })?);
        }
        let ty = if arms.iter().all(|arm| is_never(&arm.body)) { Ty::never() } else { ty };
        Ok(node(
            ExprKind::Match(Box::new(scrutinee), arms),
            ty,
            Extent::from(syntax.match_token.span).to(syntax.brace_token.span.join()),
        ))
    }

    /// `value?` is a `match` that returns `None` or the `Err`.
    pub(super) fn attempt(&mut self, syntax: &syn::ExprTry) -> syn::Result<Expr> {
        let value = self.infer(&syntax.expr)?;
        let at = value.extent.to(syntax.question_token.span);
        let (ty, result) = (self.known(&value.ty, at)?, self.body.result.clone());
        let (good, bad) = match self.library_name(&ty).as_deref() {
            Some("Option") => (1, 0),
            Some("Result") => (0, 1),
            _ => return Err(at.error("`?` needs an `Option` or a `Result`")),
        };
        let returned = Ty::new(ty.head.clone(), [self.unknown()].into_iter().chain(ty.arguments[1..].iter().cloned()));
        self.unify(&result, &returned, at)?;
        let pattern = |variant, parts: Vec<Pattern>| Pattern {
            kind: PatternKind::Parts { variant, parts: parts.into_iter().enumerate().collect() },
            ty: ty.clone(),
            extent: at,
        };
        let (bound, body) = self.temporary(ty.inner(), at);
        let (error_patterns, errors) = ty.arguments[1..].iter().map(|error| self.temporary(error, at)).unzip();
        let leave = node(ExprKind::Return(Some(Box::new(construct(bad, errors, returned, at)))), Ty::never(), at);
        let arms = vec![
            Arm { pattern: pattern(good, vec![bound]), guard: None, body },
            Arm { pattern: pattern(bad, error_patterns), guard: None, body: self.with_text(leave, syntax) },
        ];
        Ok(node(ExprKind::Match(Box::new(self.with_text(value, syntax)), arms), ty.inner().clone(), at))
    }

    pub(super) fn open_target(&mut self, label: Option<&syn::Label>, is_loop: bool, ty: Ty) -> LoopId {
        self.labels += 1;
        let id = LoopId(self.labels);
        self.body.targets.push(Target {
            id,
            label: label.map(|label| name(&label.name.ident)),
            is_loop,
            ty,
            left: false,
        });
        id
    }

    /// Whether a `break` leaves it.
    pub(super) fn close_target(&mut self) -> bool {
        self.body.targets.pop().is_some_and(|target| target.left)
    }

    pub(super) fn repetition(&mut self, syntax: &syn::Expr, expected: Option<&Ty>) -> syn::Result<Expr> {
        let (attributes, label, block, keyword, head) = match syntax {
            syn::Expr::ForLoop(syn::ExprForLoop { attrs, label, body, for_token, pat, in_token, expr }) => {
                (attrs, label, body, for_token.span, quote!(#for_token #pat #in_token #expr))
            }
            syn::Expr::While(syn::ExprWhile { attrs, label, body, while_token, cond }) => {
                (attrs, label, body, while_token.span, quote!(#while_token #cond))
            }
            syn::Expr::Loop(syn::ExprLoop { attrs, label, body, loop_token }) => {
                (attrs, label, body, loop_token.span, quote!(#loop_token))
            }
            _ => return self.expr(syntax, expected),
        };
        let unroll = self.unroll(attributes)?;
        let iterator = match syntax {
            syn::Expr::ForLoop(syntax) => {
                Some((&syntax.pat, self.infer(&syntax.expr).and_then(|iterator| self.iterate(iterator))?))
            }
            _ => None,
        };
        let endless = matches!(syntax, syn::Expr::Loop(_));
        let ty = if endless { expected.cloned().unwrap_or_else(|| self.unknown()) } else { Ty::unit() };
        let label = self.open_target(label.as_ref(), true, ty.clone());
        let kind = self.scoped(|typer| {
            if let Some((pattern, iterator)) = iterator {
                let item = typer.types.shallow(&iterator.ty).inner().clone();
                let pattern = Box::new(typer.pattern(pattern, &item, false)?);
                return Ok(ExprKind::For {
                    label,
                    pattern,
                    iterator: Box::new(iterator),
                    unroll,
                    body: typer.expect_block(block, &Ty::unit())?,
                });
            }
            let condition = match syntax {
                syn::Expr::While(syntax) => Some(Box::new(typer.condition(&syntax.cond)?)),
                _ => None,
            };
            Ok::<_, syn::Error>(ExprKind::Loop {
                label,
                condition,
                unroll,
                body: typer.expect_block(block, &Ty::unit())?,
            })
        });
        let ty = if !self.close_target() && endless { Ty::never() } else { ty };
        Ok(self.with_text(node(kind?, ty, Extent::from(keyword).to(extent(&head))), &head))
    }

    fn unroll(&mut self, attributes: &[syn::Attribute]) -> syn::Result<Unroll> {
        let Some(attribute) = attributes.iter().find(|attribute| attribute.path().is_ident("unroll")) else {
            return Ok(Unroll::Default);
        };
        if matches!(attribute.meta, syn::Meta::Path(_)) {
            return Ok(Unroll::Full);
        }
        let ty = self.types.fresh(super::Kind::Integer);
        match self.evaluate(&attribute.parse_args()?, self.body.scope, &ty)? {
            factor @ 1..=1024 => Ok(Unroll::By(factor as u32)),
            _ => Err(unsupported(
                extent(attribute),
                "a loop is unrolled 1 to 1024 times",
                "write `#[unroll]` or `#[unroll(4)]`",
            )),
        }
    }

    pub(super) fn jump(&mut self, syntax: &syn::Expr) -> syn::Result<Expr> {
        let at = extent(syntax);
        let kind = match syntax {
            syn::Expr::Break(jump) => {
                let target = self.target(jump.label.as_ref(), at)?;
                target.left = true;
                let (id, ty) = (target.id, target.ty.clone());
                ExprKind::Break(id, self.carried(jump.expr.as_deref(), &ty, at)?)
            }
            syn::Expr::Continue(jump) => ExprKind::Continue(self.target(jump.label.as_ref(), at)?.id),
            syn::Expr::Return(jump) => {
                ExprKind::Return(self.carried(jump.expr.as_deref(), &self.body.result.clone(), at)?)
            }
            _ => return self.infer(syntax),
        };
        Ok(node(kind, Ty::never(), at))
    }

    fn carried(&mut self, value: Option<&syn::Expr>, ty: &Ty, at: Extent) -> syn::Result<Option<Box<Expr>>> {
        match value {
            Some(value) => Ok(Some(Box::new(self.expect(value, ty)?))),
            None => self.unify(ty, &Ty::unit(), at).map(|()| None),
        }
    }

    fn target(&mut self, label: Option<&syn::Lifetime>, at: Extent) -> syn::Result<&mut Target> {
        let wanted = label.map(|label| name(&label.ident));
        // Two labels of one name may differ in a macro's hygiene, which a proc macro cannot see.
        if wanted.is_some() && self.body.targets.iter().filter(|target| target.label == wanted).count() > 1 {
            return Err(unsupported(at, "two enclosing loops have this label", "give them different names"));
        }
        let fits = |target: &&mut Target| if wanted.is_some() { target.label == wanted } else { target.is_loop };
        self.body.targets.iter_mut().rev().find(fits).ok_or_else(|| at.error("there is no such loop to leave"))
    }
}
