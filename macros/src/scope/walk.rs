//! The syntax that opens a scope, binds a name or uses one.

use super::{Meaning, Walk, is_capitalised, is_std_macro, unraw};
use proc_macro2::Ident;
use quote::quote;
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};
use syn::{Expr, Lit, Pat, Path, QSelf, Stmt, Token};
use warpproof_compiler::front::is_std_trait;

type Arguments = Punctuated<Expr, Token![,]>;

impl Walk {
    fn bind(&mut self, pattern: &Pat, refutable: bool) {
        Binder { walk: self, refutable }.visit_pat(pattern);
    }

    fn value(&mut self, name: &Ident) {
        match self.meaning(&unraw(name), |_| true) {
            Some(Meaning::Binding(number)) => self.uses.skeleton.extend(quote!(guard::resolves_to::<#number>(#name);)),
            _ => self.resolve(std::slice::from_ref(name), false),
        }
    }

    /// The segments of `<T>::name` are not looked up in any scope.
    fn qualified(&mut self, qself: &Option<QSelf>, path: &Path) {
        qself.iter().for_each(|qself| self.visit_type(&qself.ty));
        match qself {
            Some(QSelf { position: 0, .. }) => visit::visit_path(self, path),
            Some(_) => self.trait_path(path),
            None => self.visit_path(path),
        }
    }

    /// The names of std's traits are the language's own only where a trait must stand.
    fn trait_path(&mut self, path: &Path) {
        match path.segments.first() {
            Some(first) if is_std_trait(&unraw(&first.ident)) => visit::visit_path(self, path),
            _ => self.visit_path(path),
        }
    }

    /// The arguments of a macro or an attribute: expressions, `name = expression`, and format strings.
    fn arguments(&mut self, arguments: &Arguments) {
        let named = |name: &Ident| {
            arguments.iter().any(
                |other| matches!(other, Expr::Assign(a) if matches!(&*a.left, Expr::Path(p) if p.path.is_ident(name))),
            )
        };
        for argument in arguments {
            match argument {
                Expr::Assign(assignment) => self.visit_expr(&assignment.right),
                Expr::Lit(syn::ExprLit { lit: Lit::Str(format), .. }) => {
                    for placeholder in format.value().replace("{{", "").split('{').skip(1) {
                        let name = placeholder.split(['}', ':']).next().unwrap_or_default().trim();
                        if let Ok(mut name) = syn::parse_str::<Ident>(name)
                            && !named(&name)
                        {
                            name.set_span(format.span());
                            self.value(&name);
                        }
                    }
                }
                _ => self.visit_expr(argument),
            }
        }
    }
}

impl<'ast> Visit<'ast> for Walk {
    fn visit_visibility(&mut self, _: &syn::Visibility) {}

    fn visit_attribute(&mut self, attribute: &syn::Attribute) {
        if (attribute.path().is_ident("shared") || attribute.path().is_ident("unroll"))
            && let Ok(arguments) = attribute.parse_args_with(Arguments::parse_terminated)
        {
            self.arguments(&arguments);
        }
    }

    /// The front end refuses the macros that it does not know.
    fn visit_macro(&mut self, call: &syn::Macro) {
        let Some(last) = call.path.segments.last().map(|segment| &segment.ident) else { return };
        if !is_std_macro(last) {
            return;
        }
        if call.path.get_ident().is_some() {
            self.uses.builtins.entry(format!("{last}!")).or_insert((last.clone(), format!("std::{last}")));
        }
        if last != "matches" {
            return call.parse_body_with(Arguments::parse_terminated).iter().for_each(|all| self.arguments(all));
        }
        let matches = |input: ParseStream| {
            let (value, _) = (input.parse::<Expr>()?, input.parse::<Token![,]>()?);
            let pattern = Pat::parse_multi_with_leading_vert(input)?;
            let guard = input.parse::<Option<Token![if]>>()?.map(|_| input.parse::<Expr>()).transpose()?;
            input.parse::<Option<Token![,]>>().map(|_| (value, pattern, guard))
        };
        if let Ok((value, pattern, guard)) = call.parse_body_with(matches) {
            self.visit_expr(&value);
            self.scoped(|walk| {
                walk.bind(&pattern, true);
                guard.iter().for_each(|guard| walk.visit_expr(guard));
            });
        }
    }

    fn visit_item(&mut self, item: &'ast syn::Item) {
        self.scoped(|walk| visit::visit_item(walk, item));
    }

    fn visit_impl_item(&mut self, item: &'ast syn::ImplItem) {
        self.scoped(|walk| visit::visit_impl_item(walk, item));
    }

    fn visit_trait_item(&mut self, item: &'ast syn::TraitItem) {
        self.scoped(|walk| visit::visit_trait_item(walk, item));
    }

    fn visit_generics(&mut self, generics: &'ast syn::Generics) {
        self.declare_generics(generics);
        visit::visit_generics(self, generics);
    }

    fn visit_pat_type(&mut self, parameter: &'ast syn::PatType) {
        self.visit_type(&parameter.ty);
        self.bind(&parameter.pat, false);
    }

    fn visit_block(&mut self, block: &'ast syn::Block) {
        self.scoped(|walk| {
            for statement in &block.stmts {
                if let Stmt::Item(item) = statement {
                    walk.declare(item, true);
                }
            }
            visit::visit_block(walk, block);
        });
    }

    fn visit_local(&mut self, local: &'ast syn::Local) {
        local.attrs.iter().for_each(|attribute| self.visit_attribute(attribute));
        local.init.iter().for_each(|init| self.visit_local_init(init));
        self.bind(&local.pat, local.init.as_ref().is_some_and(|init| init.diverge.is_some()));
    }

    fn visit_arm(&mut self, arm: &'ast syn::Arm) {
        self.scoped(|walk| {
            walk.bind(&arm.pat, true);
            arm.guard.iter().for_each(|(_, guard)| walk.visit_expr(guard));
            walk.visit_expr(&arm.body);
        });
    }

    fn visit_expr(&mut self, expr: &'ast Expr) {
        match expr {
            Expr::Let(binding) => {
                self.visit_expr(&binding.expr);
                self.bind(&binding.pat, true);
            }
            Expr::If(choice) => {
                self.scoped(|walk| {
                    walk.visit_expr(&choice.cond);
                    walk.visit_block(&choice.then_branch);
                });
                choice.else_branch.iter().for_each(|(_, otherwise)| self.visit_expr(otherwise));
            }
            Expr::ForLoop(each) => {
                each.attrs.iter().for_each(|attribute| self.visit_attribute(attribute));
                self.visit_expr(&each.expr);
                self.scoped(|walk| {
                    walk.bind(&each.pat, false);
                    walk.visit_block(&each.body);
                });
            }
            Expr::While(_) => self.scoped(|walk| visit::visit_expr(walk, expr)),
            Expr::Closure(closure) => self.scoped(|walk| {
                closure.inputs.iter().for_each(|input| walk.bind(input, false));
                walk.visit_return_type(&closure.output);
                walk.visit_expr(&closure.body);
            }),
            Expr::MethodCall(call) => {
                self.uses.methods.entry(unraw(&call.method)).or_insert(call.method.clone());
                visit::visit_expr(self, expr);
            }
            _ => visit::visit_expr(self, expr),
        }
    }

    fn visit_expr_path(&mut self, expr: &'ast syn::ExprPath) {
        match expr.path.get_ident() {
            Some(name) if expr.qself.is_none() => self.value(name),
            _ => self.qualified(&expr.qself, &expr.path),
        }
    }

    fn visit_trait_bound(&mut self, bound: &'ast syn::TraitBound) {
        self.trait_path(&bound.path);
    }

    fn visit_item_impl(&mut self, item: &'ast syn::ItemImpl) {
        self.visit_generics(&item.generics);
        item.trait_.iter().for_each(|(_, path, _)| self.trait_path(path));
        self.visit_type(&item.self_ty);
        item.items.iter().for_each(|member| self.visit_impl_item(member));
    }

    fn visit_type_path(&mut self, ty: &'ast syn::TypePath) {
        self.qualified(&ty.qself, &ty.path);
    }

    fn visit_path(&mut self, path: &'ast Path) {
        let segments: Vec<Ident> = path.segments.iter().map(|segment| segment.ident.clone()).collect();
        self.resolve(&segments, path.leading_colon.is_some());
        visit::visit_path(self, path);
    }
}

/// Walks one pattern.
struct Binder<'a> {
    walk: &'a mut Walk,
    refutable: bool,
}

impl<'ast> Visit<'ast> for Binder<'_> {
    fn visit_pat_ident(&mut self, pattern: &'ast syn::PatIdent) {
        let name = &pattern.ident;
        let is_lone = pattern.by_ref.is_none() && pattern.mutability.is_none() && pattern.subpat.is_none();
        let is_constant = matches!(self.walk.meaning(&unraw(name), |_| true), Some(Meaning::Constant));
        if is_lone && (is_constant || self.refutable && is_capitalised(name)) {
            return self.walk.resolve(std::slice::from_ref(name), false);
        }
        // With `mut`, rustc refuses the name of a constant or a unit struct, where it would else match on it.
        self.walk.bindings += 1;
        let number = self.walk.bindings;
        self.walk.name(name, Meaning::Binding(number));
        self.walk.uses.skeleton.extend(quote!(let mut #name = guard::Binding::<#number>;));
        visit::visit_pat_ident(self, pattern);
    }

    fn visit_path(&mut self, path: &'ast Path) {
        self.walk.visit_path(path);
    }

    fn visit_expr_path(&mut self, path: &'ast syn::ExprPath) {
        self.walk.qualified(&path.qself, &path.path);
    }

    fn visit_type(&mut self, ty: &'ast syn::Type) {
        self.walk.visit_type(ty);
    }

    fn visit_attribute(&mut self, _: &syn::Attribute) {}

    fn visit_macro(&mut self, _: &syn::Macro) {}
}
