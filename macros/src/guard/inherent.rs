//! A type's own member comes before a trait's. An `impl` outside the device module could give it one unseen.

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::{ImplItem, Item, ItemImpl, TraitItem, Type};

/// Fails to compile if a type of this module has a hidden member of the same name as one of its traits'.
pub fn trait_members(items: &[Item]) -> TokenStream {
    let impls = || items.iter().filter_map(|item| if let Item::Impl(own) = item { Some(own) } else { None });
    let probe = |implementation: &ItemImpl| {
        let (trait_name, ty) = (&implementation.trait_.as_ref()?.1.segments.last()?.ident, type_name(implementation)?);
        let inherent = impls().filter(|other| other.trait_.is_none() && type_name(other) == Some(ty));
        let seen: Vec<&Ident> = inherent.flat_map(|other| &other.items).filter_map(member_name).collect();
        let declared = items.iter().find_map(|item| match item {
            Item::Trait(declared) if declared.ident == *trait_name => Some(&declared.items),
            _ => None,
        })?;
        let names = declared.iter().filter_map(|member| match member {
            TraitItem::Fn(member) => Some(&member.sig.ident),
            TraitItem::Const(member) => Some(&member.ident),
            _ => None,
        });
        let names: Vec<&Ident> = names.filter(|name| !seen.contains(name)).collect();
        let is_own = |item: &Item| match item {
            Item::Struct(syn::ItemStruct { ident, .. }) | Item::Enum(syn::ItemEnum { ident, .. }) => ident == ty,
            _ => false,
        };
        items.iter().any(is_own).then(|| {
            quote! {
                #[allow(dead_code, non_upper_case_globals, clippy::all, clippy::pedantic)]
                const _: () = {
                    mod without_traits {
                        struct NoSuchMemberOutsideTheModule;
                        trait Probe {
                            #(const #names: NoSuchMemberOutsideTheModule = NoSuchMemberOutsideTheModule;)*
                        }
                        impl Probe for super::#ty {}
                        #(const _: NoSuchMemberOutsideTheModule = super::#ty::#names;)*
                    }
                };
            }
        })
    };
    impls().filter_map(probe).collect()
}

/// `None` for a generic type, which cannot be probed without its arguments.
fn type_name(implementation: &ItemImpl) -> Option<&Ident> {
    let Type::Path(ty) = &*implementation.self_ty else { return None };
    ty.path.get_ident()
}

fn member_name(member: &ImplItem) -> Option<&Ident> {
    match member {
        ImplItem::Fn(member) => Some(&member.sig.ident),
        ImplItem::Const(member) => Some(&member.ident),
        _ => None,
    }
}
