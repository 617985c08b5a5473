//! What a device struct or enum needs to mean the same to rustc and to the front end.

use crate::runtime;
use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{Attribute, Generics, Item, ItemStruct, parse_quote};
use warpproof_compiler::ir::Scalar;

/// Gives the item its `repr`, and returns the items that go with it.
pub fn prepare(item: &mut Item) -> TokenStream {
    match item {
        Item::Struct(item) => {
            if !words(&item.attrs, "repr").iter().any(|word| word == "C" || word == "transparent") {
                item.attrs.push(parse_quote!(#[repr(C)]));
            }
            [refuse_drop(&item.ident, &item.generics), plain_data(item)].into_iter().collect()
        }
        Item::Enum(item) => {
            let has_tag = words(&item.attrs, "repr").iter().any(|word| word == "C" || Scalar::named(word).is_some());
            if !has_tag && !item.variants.is_empty() && item.variants.iter().all(|variant| variant.fields.is_empty()) {
                item.attrs.push(parse_quote!(#[repr(i32)]));
            }
            refuse_drop(&item.ident, &item.generics)
        }
        _ => TokenStream::new(),
    }
}

/// The identifiers in the lists of the attributes called `name`.
fn words(attributes: &[Attribute], name: &str) -> Vec<String> {
    let lists =
        attributes.iter().filter(|attribute| attribute.path().is_ident(name)).flat_map(|own| own.meta.require_list());
    let word = |token| if let TokenTree::Ident(word) = token { Some(word.to_string()) } else { None };
    lists.flat_map(|list| list.tokens.clone()).filter_map(word).collect()
}

/// No device runs a destructor. The two `impl`s conflict if there is one.
fn refuse_drop(name: &Ident, generics: &Generics) -> TokenStream {
    let (parameters, arguments, conditions) = generics.split_for_impl();
    quote! {
        #[allow(dead_code, drop_bounds, deprecated)]
        const _: () = {
            trait DeviceTypeMustNotImplementDrop {}
            impl<T: ::core::ops::Drop> DeviceTypeMustNotImplementDrop for T {}
            impl #parameters DeviceTypeMustNotImplementDrop for #name #arguments #conditions {}
        };
    }
}

/// `Pod`, under conditions that leave it out where it would be wrong. With `for<'any>` a false one is no error.
fn plain_data(item: &ItemStruct) -> TokenStream {
    let (private, name) = (runtime::private(), &item.ident);
    let fields: Vec<_> = item.fields.iter().map(|field| field.ty.to_token_stream()).collect();
    let mut generics = item.generics.clone();
    let conditions = &mut generics.make_where_clause().predicates;
    conditions.push(parse_quote!(for<'any> Self: ::core::marker::Copy + 'static));
    conditions
        .extend(fields.iter().map(|field| -> syn::WherePredicate { parse_quote!(for<'any> #field: #private::Pod) }));
    if item.generics.params.is_empty() {
        let padding = quote!(::core::mem::size_of::<#name>() #(- ::core::mem::size_of::<#fields>())*);
        conditions.push(parse_quote!(for<'any> #private::guard::Padding<{ #padding }>: #private::guard::Absent));
    } else if words(&item.attrs, "repr").iter().any(|word| word == "align")
        || item.generics.lifetimes().next().is_some()
        || fields.iter().any(|field| field.to_string() != fields[0].to_string())
    {
        // No size can be asked for here, and only fields of one type are sure to leave no gap.
        return TokenStream::new();
    }
    let (parameters, arguments, conditions) = generics.split_for_impl();
    let derived = words(&item.attrs, "derive");
    let missing = [quote!(Zeroable), quote!(Pod)].into_iter().filter(|name| !derived.contains(&name.to_string()));
    quote! {
        #(
            #[automatically_derived]
            #[allow(private_bounds, deprecated)]
            unsafe impl #parameters #private::#missing for #name #arguments #conditions {}
        )*
    }
}
