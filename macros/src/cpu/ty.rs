//! Types. Each struct and enum is defined anew for each set of generic arguments, with `Copy` and public fields.

use super::{Copier, identifier};
use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use warpproof_compiler::front::tree::{ClosureId, Head, Program, Ty, Variant};
use warpproof_compiler::ir::Scalar;

pub fn scalar(scalar: Scalar) -> Ident {
    Ident::new(scalar.name(), Span::call_site())
}

pub(super) fn closure(id: ClosureId) -> Ident {
    format_ident!("Closure{}", id.index())
}

fn field(variant: &Variant, index: usize) -> Ident {
    format_ident!("_{}", identifier(&variant.fields[index].0))
}

fn variant_name(variant: &Variant) -> Ident {
    Ident::new_raw(variant.name.trim_start_matches("r#"), Span::call_site())
}

fn is_from_std(program: &Program, ty: &Ty) -> bool {
    program.is_builtin(ty, "Option") || program.is_builtin(ty, "Result")
}

/// The tree passes a `&T` for a `&mut T`, so a struct of either must be one type here.
fn without_mutability(ty: &Ty) -> Ty {
    let head = if ty.head == Head::RefMut { Head::Ref } else { ty.head.clone() };
    Ty::new(head, ty.arguments.iter().map(without_mutability))
}

impl Copier<'_> {
    /// The type in a `let`, where that of an iterator is left to rustc.
    pub(super) fn ty(&mut self, ty: &Ty) -> TokenStream {
        self.written(ty, false)
    }

    /// The type of a parameter or a result.
    pub(super) fn signature_ty(&mut self, ty: &Ty) -> TokenStream {
        self.written(ty, true)
    }

    fn written(&mut self, ty: &Ty, in_signature: bool) -> TokenStream {
        let program = self.program;
        let mut arguments =
            |ty: &Ty| -> Vec<_> { ty.arguments.iter().map(|ty| self.written(ty, in_signature)).collect() };
        match &ty.head {
            Head::Scalar(own) => scalar(*own).into_token_stream(),
            Head::Never => quote!(::core::convert::Infallible),
            Head::Const(value) => Literal::i128_unsuffixed(*value).into_token_stream(),
            Head::Tuple => {
                let parts = arguments(ty);
                quote!((#(#parts,)*))
            }
            Head::Array | Head::Slice => {
                let element_and_length = arguments(ty);
                quote!([#(#element_and_length);*])
            }
            Head::Ref | Head::RefMut => self.pointer_to(ty.inner(), in_signature),
            Head::View { .. } => {
                let element_and_rank = arguments(ty);
                quote!(View<#(#element_and_rank),*>)
            }
            Head::Iterator if in_signature => {
                let item = arguments(ty);
                quote!(impl ExactSizeIterator<Item = #(#item)*> + DoubleEndedIterator + Clone)
            }
            Head::Iterator | Head::Unknown(_) => quote!(_),
            Head::Atomic => {
                let bits = self.program.layout(ty).and_then(|layout| Scalar::unsigned(layout.size));
                bits.map_or_else(|| self.ty(ty.inner()), |bits| scalar(bits).into_token_stream())
            }
            Head::Closure(id) => closure(*id).into_token_stream(),
            Head::Named { .. } if program.is_builtin(ty, "Ordering") => quote!(::core::sync::atomic::Ordering),
            // Methods of std return them. The turbofish serves in types, expressions and patterns alike.
            Head::Named { name, .. } if is_from_std(program, ty) => {
                let (name, arguments) = (format_ident!("{name}"), arguments(ty));
                quote!(#name::<#(#arguments),*>)
            }
            Head::Named { name, .. } => self.definition(ty, name).into_token_stream(),
        }
    }

    /// What stands for a reference to `target`.
    pub(super) fn pointer_to(&mut self, target: &Ty, in_signature: bool) -> TokenStream {
        if target.head == Head::Slice {
            let element = self.written(target.inner(), in_signature);
            return quote!(Slice<#element>);
        }
        let target = self.written(target, in_signature);
        quote!(Ref<#target>)
    }

    fn definition(&mut self, ty: &Ty, name: &str) -> Ident {
        if let Some(known) = self.types.get(&without_mutability(ty)) {
            return known.clone();
        }
        let name = format_ident!("{}_{}", identifier(name), self.types.len());
        self.types.insert(without_mutability(ty), name.clone());
        let definition = &self.program.definitions[ty];
        let mut fields = |variant: &Variant| {
            let names = (0..variant.fields.len()).map(|index| field(variant, index));
            let types = variant.fields.iter().map(|(_, ty)| self.ty(ty));
            quote!({ #(#names: #types),* })
        };
        let align = Literal::u64_unsuffixed(definition.align);
        let names = definition.variants.iter().map(variant_name);
        let item = match definition.tag.map(scalar) {
            None => {
                let fields = fields(&definition.variants[0]);
                quote!(#[repr(C, align(#align))] struct #name #fields)
            }
            Some(tag) if !definition.variants.is_empty() && definition.variants.iter().all(|v| v.fields.is_empty()) => {
                let values = definition.variants.iter().map(|variant| Literal::i128_unsuffixed(variant.discriminant));
                quote!(#[repr(#tag, align(#align))] enum #name { #(#names = #values),* })
            }
            Some(_) => {
                let fields = definition.variants.iter().map(fields);
                quote!(enum #name { #(#names #fields),* })
            }
        };
        let comparable = self.program.layout(ty).map(|_| quote!(PartialEq));
        self.items.extend(quote!(#[derive(Clone, Copy, #comparable)] #item));
        name
    }

    /// The field at `index` of a tuple, a struct or a variant.
    pub(super) fn field(&self, ty: &Ty, variant: usize, index: usize) -> TokenStream {
        match self.program.definitions.get(ty).filter(|_| !is_from_std(self.program, ty)) {
            Some(definition) => field(&definition.variants[variant], index).into_token_stream(),
            None => syn::Index::from(index).into_token_stream(),
        }
    }

    /// A struct or a variant with some of its fields, and then `rest`: an expression or a pattern.
    pub(super) fn braced(
        &mut self,
        ty: &Ty,
        variant: usize,
        parts: Vec<(usize, TokenStream)>,
        rest: TokenStream,
    ) -> TokenStream {
        let name = self.ty(ty);
        let definition = &self.program.definitions[ty];
        let selected = definition.tag.map(|_| variant_name(&definition.variants[variant])).into_iter();
        let fields = parts.iter().map(|(index, _)| self.field(ty, variant, *index));
        let values = parts.iter().map(|(_, value)| value);
        quote!(#name #(::#selected)* { #(#fields: #values,)* #rest })
    }
}
