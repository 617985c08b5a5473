//! Places. A thread's own variables stay Rust places; whatever lies behind a reference is reached by pointer.

use super::{Copier, thread};
use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use warpproof_compiler::front::tree::{Expr, ExprKind, Head, Origin};
use warpproof_compiler::ir::BinaryOp;

enum Place {
    /// A place expression of Rust.
    Own(TokenStream),
    /// A `Ref` or a `Slice`.
    Behind(TokenStream),
}

#[derive(Clone, Copy, PartialEq)]
enum Access {
    Read,
    Share,
    Change,
}

pub(super) fn address_of(place: TokenStream, mutable: bool) -> TokenStream {
    if mutable { quote!(Ref::new(&raw mut #place)) } else { quote!(Ref::new((&raw const #place).cast_mut())) }
}

impl Copier<'_> {
    pub(super) fn read(&mut self, place: &Expr) -> TokenStream {
        match self.place(place, Access::Read) {
            Place::Own(own) => own,
            Place::Behind(pointer) => self.load(pointer, place),
        }
    }

    pub(super) fn borrow(&mut self, place: &Expr, mutable: bool) -> TokenStream {
        match self.place(place, if mutable { Access::Change } else { Access::Share }) {
            // The tree makes `iter_mut` an `iter`, so the variable tells whether the result may be written.
            Place::Own(own) => address_of(own, mutable || self.is_in_mutable_variable(place)),
            Place::Behind(pointer) => pointer,
        }
    }

    fn is_in_mutable_variable(&self, place: &Expr) -> bool {
        match &place.kind {
            ExprKind::Local(local) => self.program.locals[*local].mutable,
            ExprKind::Field(base, _) | ExprKind::Index(base, _) => self.is_in_mutable_variable(base),
            _ => false,
        }
    }

    pub(super) fn assign(&mut self, whole: &Expr, place: &Expr, op: Option<BinaryOp>, value: &Expr) -> TokenStream {
        let (span, value) = (self.span(whole), self.value(value));
        let (new, cell) = (quote!(__value), quote!(__cell));
        let (pointer, old, is_own) = match self.place(place, Access::Change) {
            Place::Own(own) if op.is_none() => return quote_spanned!(span=> (#own = #value)),
            Place::Own(own) => (quote!(&mut #own), quote!((*#cell)), true),
            Place::Behind(pointer) => (pointer, self.load(cell.clone(), place), false),
        };
        let result = op.map_or(new.clone(), |op| self.binary(whole, op, &place.ty, old, new.clone()));
        let write = if is_own {
            quote_spanned!(span=> *#cell = #result)
        } else if self.program.is_plain(&place.ty) {
            let (thread, site) = (thread(), self.site(place));
            quote_spanned!(span=> #cell.store(#result, #thread, #site))
        } else {
            quote_spanned!(span=> #cell.write(#result))
        };
        quote!(({ let #new = #value; let #cell = #pointer; #write; }))
    }

    /// Only plain data can lie where other threads reach it.
    fn load(&mut self, pointer: TokenStream, place: &Expr) -> TokenStream {
        if !self.program.is_plain(&place.ty) {
            return quote!(#pointer.read());
        }
        let (thread, site) = (thread(), self.site(place));
        quote_spanned!(self.span(place)=> #pointer.load(#thread, #site))
    }

    fn place(&mut self, expr: &Expr, access: Access) -> Place {
        match &expr.kind {
            ExprKind::Local(local) => {
                let name = self.local(*local);
                let is_pointer = self.program.locals[*local].shared.is_some() || self.frame.borrowed.contains(local);
                if is_pointer { Place::Behind(quote!(#name)) } else { Place::Own(quote!(#name)) }
            }
            ExprKind::Deref(reference) => Place::Behind(self.value(reference)),
            ExprKind::Field(base, index) => {
                let field = self.field(&base.ty, 0, *index);
                match self.place(base, access) {
                    Place::Own(own) => Place::Own(quote!(#own.#field)),
                    Place::Behind(pointer) => Place::Behind(address_of(quote!((*#pointer.address()).#field), true)),
                }
            }
            ExprKind::Index(base, index) => {
                let (place, index, site) = (self.place(base, access), self.value(index), self.site(expr));
                let (span, len) = (self.span(expr), base.ty.count() as usize);
                let unsize = (base.ty.head == Head::Array).then(|| quote!(.unsize()));
                match place {
                    Place::Own(own) => Place::Own(quote_spanned!(span=> #own[self::in_bounds(#index, #len, #site)])),
                    Place::Behind(base) => Place::Behind(quote_spanned!(span=> #base #unsize.element(#index, #site))),
                }
            }
            _ => self.temporary(expr, access),
        }
    }

    fn temporary(&mut self, expr: &Expr, access: Access) -> Place {
        let value = self.value(expr);
        if access != Access::Change && self.is_constant(expr) {
            // Rust promotes it, so a reference to it may outlive the function. And a table is built only once.
            let ty = self.ty(&expr.ty);
            let room = quote!(static __ROOM: ::std::sync::OnceLock<#ty> = ::std::sync::OnceLock::new(););
            return Place::Behind(quote!(Ref::constant({ #room &__ROOM }, || #value)));
        }
        if access == Access::Read {
            return Place::Own(value);
        }
        let room = format_ident!("__temporary{}", self.frame.temporaries.len());
        self.frame.temporaries.push(room.clone());
        Place::Behind(quote!(Ref::temporary(&raw mut #room, #value)))
    }

    fn is_constant(&self, expr: &Expr) -> bool {
        use ExprKind::*;
        match &expr.kind {
            Integer(_) | Float(_) => true,
            Borrow(_) if expr.ty.head == Head::RefMut => false,
            Field(a, _) | Deref(a) | Borrow(a) | Unsize(a) | Unary(_, a) | Cast(a) | Repeat(a) => self.is_constant(a),
            Index(a, b) | Binary(_, a, b) | Logical(_, a, b) => self.is_constant(a) && self.is_constant(b),
            Construct { parts, .. } => parts.iter().all(|(_, part)| self.is_constant(part)),
            Block { statements, tail: Some(tail), .. } => statements.is_empty() && self.is_constant(tail),
            Call(function, arguments) => {
                (self.frame.is_constant || self.program.functions[*function].origin == Origin::Constant)
                    && arguments.iter().all(|argument| self.is_constant(argument))
            }
            _ => false,
        }
    }
}
