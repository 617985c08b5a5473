//! Functions and constants: their signatures at a call, and one typed body for each instance.

use super::member::Member;
use super::{Body, Typer, node};
use crate::front::library;
use crate::front::names::{ImplId, ItemId, ScopeId};
use crate::front::text::{extent, name, unsupported};
use crate::front::tree::{self, Builtin, Expr, ExprKind, Extent, FunctionId, Origin, Pattern, Shared, Ty};
use std::rc::Rc;
use syn::{ImplItem, Item, TraitItem};

const MAX_INSTANCES: usize = 10_000;
/// Of expressions and types within one function. It keeps the compiler's stack small.
const MAX_NESTING: usize = 200;

/// The methods of numbers whose signatures in the library are not quite std's, so that the CPU runs the library's.
const UNLIKE_STD: [&str; 5] = ["into", "then", "then_some", "try_from", "try_into"];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Declaration {
    Item(ItemId),
    Member(ImplId, usize),
    /// A trait's default, in an `impl` that leaves it out.
    Provided(ImplId, ItemId, usize),
}

/// The declaration with its generic arguments and the types of its parameters.
pub(super) type InstanceKey = (Declaration, Vec<Ty>);

/// Keeps a declaration's syntax alive while the typer changes.
pub(super) enum Syntax {
    Item(Rc<Item>, usize),
    Impl(Rc<syn::ItemImpl>, usize),
}

pub(super) enum Routine<'a> {
    Function(&'a syn::Signature, &'a syn::Block),
    Constant(&'a syn::Type, &'a syn::Expr),
    Type(&'a syn::Type),
}

/// A function or constant at one use, where some of its types may still be unknown.
#[derive(Clone)]
pub(super) struct Callee {
    declaration: Declaration,
    scope: ScopeId,
    generics: Vec<Ty>,
    origin: Origin,
    /// Set if a call is this builtin and no function at all.
    pub builtin: Option<Builtin>,
    pub takes_self: bool,
    pub parameters: Vec<Ty>,
    pub result: Ty,
    owner: Option<Ty>,
    at: Extent,
}

impl Callee {
    pub fn is_constant(&self) -> bool {
        self.origin == Origin::Constant
    }
}

impl Syntax {
    pub fn routine(&self) -> Option<(&syn::Ident, Routine<'_>)> {
        Some(match self {
            Syntax::Item(item, position) => match &**item {
                Item::Fn(item) => (&item.sig.ident, Routine::Function(&item.sig, &item.block)),
                Item::Const(item) => (&item.ident, Routine::Constant(&item.ty, &item.expr)),
                Item::Trait(item) => match item.items.get(*position)? {
                    TraitItem::Fn(item) => (&item.sig.ident, Routine::Function(&item.sig, item.default.as_ref()?)),
                    TraitItem::Const(item) => (&item.ident, Routine::Constant(&item.ty, &item.default.as_ref()?.1)),
                    _ => return None,
                },
                _ => return None,
            },
            Syntax::Impl(item, position) => match &item.items[*position] {
                ImplItem::Fn(item) => (&item.sig.ident, Routine::Function(&item.sig, &item.block)),
                ImplItem::Const(item) => (&item.ident, Routine::Constant(&item.ty, &item.expr)),
                ImplItem::Type(item) => (&item.ident, Routine::Type(&item.ty)),
                _ => return None,
            },
        })
    }
}

impl Typer {
    pub(super) fn syntax(&self, declaration: Declaration) -> Syntax {
        match declaration {
            Declaration::Item(item) => Syntax::Item(self.names.items[item].syntax.clone(), 0),
            Declaration::Provided(_, item, position) => Syntax::Item(self.names.items[item].syntax.clone(), position),
            Declaration::Member(id, position) => Syntax::Impl(self.names.impls[id].syntax.clone(), position),
        }
    }

    pub(super) fn kernel_callee(&mut self, item: ItemId, scope: ScopeId, at: Extent) -> syn::Result<Callee> {
        self.callee(Declaration::Item(item), scope, None, None, at)
    }

    pub(super) fn item_callee(
        &mut self,
        item: ItemId,
        arguments: &syn::PathArguments,
        at: Extent,
    ) -> syn::Result<Callee> {
        self.callee(Declaration::Item(item), self.names.items[item].scope, None, Some(arguments), at)
    }

    pub(super) fn member_callee(
        &mut self,
        member: Member,
        arguments: &syn::PathArguments,
        at: Extent,
    ) -> syn::Result<Callee> {
        let mut callee = self.callee(member.declaration, member.scope, Some(member.owner), Some(arguments), at)?;
        callee.generics.extend(member.generics);
        Ok(callee)
    }

    /// Without `arguments` the generic parameters are already defined in `outer`.
    fn callee(
        &mut self,
        declaration: Declaration,
        outer: ScopeId,
        owner: Option<Ty>,
        arguments: Option<&syn::PathArguments>,
        at: Extent,
    ) -> syn::Result<Callee> {
        let scope = self.names.child(outer);
        let in_library = self.names.is_library(scope);
        let origin = if in_library { Origin::Library } else { Origin::Author };
        let mut callee = Callee {
            declaration,
            scope,
            generics: Vec::new(),
            origin,
            builtin: None,
            takes_self: false,
            parameters: Vec::new(),
            result: Ty::unit(),
            owner,
            at,
        };
        let syntax = self.syntax(declaration);
        let (signature, block) = match syntax.routine() {
            Some((_, Routine::Function(signature, block))) => (signature, block),
            Some((_, Routine::Constant(ty, _))) => {
                return Ok(Callee { origin: Origin::Constant, result: self.ty(ty, scope)?, ..callee });
            }
            _ => return Err(at.error("a function or a constant is expected, and this is neither")),
        };
        if signature.asyncness.is_some() || signature.abi.is_some() || signature.variadic.is_some() {
            return Err(unsupported(
                signature.ident.span(),
                "a device function cannot be `async` or `extern`",
                "write a plain `fn`",
            ));
        }
        if let Some(arguments) = arguments {
            callee.generics = self.bind_generics(&signature.generics, arguments, self.body.scope, scope)?;
            self.apply_bounds(&signature.generics, scope)?;
        }
        for input in &signature.inputs {
            let (syn::FnArg::Receiver(syn::Receiver { ty, .. }) | syn::FnArg::Typed(syn::PatType { ty, .. })) = input;
            callee.parameters.push(self.ty(ty, scope)?);
        }
        callee.takes_self = signature.receiver().is_some();
        callee.result = self.return_type(&signature.output, scope)?;
        if let syn::ReturnType::Type(_, result) = &signature.output
            && matches!(**result, syn::Type::ImplTrait(_))
            && self.types.kind(&callee.result).is_some()
        {
            let help = "name the type; in place of returning a closure, take its arguments";
            return Err(unsupported(
                extent(result),
                "a device function can return no `impl Trait` but `impl Iterator`",
                help,
            ));
        }
        if in_library {
            match callee.owner.as_ref().and_then(|owner| self.types.scalar(owner)) {
                Some(scalar) if !UNLIKE_STD.iter().any(|method| signature.ident == method) => {
                    callee.origin = Origin::Number(scalar)
                }
                _ => callee.builtin = intrinsic(block),
            }
        }
        Ok(callee)
    }

    /// Makes the call, whose callee is instantiated once the caller's types are settled.
    pub(super) fn make_call(&mut self, callee: Callee, arguments: Vec<Expr>, at: Extent) -> Expr {
        let ty = callee.result.clone();
        if let Some(builtin) = callee.builtin {
            return node(ExprKind::Builtin(builtin, arguments), ty, at);
        }
        self.body.calls.push(callee);
        node(ExprKind::Call(FunctionId::new(self.body.calls.len() - 1), arguments), ty, at)
    }

    pub(super) fn reserve_function(&mut self, at: Extent) -> FunctionId {
        let body =
            node(ExprKind::Assert { condition: None, message: "a constant depends on itself".into() }, Ty::never(), at);
        self.program.functions.push(tree::Function {
            name: String::new(),
            origin: Origin::Library,
            parameters: Vec::new(),
            result: Ty::unit(),
            body,
        })
    }

    fn instance(&mut self, callee: &Callee) -> syn::Result<FunctionId> {
        let types = callee.generics.iter().chain(&callee.parameters).chain([&callee.result]);
        let key = (callee.declaration, types.map(|ty| self.settle(ty, callee.at)).collect::<syn::Result<_>>()?);
        let known = self.instances.get(&key).copied();
        let id = match known {
            Some(id) if !self.program.functions[id].name.is_empty() => return Ok(id),
            Some(id) => id,
            None if self.instances.len() < MAX_INSTANCES => self.reserve_function(callee.at),
            None => {
                let cause = format!("this kernel calls more than {MAX_INSTANCES} different functions");
                return Err(unsupported(callee.at, cause, "split it, and see that no generic function calls itself"));
            }
        };
        self.instances.insert(key, id);
        self.queue.push((id, callee.clone()));
        Ok(id)
    }

    pub(super) fn drain_queue(&mut self) {
        while let Some((id, callee)) = self.queue.pop() {
            if self.program.functions[id].name.is_empty()
                && let Err(error) = self.function(id, &callee)
            {
                self.errors.push(error);
            }
        }
    }

    fn function(&mut self, id: FunctionId, callee: &Callee) -> syn::Result<()> {
        let syntax = self.syntax(callee.declaration);
        let Some((ident, routine)) = syntax.routine() else { return Ok(()) };
        self.program.functions[id].name = name(ident);
        let (parameters, body) = self.in_body(callee.scope, callee.result.clone(), |typer| match routine {
            Routine::Function(signature, block) => typer.function_body(callee, signature, block),
            Routine::Constant(_, value) => Ok((Vec::new(), typer.expect(value, &callee.result)?)),
            Routine::Type(ty) => Err(extent(ty).error("a value is expected here")),
        })?;
        let origin = match (callee.origin, callee.owner.as_ref().and_then(|owner| self.types.scalar(owner))) {
            (Origin::Number(_), Some(settled)) => Origin::Number(settled),
            (origin, _) => origin,
        };
        let result = self.settle(&callee.result, callee.at)?;
        self.program.functions[id] = tree::Function { name: name(ident), origin, parameters, result, body };
        Ok(())
    }

    fn function_body(
        &mut self,
        callee: &Callee,
        signature: &syn::Signature,
        block: &syn::Block,
    ) -> syn::Result<(Vec<Pattern>, Expr)> {
        let mut parameters = Vec::new();
        for (input, ty) in signature.inputs.iter().zip(&callee.parameters) {
            parameters.push(match input {
                syn::FnArg::Typed(typed) => self.pattern(&typed.pat, ty, false)?,
                syn::FnArg::Receiver(receiver) => {
                    let mutable = receiver.reference.is_none() && receiver.mutability.is_some();
                    self.binding(&receiver.self_token.into(), ty, mutable)
                }
            });
        }
        if !self.in_library() {
            self.audit_attributes(block);
        } else if let Some(builtin) = intrinsic(block) {
            let operands = self
                .body
                .locals
                .iter()
                .map(|&local| node(ExprKind::Local(local), self.program.locals[local].ty.clone(), callee.at));
            return Ok((
                parameters,
                node(ExprKind::Builtin(builtin, operands.collect()), callee.result.clone(), callee.at),
            ));
        }
        let body = self.block(block, None, Some(&callee.result))?;
        Ok((parameters, self.coerce(body, &callee.result)?))
    }

    /// Types a body of its own, and then settles every type in it.
    pub(super) fn in_body(
        &mut self,
        scope: ScopeId,
        result: Ty,
        build: impl FnOnce(&mut Self) -> syn::Result<(Vec<Pattern>, Expr)>,
    ) -> syn::Result<(Vec<Pattern>, Expr)> {
        let outer = std::mem::replace(&mut self.body, Body::new(scope, result));
        let (errors, callable) = (self.errors.len(), self.callable.len());
        let typed = build(self).and_then(|(mut parameters, mut body)| {
            // Defaults that stand in for what an error hid would only cause more errors.
            if self.errors.len() == errors {
                self.finish(&mut parameters, &mut body)?;
            }
            Ok((parameters, body))
        });
        self.callable.truncate(callable);
        self.body = outer;
        typed
    }

    fn finish(&mut self, parameters: &mut [Pattern], body: &mut Expr) -> syn::Result<()> {
        self.solve_projections();
        for local in self.body.locals.clone() {
            let declared = &self.program.locals[local];
            self.program.locals[local].ty = self.settle(&declared.ty.clone(), declared.name.span().into())?;
        }
        for (local, syntax) in self.body.shared.clone() {
            let (name, ty) = (name(&self.program.locals[local].name), self.program.locals[local].ty.clone());
            let id = *self
                .shared
                .entry((syntax, ty.clone()))
                .or_insert_with(|| self.program.shared.push(Shared { name, ty }));
            self.program.locals[local].shared = Some(id);
        }
        for id in self.body.closures.clone() {
            let stand_in = node(ExprKind::Closure(id), Ty::unit(), body.extent);
            let closure = &mut self.program.closures[id];
            let (mut parameters, mut body) =
                (std::mem::take(&mut closure.parameters), std::mem::replace(&mut closure.body, stand_in));
            self.settle_all(vec![&mut body], parameters.iter_mut().collect())?;
            let result = self.settle(&self.program.closures[id].result.clone(), body.extent)?;
            let closure = &mut self.program.closures[id];
            (closure.parameters, closure.result, closure.body) = (parameters, result, body);
        }
        self.settle_all(vec![body], parameters.iter_mut().collect())
    }

    fn settle_all<'a>(&mut self, mut exprs: Vec<&'a mut Expr>, mut patterns: Vec<&'a mut Pattern>) -> syn::Result<()> {
        loop {
            let (more_exprs, more_patterns) = if let Some(pattern) = patterns.pop() {
                pattern.ty = self.settle(&pattern.ty, pattern.extent)?;
                pattern.children_mut()
            } else if let Some(expr) = exprs.pop() {
                expr.ty = self.settle(&expr.ty, expr.extent)?;
                match &mut expr.kind {
                    ExprKind::Call(id, _) => *id = self.instance(&self.body.calls[id.index()].clone())?,
                    ExprKind::Print(index, arguments) => {
                        let types = arguments.iter().map(|argument| self.settle(&argument.ty, argument.extent));
                        self.program.prints[*index].arguments = types.collect::<syn::Result<_>>()?;
                    }
                    _ => {}
                }
                expr.children_mut()
            } else {
                return Ok(());
            };
            exprs.extend(more_exprs.into_iter().rev());
            patterns.extend(more_patterns);
        }
    }

    /// Goes one level deeper, within the limit.
    pub(super) fn nested<T>(
        &mut self,
        at: impl FnOnce() -> Extent,
        go: impl FnOnce(&mut Self) -> syn::Result<T>,
    ) -> syn::Result<T> {
        if self.depth >= MAX_NESTING {
            let cause = format!("this is nested more than {MAX_NESTING} levels deep, or defined by itself");
            return Err(unsupported(at(), cause, "give its parts names with `let`"));
        }
        self.depth += 1;
        let result = go(self);
        self.depth -= 1;
        result
    }
}

fn intrinsic(block: &syn::Block) -> Option<Builtin> {
    match block.stmts.as_slice() {
        [syn::Stmt::Expr(syn::Expr::Macro(syn::ExprMacro { mac, .. }), _)] if mac.path.is_ident("intrinsic") => {
            library::intrinsic(&mac.tokens.to_string())
        }
        _ => None,
    }
}
