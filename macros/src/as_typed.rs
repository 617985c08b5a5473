//! Turns device code as it was typed into plain Rust, for rustc's checks and for the editor.

use crate::runtime;
use quote::quote_spanned;
use syn::spanned::Spanned;
use syn::visit::Visit;
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Expr, Item, Pat, Stmt, Type, parse_quote, parse_quote_spanned};

/// Replaces `#[shared]` and `#[unroll]`, which rustc does not know.
pub fn rewrite(item: &mut Item) {
    Rewrite { generic_constants: Vec::new(), has_shared: false }.visit_item_mut(item);
}

struct Rewrite {
    generic_constants: Vec<syn::Ident>,
    has_shared: bool,
}

fn take(attributes: &mut Vec<Attribute>, name: &str) -> Option<Attribute> {
    attributes.extract_if(.., |attribute| attribute.path().is_ident(name)).last()
}

/// The expression of `#[name(expression)]` or `#[name(key = expression)]`, as a statement that uses it.
fn argument(attribute: &Attribute) -> Option<Stmt> {
    let value = match attribute.parse_args::<Expr>().ok()? {
        Expr::Assign(assignment) => *assignment.right,
        value => value,
    };
    Some(parse_quote!(let _ = #value;))
}

impl Rewrite {
    /// Whether rustc would refuse `len` as the length of an array. The front end gives the better error for one that
    /// is no constant, and can evaluate one with generic parameters.
    fn is_beyond_rustc(&self, len: &Expr) -> bool {
        struct Search<'a>(&'a [syn::Ident], bool);
        impl<'ast> Visit<'ast> for Search<'_> {
            fn visit_expr(&mut self, expr: &'ast Expr) {
                match expr {
                    Expr::Call(call) => call.args.iter().for_each(|argument| self.visit_expr(argument)),
                    Expr::Field(field) if matches!(*field.base, Expr::Call(_)) => self.1 = true,
                    Expr::Path(path) => {
                        let varies = |name: &syn::Ident| {
                            self.0.contains(name) || name.to_string().starts_with(char::is_lowercase)
                        };
                        self.1 |= path.path.get_ident().is_some_and(varies);
                    }
                    _ => syn::visit::visit_expr(self, expr),
                }
            }
        }
        let constants = if matches!(len, Expr::Path(_)) { &[] } else { &self.generic_constants[..] };
        let mut search = Search(constants, false);
        search.visit_expr(len);
        search.1
    }

    /// Gives the declaration a value. Returns statements that use what it no longer holds.
    fn shared(&mut self, local: &mut syn::Local, attribute: &Attribute) -> Vec<Stmt> {
        self.has_shared = true;
        let mut uses: Vec<Stmt> = argument(attribute).into_iter().collect();
        if let Pat::Type(syn::PatType { ty, .. }) = &mut local.pat {
            match &**ty {
                Type::Slice(slice) => **ty = parse_quote!(::std::boxed::Box<#slice>),
                Type::Array(syn::TypeArray { elem, len, .. }) if self.is_beyond_rustc(len) => {
                    uses.push(parse_quote!(let _ = #len;));
                    **ty = parse_quote!(::std::boxed::Box<[#elem]>);
                }
                _ => {}
            }
        }
        let private = runtime::private();
        let value = quote_spanned!(attribute.span()=> #private::guard::shared());
        let init =
            syn::LocalInit { eq_token: Default::default(), expr: Box::new(Expr::Verbatim(value)), diverge: None };
        local.init.get_or_insert(init);
        uses
    }

    fn function(&mut self, attributes: &mut Vec<Attribute>, body: &mut syn::Block) {
        let outer = std::mem::take(&mut self.has_shared);
        self.visit_block_mut(body);
        // Indices and long parameter lists are the idiom here, and what one thread writes another reads.
        attributes.insert(0, parse_quote!(#[allow(clippy::needless_range_loop, clippy::too_many_arguments)]));
        if std::mem::replace(&mut self.has_shared, outer) {
            let span = body.brace_token.span.open();
            attributes.insert(0, parse_quote_spanned!(span=> #[allow(unused_mut, unused_assignments)]));
        }
    }
}

impl VisitMut for Rewrite {
    fn visit_generics_mut(&mut self, generics: &mut syn::Generics) {
        self.generic_constants.extend(generics.const_params().map(|parameter| parameter.ident.clone()));
    }

    fn visit_item_fn_mut(&mut self, function: &mut syn::ItemFn) {
        self.visit_generics_mut(&mut function.sig.generics);
        self.function(&mut function.attrs, &mut function.block);
    }

    fn visit_impl_item_fn_mut(&mut self, function: &mut syn::ImplItemFn) {
        self.visit_generics_mut(&mut function.sig.generics);
        self.function(&mut function.attrs, &mut function.block);
    }

    fn visit_trait_item_fn_mut(&mut self, function: &mut syn::TraitItemFn) {
        self.visit_generics_mut(&mut function.sig.generics);
        function.default.iter_mut().for_each(|body| self.function(&mut function.attrs, body));
    }

    fn visit_block_mut(&mut self, block: &mut syn::Block) {
        for mut statement in std::mem::take(&mut block.stmts) {
            if let Stmt::Local(local) = &mut statement
                && let Some(attribute) = take(&mut local.attrs, "shared")
            {
                block.stmts.extend(self.shared(local, &attribute));
            }
            self.visit_stmt_mut(&mut statement);
            block.stmts.push(statement);
        }
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if let Expr::ForLoop(syn::ExprForLoop { attrs, body, .. })
        | Expr::While(syn::ExprWhile { attrs, body, .. })
        | Expr::Loop(syn::ExprLoop { attrs, body, .. }) = expr
        {
            body.stmts.splice(..0, take(attrs, "unroll").as_ref().and_then(argument));
        }
        visit_mut::visit_expr_mut(self, expr);
    }

    /// Where they do not belong the front end says so.
    fn visit_attributes_mut(&mut self, attributes: &mut Vec<Attribute>) {
        take(attributes, "shared");
        take(attributes, "unroll");
    }
}
