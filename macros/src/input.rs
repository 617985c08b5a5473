//! Parses the item under an attribute.

use crate::error::unsupported;
use proc_macro2::{Delimiter, Group, Ident, Spacing, TokenStream, TokenTree};
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Item, Lifetime, Type};

/// The parser and every later pass recurse, on rustc's stack and unoptimised.
const MAX_NESTING: usize = 64;
/// Each operator of a chain such as `a + b + c` or `!!x` is one more level of the tree.
const MAX_OPERATORS: usize = 600;
/// A keyword, a closure or a level of a type takes the stack of this many operators.
const KEYWORD: usize = 4;

pub fn parse(tokens: TokenStream) -> syn::Result<Item> {
    refuse_depth(tokens.clone())?;
    let mut item = syn::parse2(replace(tokens, &bare_label))?;
    Parenthesise.visit_item_mut(&mut item);
    Ok(item)
}

pub fn refuse_depth(tokens: TokenStream) -> syn::Result<()> {
    measure(tokens, 0, 0)
}

fn measure(tokens: TokenStream, nesting: usize, outer_operators: usize) -> syn::Result<()> {
    let mut operators = outer_operators;
    let (mut previous, mut in_operator, mut in_closure_head) = (None::<TokenTree>, false, false);
    for token in tokens {
        let after_group = match &previous {
            Some(TokenTree::Group(group)) => Some(group.delimiter()),
            _ => None,
        };
        // Whether an operator here has no operand on its left.
        let is_prefix = match &previous {
            Some(TokenTree::Punct(punct)) => punct.as_char() != '?' && !in_operator,
            Some(TokenTree::Ident(word)) => takes_operand(word),
            other => other.is_none(),
        };
        in_operator = !is_prefix
            && !in_operator
            && matches!(&token, TokenTree::Punct(punct) if punct.spacing() == Spacing::Joint);
        match &token {
            TokenTree::Group(group) if nesting == MAX_NESTING => {
                let message = format!("brackets are nested more than {MAX_NESTING} deep here");
                return Err(unsupported(group.span_open(), message, "move the inner part into a `let` or a function"));
            }
            TokenTree::Group(group) => {
                // As in `a[0][0]` and `f()()`.
                operators += usize::from(after_group.is_some());
                measure(group.stream(), nesting + 1, operators)?;
            }
            TokenTree::Punct(punct) => match punct.as_char() {
                ';' => (operators, in_closure_head) = (outer_operators, false),
                ',' if !in_closure_head => operators = outer_operators,
                // An attribute, as each line of documentation is.
                '#' | ',' => {}
                '|' if in_closure_head => in_closure_head = false,
                '|' if is_prefix => (operators, in_closure_head) = (operators + KEYWORD, true),
                // What looked like a closure was a pattern that starts with `|`.
                '=' => (operators, in_closure_head) = (operators + 1, false),
                '&' if is_prefix => operators += KEYWORD,
                '>' if matches!(&previous, Some(TokenTree::Punct(last)) if last.as_char() == '>') => {
                    operators += KEYWORD
                }
                _ => operators += 1,
            },
            TokenTree::Ident(word) if word == "else" || word == "as" || word == "in" => operators += 1,
            // The next statement or item.
            TokenTree::Ident(_) | TokenTree::Literal(_) if after_group == Some(Delimiter::Brace) => {
                operators = outer_operators
            }
            TokenTree::Ident(word)
                if takes_operand(word) && !matches!(&previous, Some(TokenTree::Ident(last)) if last == "else") =>
            {
                operators += KEYWORD
            }
            _ => {}
        }
        if operators > MAX_OPERATORS {
            let message = format!("this expression chains more than {MAX_OPERATORS} operators");
            return Err(unsupported(token.span(), message, "split it with `let`, or write a loop"));
        }
        previous = Some(token);
    }
    Ok(())
}

fn takes_operand(word: &Ident) -> bool {
    ["if", "match", "while", "for", "return", "break", "move", "mut", "const", "fn"]
        .iter()
        .any(|keyword| word == keyword)
}

/// syn does not take a `$label` of `macro_rules!`, in its invisible delimiters, for the label of a loop.
fn bare_label(tokens: &[TokenTree]) -> Option<TokenStream> {
    let [TokenTree::Group(group), ..] = tokens else { return None };
    (group.delimiter() == Delimiter::None && syn::parse2::<Lifetime>(group.stream()).is_ok()).then(|| group.stream())
}

/// What to put in place of the first of some tokens, if anything.
type Replacement<'a> = &'a dyn Fn(&[TokenTree]) -> Option<TokenStream>;

/// Replaces tokens at any depth.
pub fn replace(tokens: TokenStream, replacement: Replacement) -> TokenStream {
    replaced(tokens.clone(), replacement).unwrap_or(tokens)
}

/// `None` if nothing changes: a group that is built anew loses the spans of its two delimiters.
fn replaced(tokens: TokenStream, replacement: Replacement) -> Option<TokenStream> {
    let tokens = Vec::from_iter(tokens);
    let change = |index: usize| {
        replacement(&tokens[index..]).or_else(|| {
            let TokenTree::Group(group) = &tokens[index] else { return None };
            let mut changed = Group::new(group.delimiter(), replaced(group.stream(), replacement)?);
            changed.set_span(group.span());
            Some(TokenTree::from(changed).into())
        })
    };
    let changes = Vec::from_iter((0..tokens.len()).map(change));
    let is_changed = changes.iter().any(Option::is_some);
    is_changed.then(|| {
        changes.into_iter().zip(tokens).map(|(change, token)| change.unwrap_or_else(|| token.into())).collect()
    })
}

/// A fragment of `macro_rules!` comes in invisible delimiters, which rustc ignores in what an attribute writes.
/// `$sum * 2` would change its meaning.
struct Parenthesise;

impl VisitMut for Parenthesise {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        visit_mut::visit_expr_mut(self, expr);
        if let Expr::Group(group) = expr {
            let (attrs, inner) = (std::mem::take(&mut group.attrs), group.expr.clone());
            *expr = match *inner {
                Expr::Path(_) | Expr::Lit(_) | Expr::Block(_) if attrs.is_empty() => *inner,
                _ => {
                    let span = proc_macro2::Span::call_site().located_at(group.group_token.span);
                    Expr::Paren(syn::ExprParen { attrs, paren_token: syn::token::Paren(span), expr: inner })
                }
            };
        }
    }

    fn visit_type_mut(&mut self, ty: &mut Type) {
        visit_mut::visit_type_mut(self, ty);
        if let Type::Group(group) = ty {
            *ty = (*group.elem).clone();
        }
    }
}
