//! Expressions and statements. Each expression is written so that it can stand as an operand or a receiver.

use super::{Copier, scalar, thread};
use proc_macro2::{Punct, Spacing, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use std::option;
use syn::Lifetime;
use warpproof_compiler::front::tree::{Expr, ExprKind, FunctionId, Head, LoopId, Origin, Stmt, Ty};
use warpproof_compiler::ir::{BinaryOp, Scalar, UnaryOp};

fn label(id: LoopId) -> Lifetime {
    Lifetime::new(&format!("'label{}", id.0), Span::call_site())
}

pub fn operator(symbol: &str) -> TokenStream {
    let spacing = |index| if index + 1 < symbol.len() { Spacing::Joint } else { Spacing::Alone };
    symbol.char_indices().map(|(index, character)| Punct::new(character, spacing(index)).into_token_stream()).collect()
}

pub fn integer(value: i128, ty: &Ty) -> TokenStream {
    match ty.scalar() {
        Some(Scalar::Bool) => (value != 0).into_token_stream(),
        Some(own) if own.is_integer() => {
            let sign = (value < 0).then(|| quote!(-));
            let digits = syn::LitInt::new(&format!("{}{own}", value.unsigned_abs()), Span::call_site());
            quote!((#sign #digits))
        }
        _ => float(&value.to_string(), ty),
    }
}

fn float(digits: &str, ty: &Ty) -> TokenStream {
    if ty.scalar() == Some(Scalar::F64) {
        let bits = digits.parse().map_or(0, f64::to_bits);
        return quote!(f64::from_bits(#bits));
    }
    let bits = digits.parse().map_or(0, f32::to_bits);
    convert(quote!(f32::from_bits(#bits)), &Scalar::F32.into(), ty)
}

/// `as`, and for a half the same by way of `f32`.
pub fn convert(value: TokenStream, from: &Ty, to: &Ty) -> TokenStream {
    let Some(target) = to.scalar().filter(|_| from != to) else { return value };
    let widen = from.scalar().is_some_and(Scalar::is_half).then(|| quote!(.to_f32()));
    let name = scalar(target);
    if target.is_half() { quote!(#name::from_f32(#value #widen as f32)) } else { quote!((#value #widen as #name)) }
}

impl Copier<'_> {
    pub(super) fn values(&mut self, operands: &[Expr]) -> Vec<TokenStream> {
        operands.iter().map(|operand| self.value(operand)).collect()
    }

    fn optional(&mut self, expr: &Option<Box<Expr>>) -> Option<TokenStream> {
        expr.as_ref().map(|expr| self.value(expr))
    }

    pub(super) fn value(&mut self, expr: &Expr) -> TokenStream {
        let size = expr.ty.scalar().map(Scalar::size).or_else(|| Some(self.program.layout(&expr.ty)?.size));
        self.value_bytes = self.value_bytes.saturating_add(size.unwrap_or(64));
        let (span, thread) = (self.span(expr), thread());
        match &expr.kind {
            ExprKind::Integer(value) => integer(*value, &expr.ty),
            ExprKind::Float(digits) => float(digits, &expr.ty),
            ExprKind::Local(_) | ExprKind::Field(..) | ExprKind::Index(..) | ExprKind::Deref(_) => self.read(expr),
            ExprKind::Borrow(place) => self.borrow(place, expr.ty.head == Head::RefMut),
            ExprKind::Unsize(array) => {
                let array = self.value(array);
                quote!(#array.unsize())
            }
            ExprKind::Unary(op, operand) => {
                let operand = self.value(operand);
                match op {
                    UnaryOp::Neg => self.marked(expr, &expr.ty, quote_spanned!(span=> -#operand)),
                    UnaryOp::Not => quote!((!#operand)),
                }
            }
            ExprKind::Binary(op, left, right) => {
                let (a, b) = (self.value(left), self.value(right));
                self.binary(expr, *op, &left.ty, a, b)
            }
            ExprKind::Logical(op, left, right) => {
                let (left, operator, right) = (self.value(left), operator(&op.symbol().repeat(2)), self.value(right));
                quote!((#left #operator #right))
            }
            ExprKind::Assign { place, op, value, .. } => self.assign(expr, place, *op, value),
            ExprKind::Cast(operand) => convert(self.value(operand), &operand.ty, &expr.ty),
            ExprKind::Construct { variant, parts } => {
                let parts = parts.iter().map(|(index, part)| (*index, self.value(part))).collect();
                self.construct(&expr.ty, *variant, parts)
            }
            ExprKind::Repeat(element) => {
                let (element, count) = (self.value(element), expr.ty.count() as usize);
                quote!([#element; #count])
            }
            ExprKind::Call(function, arguments) => self.call(expr, *function, arguments),
            ExprKind::Builtin(builtin, operands) => self.builtin(expr, *builtin, operands),
            ExprKind::Closure(id) => self.closure(*id),
            ExprKind::CallClosure(operands) => {
                let (closure, arguments) = (self.value(&operands[0]), self.values(&operands[1..]));
                let site = self.site(expr);
                let is_collective = |ty: &Ty| matches!(ty.head, Head::Closure(id) if self.collective_callees.contains(&super::ty::closure(id)));
                self.collectives += usize::from(operands[0].ty.any(&is_collective));
                quote_spanned!(span=> #closure.call(#thread, #site, #(#arguments),*))
            }
            ExprKind::Ptx { operands, body, .. } => {
                let (operands, body, site) = (self.value(operands), self.value(body), self.site(expr));
                quote_spanned!(span=> #body.call(#thread, #site, #operands))
            }
            ExprKind::Assert { condition, message } => {
                let (condition, site) = (self.optional(condition), self.site(expr));
                let fail = quote_spanned!(span=> self::fail(#message, #site));
                condition.map_or(fail.clone(), |condition| quote!((if !#condition { #fail })))
            }
            ExprKind::Print(index, arguments) => {
                let (format, arguments) = (&self.program.prints[*index].format, self.values(arguments));
                quote!((::std::print!(#format, #(#arguments),*)))
            }
            ExprKind::Match(scrutinee, arms) => self.arms(scrutinee, arms),
            _ => {
                let flow = self.control_flow(expr);
                quote!((#flow))
            }
        }
    }

    fn control_flow(&mut self, expr: &Expr) -> TokenStream {
        match &expr.kind {
            ExprKind::Block { label: id, statements, tail } => {
                let statements: Vec<_> = statements.iter().map(|statement| self.statement(statement, expr)).collect();
                let (label, tail) = (id.map(label).into_iter(), self.optional(tail));
                quote!(#(#label:)* { #(#statements)* #tail })
            }
            ExprKind::If { condition, then, otherwise } => {
                let (condition, then) = (self.condition(condition), self.value(then));
                let otherwise = self.optional(otherwise).into_iter();
                quote!(if #condition { #then } #(else { #otherwise })*)
            }
            ExprKind::Loop { label: id, condition, body, .. } => {
                let (label, before) = (label(*id), self.collectives);
                let (condition, body) =
                    (condition.as_ref().map(|condition| self.condition(condition)), self.value(body));
                let (enter, iterate) = self.count_iterations(expr, before);
                let [start, each] = self.turns(expr, *id, before);
                match condition {
                    Some(test) => quote!({ #enter #start #label: while #(#iterate &&)* #test { #each #body; } }),
                    None => quote!({ #enter #label: loop { #(#iterate;)* #body; } }),
                }
            }
            ExprKind::For { label: id, pattern, iterator, body, .. } => {
                let (label, iterator, before) = (label(*id), self.value(iterator), self.collectives);
                let (binding, body) = (self.bind(pattern, quote!(__item), None), self.value(body));
                let (enter, iterate) = self.count_iterations(expr, before);
                let [start, each] = self.turns(expr, *id, before);
                let head = self.for_head(*id, iterator);
                quote!({ #enter #start #label: #head { #(#iterate;)* #each #binding #body; } })
            }
            ExprKind::Break(id, value) => {
                let (label, value) = (label(*id), self.optional(value));
                quote!(break #label #value)
            }
            ExprKind::Continue(id) => {
                let label = label(*id);
                quote!(continue #label)
            }
            ExprKind::Return(value) => {
                let value = self.optional(value);
                if self.frame.resumes { quote!({ #value; return false }) } else { quote!(return #value) }
            }
            _ => {
                let condition = self.condition(expr);
                quote!(if #condition { true } else { false })
            }
        }
    }

    /// What goes in front of a loop and of each iteration, if it has added to the collectives that there were `before`.
    fn count_iterations(&mut self, whole: &Expr, before: usize) -> (TokenStream, option::IntoIter<TokenStream>) {
        if self.collectives == before {
            return (quote!(), None.into_iter());
        }
        let (thread, site) = (thread(), self.site(whole));
        (quote!(let __inside = #thread.enter(#site);), Some(quote!(__inside.iterate())).into_iter())
    }

    /// An expression that may be a chain with `let`, which no parentheses may enclose.
    pub(super) fn condition(&mut self, expr: &Expr) -> TokenStream {
        match &expr.kind {
            ExprKind::Logical(BinaryOp::And, left, right) => {
                let (left, right) = (self.condition(left), self.condition(right));
                quote!(#left && #right)
            }
            ExprKind::Let(pattern, value) => {
                let value = self.value(value);
                let (pattern, value) = self.matcher(pattern, value);
                quote!(let #pattern = #value)
            }
            _ => self.value(expr),
        }
    }

    fn statement(&mut self, statement: &Stmt, block: &Expr) -> TokenStream {
        match statement {
            Stmt::Let { pattern, value: None, .. } => self.declare(pattern),
            Stmt::Let { pattern, value: Some(value), otherwise } => {
                let (value, otherwise) = (self.value(value), otherwise.as_ref().map(|otherwise| self.value(otherwise)));
                self.bind(pattern, value, otherwise)
            }
            Stmt::Shared { local, len } => {
                let (declared, name, thread) = (&self.program.locals[*local], self.local(*local), thread());
                let (index, site) = (declared.shared.map(|id| id.index()), self.site(len.as_ref().unwrap_or(block)));
                let label = self.label(&declared.name.to_string(), &declared.ty);
                let Some(len) = len else {
                    let ty = self.ty(&declared.ty);
                    return quote!(let #name = #thread.shared::<#ty>(#index, 1, #label, #site).element(0, #site););
                };
                let (element, len) = (self.ty(declared.ty.inner()), self.value(len));
                quote!(let #name = #thread.shared::<#element>(#index, #len, #label, #site);)
            }
            Stmt::Expr(expr) => {
                let value = self.value(expr);
                quote!(#value;)
            }
        }
    }

    pub(super) fn construct(&mut self, ty: &Ty, variant: usize, parts: Vec<(usize, TokenStream)>) -> TokenStream {
        let values = parts.iter().map(|(_, value)| value);
        match ty.head {
            Head::Tuple => quote!((#(#values,)*)),
            Head::Array if parts.is_empty() => {
                let element = self.ty(ty.inner());
                quote!(([] as [#element; 0]))
            }
            Head::Array => quote!([#(#values),*]),
            _ => {
                let value = self.braced(ty, variant, parts, quote!());
                quote!((#value))
            }
        }
    }

    fn call(&mut self, expr: &Expr, id: FunctionId, arguments: &[Expr]) -> TokenStream {
        let (span, arguments, function) = (self.span(expr), self.values(arguments), &self.program.functions[id]);
        if let Origin::Number(ty) = function.origin {
            let (ty, name) = (scalar(ty), format_ident!("{}", function.name));
            return self.marked(expr, &expr.ty, quote_spanned!(span=> <#ty>::#name(#(#arguments),*)));
        }
        let (name, thread, site) = (self.function(id), thread(), self.site(expr));
        self.collectives += usize::from(self.collective_callees.contains(&name));
        if self.resumable.is_some_and(|resumable| resumable.functions.contains(&id)) {
            let round = quote!(__round, __state);
            return quote_spanned!(span=> (return self::#name(#thread, #site, #(#arguments,)* #round)));
        }
        quote_spanned!(span=> self::#name(#thread, #site, #(#arguments),*))
    }

    /// `operands` is the type of the left one.
    pub(super) fn binary(
        &mut self,
        expr: &Expr,
        op: BinaryOp,
        operands: &Ty,
        a: TokenStream,
        b: TokenStream,
    ) -> TokenStream {
        use BinaryOp::*;
        let (span, operator) = (self.span(expr), operator(op.symbol()));
        match op {
            WrappingAdd | WrappingSub | WrappingMul => super::builtin::wrapping(op, &a, &b),
            Add | Sub | Mul | Div | Rem | Shl | Shr if operands.scalar().is_some_and(Scalar::is_integer) => {
                // The parentheses give the operation, and so the message of its panic, the author's span.
                self.marked(expr, operands, quote_spanned!(span=> (#a) #operator (#b)))
            }
            _ => quote_spanned!(span=> (#a #operator #b)),
        }
    }

    /// An operation of Rust's own, whose panic is reported as a failure of `expr`.
    pub(super) fn marked(&mut self, expr: &Expr, result: &Ty, operation: TokenStream) -> TokenStream {
        let site = self.site(expr);
        let result = self.ty(result);
        quote!(Mark(#site).past::<#result>(#operation))
    }
}
