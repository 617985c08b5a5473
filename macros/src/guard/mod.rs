//! Code that compiles only if rustc reads an item's names as the front end does. None of it runs.

mod attributes;
mod methods;

pub use attributes::refuse_attributes;

use crate::runtime;
use crate::scope::Uses;
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;

/// The guards of an item, for the scope that it stands in.
pub fn guards(uses: &Uses) -> TokenStream {
    let private = runtime::private();
    let builtins = uses.builtins.values().map(|(name, home)| {
        let home = home.split("::").enumerate().map(|(index, segment)| match (index, segment) {
            (0, runtime::OWN_NAME) => runtime::name(),
            _ => Ident::new(segment, Span::call_site()),
        });
        (quote!(#(::#home)*), name.clone())
    });
    let builtins = same_items(&private, builtins);
    let (skeleton, probes) = (&uses.skeleton, methods::probes(uses.methods.values()));
    quote! {
        #builtins
        #[allow(unused, nonstandard_style, clippy::all, clippy::pedantic)]
        const _: () = {
            use #private::guard;
            fn __skeleton() { #skeleton }
            #probes
        };
    }
}

/// Makes it an error if a name means anything else than its path, in a namespace that both have an item in:
/// rustc calls an import ambiguous if a name from a macro shadows a different item of that name.
pub fn same_items(private: &TokenStream, pairs: impl Iterator<Item = (TokenStream, Ident)>) -> TokenStream {
    let guard = |(path, name): (TokenStream, Ident)| {
        quote! {
            #[allow(unused_imports, deprecated, clippy::all, clippy::pedantic)]
            const _: () = {
                #private::expanded! { use #path as #name; }
                use #name as _;
            };
        }
    };
    pairs.map(guard).collect()
}
