//! Generic parameters, their arguments and their bounds; constants in types.

use super::{Typer, node};
use crate::front::attribute::parameter_name;
use crate::front::lower;
use crate::front::names::{Bound, Meaning, ScopeId};
use crate::front::text::{extent, name, unsupported};
use crate::front::tree::{ExprKind, Head, Ty};
use syn::punctuated::Punctuated;
use syn::{GenericArgument, GenericParam, PathArguments, Token, TypeParamBound};

type Bounds = Punctuated<TypeParamBound, Token![+]>;

impl Typer {
    /// Defines the parameters in `inner`: as the `arguments` written in `outer` say, or as unknown types.
    pub(super) fn bind_generics(
        &mut self,
        generics: &syn::Generics,
        arguments: &PathArguments,
        outer: ScopeId,
        inner: ScopeId,
    ) -> syn::Result<Vec<Ty>> {
        let mut written = type_arguments(arguments);
        let mut types = Vec::new();
        for parameter in generics.params.iter().filter(|parameter| parameter_name(parameter).is_some()) {
            types.push(match (written.next(), parameter) {
                (Some(argument), _) => self.generic_argument(argument, parameter, outer, inner)?,
                (None, GenericParam::Type(syn::TypeParam { default: Some(default), .. })) => self.ty(default, inner)?,
                (None, GenericParam::Const(syn::ConstParam { ty, default: Some(default), .. }))
                    if !arguments.is_none() =>
                {
                    let ty = self.ty(ty, inner)?;
                    self.constant(default, inner, &ty)?
                }
                (None, _) => self.unknown(),
            });
        }
        self.define_generics(generics, &types, inner)?;
        Ok(types)
    }

    pub(super) fn generic_argument(
        &mut self,
        argument: &GenericArgument,
        parameter: &GenericParam,
        outer: ScopeId,
        inner: ScopeId,
    ) -> syn::Result<Ty> {
        match (parameter, argument) {
            (GenericParam::Const(parameter), _) => {
                let ty = self.ty(&parameter.ty, inner)?;
                self.constant(&syn::parse2(quote::quote!(#argument))?, outer, &ty)
            }
            (_, GenericArgument::Type(ty)) => self.ty(ty, outer),
            _ => Err(extent(argument).error("a type is expected here")),
        }
    }

    pub(super) fn meaning_of(
        &mut self,
        parameter: &GenericParam,
        argument: Ty,
        scope: ScopeId,
    ) -> syn::Result<Meaning> {
        let GenericParam::Const(parameter) = parameter else { return Ok(Meaning::Type(argument, Vec::new())) };
        let scalar = self.ty(&parameter.ty, scope)?.scalar();
        Ok(Meaning::Const(
            argument,
            scalar.ok_or_else(|| extent(&parameter.ty).error("an integer or `bool` is expected here"))?,
        ))
    }

    pub(super) fn define_generics(
        &mut self,
        generics: &syn::Generics,
        types: &[Ty],
        scope: ScopeId,
    ) -> syn::Result<()> {
        let parameters =
            generics.params.iter().filter_map(|parameter| Some((parameter, name(parameter_name(parameter)?))));
        for ((parameter, name), ty) in parameters.zip(types) {
            let meaning = self.meaning_of(parameter, ty.clone(), scope)?;
            self.names.define(scope, name, meaning);
        }
        Ok(())
    }

    /// Applies the bounds of parameters that `scope` already defines.
    pub(super) fn apply_bounds(&mut self, generics: &syn::Generics, scope: ScopeId) -> syn::Result<()> {
        let inline = generics.type_params().map(|parameter| (&parameter.ident, &parameter.bounds));
        let clauses =
            generics.where_clause.iter().flat_map(|clause| &clause.predicates).filter_map(
                |predicate| match predicate {
                    syn::WherePredicate::Type(syn::PredicateType {
                        bounded_ty: syn::Type::Path(path), bounds, ..
                    }) => Some((path.path.get_ident()?, bounds)),
                    _ => None,
                },
            );
        for (ident, bounds) in inline.chain(clauses) {
            if let Some((Meaning::Type(ty, mut known), _)) = self.names.lookup(scope, &[name(ident)], false) {
                known.extend(self.bounds(&ty, bounds, scope)?);
                self.names.define(scope, name(ident), Meaning::Type(ty, known));
            }
        }
        Ok(())
    }

    /// Learns what `Fn` and `Iterator` bounds say about `ty`, and gives the other traits with their supertraits.
    pub(super) fn bounds(&mut self, ty: &Ty, bounds: &Bounds, scope: ScopeId) -> syn::Result<Vec<Bound>> {
        let mut traits = Vec::new();
        for bound in bounds {
            let TypeParamBound::Trait(bound) = bound else { continue };
            let Some(last) = bound.path.segments.last() else { continue };
            match &last.arguments {
                PathArguments::Parenthesized(call) => {
                    let mut signature =
                        call.inputs.iter().map(|input| self.ty(input, scope)).collect::<syn::Result<Vec<Ty>>>()?;
                    signature.push(self.return_type(&call.output, scope)?);
                    self.callable.push((ty.clone(), signature));
                }
                PathArguments::AngleBracketed(list) if last.ident == "Iterator" => {
                    if let Some(GenericArgument::AssocType(item)) = list.args.first() {
                        let iterator = Ty::new(Head::Iterator, [self.ty(&item.ty, scope)?]);
                        self.unify(ty, &iterator, extent(bound))?;
                    }
                }
                _ => traits.extend(self.trait_bounds(ty, &bound.path, scope)?),
            }
        }
        Ok(traits)
    }

    /// The trait at `path`, and then its supertraits.
    pub(super) fn trait_bounds(&mut self, ty: &Ty, path: &syn::Path, scope: ScopeId) -> syn::Result<Vec<Bound>> {
        let Some(last) = path.segments.last() else { return Ok(Vec::new()) };
        if let Ok((Meaning::Item(item), 0)) = self.names.resolve(scope, path) {
            let declared = self.names.items[item].clone();
            if let syn::Item::Trait(syntax) = &*declared.syntax {
                let inner = self.names.child(declared.scope);
                self.names.define(inner, "Self".into(), Meaning::Type(ty.clone(), Vec::new()));
                let arguments = self.bind_generics(&syntax.generics, &last.arguments, scope, inner)?;
                let mut all = vec![Bound { name: name(&syntax.ident), arguments }];
                all.extend(self.nested(|| extent(path), |typer| typer.bounds(ty, &syntax.supertraits, inner))?);
                return Ok(all);
            }
        }
        let mut arguments = Vec::new();
        for argument in type_arguments(&last.arguments) {
            if let GenericArgument::Type(argument) = argument {
                arguments.push(self.ty(argument, scope)?);
            }
        }
        // `Float` brings `Scalar`'s members.
        let implied = (last.ident == "Float").then(|| Bound { name: "Scalar".into(), arguments: Vec::new() });
        Ok([Bound { name: name(&last.ident), arguments }].into_iter().chain(implied).collect())
    }

    pub(super) fn return_type(&mut self, output: &syn::ReturnType, scope: ScopeId) -> syn::Result<Ty> {
        match output {
            syn::ReturnType::Default => Ok(Ty::unit()),
            syn::ReturnType::Type(_, ty) => self.ty(ty, scope),
        }
    }

    /// A constant in a type. It may be a const parameter whose value is not known yet.
    pub(super) fn constant(&mut self, syntax: &syn::Expr, scope: ScopeId, ty: &Ty) -> syn::Result<Ty> {
        match syntax {
            syn::Expr::Infer(_) => return Ok(self.unknown()),
            syn::Expr::Group(inner) => return self.constant(&inner.expr, scope, ty),
            syn::Expr::Path(path) if path.qself.is_none() => {
                if let (Meaning::Const(value, _), 0) = self.names.resolve(scope, &path.path)? {
                    return Ok(value);
                }
            }
            _ => {}
        }
        self.evaluate(syntax, scope, ty).map(Ty::constant)
    }

    /// The value of a constant integer expression.
    pub(super) fn evaluate(&mut self, syntax: &syn::Expr, scope: ScopeId, ty: &Ty) -> syn::Result<i128> {
        if let syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Int(literal), .. }) = syntax {
            return Ok(literal.base10_parse::<u64>()?.into());
        }
        let errors = self.errors.len();
        let waiting = std::mem::take(&mut self.queue);
        let typed = self.in_body(scope, ty.clone(), |typer| Ok((Vec::new(), typer.expect(syntax, ty)?)));
        self.drain_queue();
        self.queue = waiting;
        if let Some(error) = self.errors.drain(errors..).next() {
            return Err(error);
        }
        let (_, expr) = typed?;
        lower::constant_integer(&self.program, &expr)
    }

    /// A const parameter as a value.
    pub(super) fn const_parameter(
        &mut self,
        value: &Ty,
        scalar: crate::ir::Scalar,
        at: super::Extent,
    ) -> syn::Result<super::Expr> {
        match self.types.shallow(value).head {
            Head::Const(value) => Ok(node(ExprKind::Integer(value), scalar.into(), at)),
            _ => Err(unsupported(
                at,
                "the value of this const parameter is not known here",
                "give it at the call: `name::<4>(...)`",
            )),
        }
    }
}

/// The written arguments that are types or constants.
pub(super) fn type_arguments(arguments: &PathArguments) -> impl Iterator<Item = &GenericArgument> {
    let list = match arguments {
        PathArguments::AngleBracketed(list) => Some(&list.args),
        _ => None,
    };
    list.into_iter()
        .flatten()
        .filter(|argument| matches!(argument, GenericArgument::Type(_) | GenericArgument::Const(_)))
}
