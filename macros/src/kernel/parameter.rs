//! What the launcher takes for each parameter of a kernel, and the slots that it fills from that.
//!
//! This goes by the syntax, so that a launcher exists even for a kernel with an error.

use crate::error::unsupported;
use crate::runtime;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::visit_mut::{self, VisitMut};
use syn::{GenericArgument, PathArguments, Type, parse_quote};
use warpproof_compiler::front::tree::{Head, Program, Ty};

/// An `element` is the one that the host sees.
pub enum Parameter {
    Slice { element: Type, exclusive: bool },
    View { element: Type, rank: Box<GenericArgument>, exclusive: bool },
    Offsets(Type),
    Optional(Box<Parameter>),
    Tuple(Vec<Parameter>),
    Value(Type),
}

/// The name of a type and its generic arguments other than lifetimes.
fn split(ty: &Type) -> Option<(String, Vec<GenericArgument>)> {
    let Type::Path(syn::TypePath { qself: None, path }) = ty else { return None };
    let last = path.segments.last()?;
    let mut arguments = Vec::new();
    if let PathArguments::AngleBracketed(list) = &last.arguments {
        arguments
            .extend(list.args.iter().filter(|argument| !matches!(argument, GenericArgument::Lifetime(_))).cloned());
    }
    Some((last.ident.to_string(), arguments))
}

/// `element` with `T` for each `Atomic<T>`, and whether there was one.
fn without_atomics(element: &Type) -> (Type, bool) {
    struct Strip(bool);
    impl VisitMut for Strip {
        fn visit_type_mut(&mut self, ty: &mut Type) {
            if let Some((name, arguments)) = split(ty)
                && let ("Atomic", [GenericArgument::Type(content)]) = (&*name, &arguments[..])
            {
                (*ty, self.0) = (content.clone(), true);
            }
            visit_mut::visit_type_mut(self, ty);
        }
    }
    let (mut element, mut strip) = (element.clone(), Strip(false));
    strip.visit_type_mut(&mut element);
    (element, strip.0)
}

impl Parameter {
    pub fn new(ty: &Type) -> Parameter {
        use GenericArgument::Type as Of;
        let (name, arguments) = split(ty).unwrap_or_default();
        match (ty, &*name, &arguments[..]) {
            (Type::Paren(syn::TypeParen { elem, .. }) | Type::Group(syn::TypeGroup { elem, .. }), ..) => {
                Self::new(elem)
            }
            (Type::Tuple(tuple), ..) => Self::Tuple(tuple.elems.iter().map(Self::new).collect()),
            (Type::Reference(reference), ..) if let Type::Slice(slice) = &*reference.elem => {
                let (element, atomic) = without_atomics(&slice.elem);
                Self::Slice { element, exclusive: atomic || reference.mutability.is_some() }
            }
            (_, "View" | "ViewMut", [Of(element), rank]) => {
                let (element, atomic) = without_atomics(element);
                Self::View { element, rank: Box::new(rank.clone()), exclusive: atomic || name == "ViewMut" }
            }
            (_, "Offsets", []) => Self::Offsets(parse_quote!(::core::primitive::u32)),
            (_, "Offsets", [Of(offset)]) => Self::Offsets(offset.clone()),
            (_, "Option", [Of(content)]) => Self::Optional(Box::new(Self::new(content))),
            _ => Self::Value(ty.clone()),
        }
    }

    pub fn host_type(&self) -> TokenStream {
        let runtime = runtime::name();
        match self {
            Self::Slice { element, exclusive: false } => quote!(&dyn ::#runtime::Readable<#element>),
            Self::Slice { element, exclusive: true } => quote!(&mut dyn ::#runtime::Writable<#element>),
            Self::View { element, rank, exclusive: false } => quote!(::#runtime::BufferView<'_, #element, #rank>),
            Self::View { element, rank, exclusive: true } => quote!(::#runtime::BufferViewMut<'_, #element, #rank>),
            Self::Offsets(offset) => quote!(&::#runtime::OffsetsBuffer<#offset>),
            Self::Optional(content) => {
                let content = content.host_type();
                quote!(::core::option::Option<#content>)
            }
            Self::Tuple(parts) => {
                let parts = parts.iter().map(Self::host_type);
                quote!((#(#parts,)*))
            }
            Self::Value(ty) => quote!(#ty),
        }
    }

    /// Statements that put `value` into `launch`. `unpack` gets those that must come before `launch` borrows anything.
    pub fn pass(&self, launch: &Ident, value: &Ident, name: &str, unpack: &mut TokenStream) -> TokenStream {
        match self {
            Self::Slice { exclusive: false, .. } => quote!(#launch.read(#name, #value);),
            Self::Slice { exclusive: true, .. } => quote!(#launch.write(#name, #value);),
            Self::View { exclusive: false, .. } => quote!(#launch.view(#name, #value);),
            Self::View { exclusive: true, .. } => quote!(#launch.view_mut(#name, #value);),
            Self::Offsets(_) => quote!(#launch.read(#name, &**#value);),
            Self::Value(_) => quote!(#launch.value(&#value);),
            Self::Optional(content) => {
                let (binding, pass, slots) = match &**content {
                    Self::Value(_) => (quote!(ref #value), quote!(#launch.value(#value);), quote!(1)),
                    Self::View { rank, .. } => {
                        (quote!(#value), content.pass(launch, value, name, unpack), quote!(1 + 2 * #rank))
                    }
                    _ => (quote!(#value), content.pass(launch, value, name, unpack), quote!(2)),
                };
                quote! {
                    match #value {
                        ::core::option::Option::Some(#binding) => { #launch.word(1); #pass }
                        ::core::option::Option::None => #launch.zeros(1 + #slots),
                    }
                }
            }
            Self::Tuple(parts) => {
                let part_name = |index| format_ident!("__{}_{index}", value, span = Span::mixed_site());
                let names: Vec<_> = (0..parts.len()).map(part_name).collect();
                unpack.extend(quote!(let (#(#names,)*) = #value;));
                parts.iter().zip(&names).map(|(part, value)| part.pass(launch, value, name, unpack)).collect()
            }
        }
    }

    /// Makes sure that the front end, which calls the parameter's type `ty`, expects the slots and the bytes that
    /// the launcher passes. Returns the part that only rustc can test.
    pub fn layout_guard(&self, program: &Program, ty: &Ty, span: Span) -> syn::Result<TokenStream> {
        let has_atomics = holds(program, ty, &|ty| ty.head == Head::Atomic);
        let is_exclusive = has_atomics || matches!(ty.head, Head::RefMut | Head::View { mutable: true });
        let is_slice = ty.is_reference() && ty.inner().head == Head::Slice;
        let fits_a_word = |ty: &Ty| program.layout(ty).is_some_and(|layout| layout.size <= 8);
        let (written, data) = match self {
            Self::Slice { element, exclusive } if is_slice && *exclusive == is_exclusive => {
                (element, ty.inner().inner())
            }
            Self::View { element, exclusive, .. }
                if matches!(ty.head, Head::View { .. }) && *exclusive == is_exclusive =>
            {
                (element, ty.inner())
            }
            Self::Offsets(offset) if program.is_builtin(ty, "Offsets") => (offset, ty.inner()),
            Self::Optional(content) if program.is_builtin(ty, "Option") => match **content {
                Self::Optional(_) | Self::Tuple(_) => return Err(unpassable(span)),
                Self::Value(_) if !fits_a_word(ty.inner()) => return Err(unpassable(span)),
                _ => return content.layout_guard(program, ty.inner(), span),
            },
            Self::Tuple(parts) if ty.head == Head::Tuple => {
                return parts
                    .iter()
                    .zip(ty.arguments.iter())
                    .map(|(part, ty)| part.layout_guard(program, ty, span))
                    .collect();
            }
            Self::Value(written) if !has_atomics => (written, ty),
            _ => return Err(unpassable(span)),
        };
        let is_up_to_rustc = |ty: &Ty| match program.definitions.get(ty) {
            Some(own) if own.builtin => !program.is_builtin(ty, "Dim"),
            Some(own) => own.tag.is_some() && own.variants.iter().any(|variant| !variant.fields.is_empty()),
            None => ty.head == Head::Tuple,
        };
        let layout = program.layout(data).filter(|_| !holds(program, data, &is_up_to_rustc));
        let layout = layout.ok_or_else(|| unpassable(span))?;
        // A buffer starts at a multiple of its element's size, which is what an atomic needs.
        let (size, align) = (layout.size as usize, if has_atomics { 1 } else { layout.align as usize });
        Ok(quote_spanned! {Span::call_site().located_at(span)=>
            #[allow(clippy::all, clippy::pedantic)]
            const _: () = ::core::assert!(
                ::core::mem::size_of::<#written>() == #size && ::core::mem::align_of::<#written>() % #align == 0,
                "rustc and the kernel lay this type out differently",
            );
        })
    }
}

/// Whether `ty`, an element of it or a field passes `test`.
fn holds(program: &Program, ty: &Ty, test: &dyn Fn(&Ty) -> bool) -> bool {
    let parts = if matches!(ty.head, Head::Named { .. }) { program.parts(ty) } else { ty.arguments.to_vec() };
    test(ty) || parts.iter().any(|part| holds(program, part, test))
}

fn unpassable(span: Span) -> syn::Error {
    let help = "write out a slice, a view, `Offsets` or an `Option` of one without an alias; \
                any other value must be made of numbers, arrays, structs and enums without fields";
    unsupported(span, "a launcher cannot pass this type", help)
}
