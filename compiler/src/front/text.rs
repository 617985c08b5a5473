//! Where a piece of syntax is, how it was written, and errors that point at it.

use super::tree::Extent;
use crate::diagnostic::Tag;
use proc_macro2::{Delimiter, LineColumn, Span, TokenStream, TokenTree};
use quote::ToTokens;
use std::fmt::Display;
use syn::ext::IdentExt;

/// Longer source text is cut short in messages.
const MAX_TEXT: usize = 160;

pub fn tagged(tag: Tag, at: impl Into<Extent>, cause: impl Display, help: impl Display) -> syn::Error {
    at.into().error(format!("[{tag}] {cause}\nhelp: {help}"))
}

pub fn unsupported(at: impl Into<Extent>, cause: impl Display, help: impl Display) -> syn::Error {
    tagged(Tag::Unsupported, at, cause, help)
}

/// An identifier as rustc compares it: `r#type` is `type`.
pub fn name(ident: &syn::Ident) -> String {
    ident.unraw().to_string()
}

pub fn extent(syntax: &impl ToTokens) -> Extent {
    let mut spans = syntax.to_token_stream().into_iter().map(|token| token.span());
    let first = spans.next().unwrap_or_else(Span::call_site);
    Extent { first, last: spans.last().unwrap_or(first) }
}

/// The tokens on one line, with a space wherever the author left a gap.
pub fn source_text(syntax: &impl ToTokens) -> String {
    let mut writer = Writer { text: String::new(), end: None };
    writer.stream(syntax.to_token_stream());
    if writer.text.len() > MAX_TEXT {
        writer.text.truncate(writer.text.floor_char_boundary(MAX_TEXT));
        writer.text.push_str(" ...");
    }
    writer.text
}

struct Writer {
    text: String,
    end: Option<LineColumn>,
}

impl Writer {
    fn stream(&mut self, tokens: TokenStream) {
        for token in tokens {
            if self.text.len() > MAX_TEXT {
                return;
            }
            let TokenTree::Group(group) = token else {
                self.token(&token.to_string(), token.span());
                continue;
            };
            let (open, close) = match group.delimiter() {
                Delimiter::Parenthesis => ("(", ")"),
                Delimiter::Bracket => ("[", "]"),
                Delimiter::Brace => ("{", "}"),
                Delimiter::None => ("", ""),
            };
            self.token(open, group.span_open());
            self.stream(group.stream());
            self.token(close, group.span_close());
        }
    }

    fn token(&mut self, text: &str, span: Span) {
        if text.is_empty() {
            return;
        }
        // syn gives both delimiters of a group the span of the whole, so their own places are lost.
        let (opens, closes) = (matches!(text, "(" | "["), matches!(text, ")" | "]"));
        let gap = self.end.is_some_and(|end| end != span.start());
        if gap && !closes && !matches!(text, "." | "," | ";") && !self.text.ends_with(['(', '[']) {
            self.text.push(' ');
        }
        self.text.push_str(text);
        self.end = Some(if opens { span.start() } else { span.end() });
    }
}
