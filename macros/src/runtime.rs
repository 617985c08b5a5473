//! How generated code names the crate `warpproof`.

use proc_macro_crate::{FoundCrate, crate_name};
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;

/// The name under which the front end knows the crate. The crate also has it for itself.
pub const OWN_NAME: &str = "warpproof";

/// The crate's name where the attribute is used, which `Cargo.toml` may have changed.
pub fn name() -> Ident {
    match crate_name(OWN_NAME) {
        Ok(FoundCrate::Name(name)) => Ident::new(&name, Span::call_site()),
        Ok(FoundCrate::Itself) | Err(_) => Ident::new(OWN_NAME, Span::call_site()),
    }
}

/// The module of what only generated code uses.
pub fn private() -> TokenStream {
    let name = name();
    quote!(::#name::__private)
}
