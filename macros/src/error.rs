//! The errors of the attributes themselves.

use proc_macro2::{Span, TokenStream};
use std::fmt::Display;
use warpproof_compiler::diagnostic::Tag;

pub fn unsupported(span: Span, message: impl Display, help: impl Display) -> syn::Error {
    syn::Error::new(span, format!("[{}] {message}\nhelp: {help}", Tag::Unsupported))
}

pub fn report(errors: impl IntoIterator<Item = syn::Error>) -> TokenStream {
    errors.into_iter().map(syn::Error::into_compile_error).collect()
}
