//! Refuses the attributes that could make rustc compile something else than what the front end has read.
//! Those inside a body are the front end's to judge.

use crate::error::unsupported;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Attribute, Item};

/// Attributes, and tools with attributes, that change nothing that a kernel can observe, or that the front end reads.
const HARMLESS: &[&str] = &[
    "allow",
    "automatically_derived",
    "clippy",
    "cold",
    "deny",
    "deprecated",
    "derive",
    "diagnostic",
    "doc",
    "expect",
    "forbid",
    "inline",
    "must_use",
    "non_exhaustive",
    "repr",
    "rustfmt",
    "track_caller",
    "warn",
];

pub fn refuse_attributes(item: &Item) -> Vec<syn::Error> {
    let mut search = Search { errors: Vec::new(), only_inert: false };
    search.visit_item(item);
    search.errors
}

struct Search {
    errors: Vec<syn::Error>,
    /// On a field or a variant no attribute can be a macro.
    only_inert: bool,
}

impl Search {
    fn inert(&mut self, visit: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.only_inert, true);
        visit(self);
        self.only_inert = outer;
    }
}

impl<'ast> Visit<'ast> for Search {
    fn visit_block(&mut self, _: &syn::Block) {}

    fn visit_expr(&mut self, _: &syn::Expr) {}

    fn visit_field(&mut self, field: &'ast syn::Field) {
        self.inert(|search| visit::visit_field(search, field));
    }

    fn visit_variant(&mut self, variant: &'ast syn::Variant) {
        self.inert(|search| visit::visit_variant(search, variant));
    }

    fn visit_attribute(&mut self, attribute: &Attribute) {
        let Some(name) = attribute.path().segments.first().map(|first| first.ident.to_string()) else { return };
        let mut packed_or_rust = false;
        if name == "repr" {
            let words = attribute.meta.require_list().map(|list| list.tokens.to_string()).unwrap_or_default();
            packed_or_rust = words.contains("packed") || words.contains("Rust");
        }
        let (message, help) = match &*name {
            "cfg" | "cfg_attr" => (
                format!("`{name}` cannot stand inside device code, which is read before rustc evaluates it"),
                "put it on the whole item, above the `gpu_` attribute",
            ),
            _ if packed_or_rust => {
                ("a device type cannot have this layout".to_owned(), "remove it, and the type gets the layout of C")
            }
            _ if self.only_inert || HARMLESS.contains(&&*name) => return,
            _ => (
                format!("`#[{name}]` might change this item after it has been checked"),
                "remove it, or put it above the `gpu_` attribute of the item, so that it is expanded first",
            ),
        };
        self.errors.push(unsupported(attribute.path().span(), message, help));
    }
}
