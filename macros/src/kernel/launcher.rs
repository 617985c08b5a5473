//! The type that stands for a kernel, and its functions.

use super::description;
use super::instances::{self, one_or_tuple};
use super::parameter::Parameter;
use crate::runtime;
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use std::collections::BTreeMap;
use syn::spanned::Spanned;
use syn::{FnArg, GenericParam, ItemFn, Pat};
use warpproof_compiler::cuda::Emitted;
use warpproof_compiler::front::{Attribute, Instance};

pub struct Launcher<'a> {
    pub kernel: &'a ItemFn,
    /// The generic arguments of each instance, unless the attribute has an error.
    listed: Option<&'a [Vec<TokenStream>]>,
    block_rank: usize,
    parameters: Vec<(Ident, Parameter, Span)>,
}

/// What differs between a launcher and its placeholder.
struct Body {
    grid_ranks: [usize; 2],
    /// Launches the description `kernel`.
    launch: TokenStream,
    /// The description of the instance at an index.
    description: fn(usize) -> TokenStream,
}

/// A name that cannot clash with a parameter of the kernel.
fn own(name: &str) -> Ident {
    Ident::new(name, Span::mixed_site())
}

pub fn own_type(kernel: &ItemFn) -> TokenStream {
    let (visibility, name) = (&kernel.vis, &kernel.sig.ident);
    let kept = kernel.attrs.iter().map(|attribute| &attribute.meta);
    let kept = kept.filter(|meta| meta.path().is_ident("doc") || meta.path().is_ident("allow"));
    quote!(#(#[#kept])* #[allow(non_camel_case_types)] #visibility enum #name {})
}

fn mentions(tokens: TokenStream, name: &Ident) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Group(group) => mentions(group.stream(), name),
        TokenTree::Ident(word) => word == *name,
        _ => false,
    })
}

impl<'a> Launcher<'a> {
    pub fn new(kernel: &'a ItemFn, attribute: Option<&'a Attribute>) -> Self {
        let parameters = kernel.sig.inputs.iter().enumerate().filter_map(|(index, input)| {
            let FnArg::Typed(input) = input else { return None };
            let name = if let Pat::Ident(plain) = &*input.pat {
                plain.ident.clone()
            } else {
                own(&format!("argument{index}"))
            };
            Some((name, Parameter::new(&instances::qualified(&kernel.sig.generics, &input.ty)), input.ty.span()))
        });
        let (listed, block_rank) =
            (attribute.map(|own| &own.instances[..]), attribute.map_or(1, |own| own.block.len()));
        Launcher { kernel, listed, block_rank, parameters: parameters.collect() }
    }

    /// Functions with the right signatures that never run, so that their callers add no errors to the kernel's.
    pub fn placeholder(&self) -> TokenStream {
        let description = |_| {
            let private = runtime::private();
            quote!(&#private::PLACEHOLDER)
        };
        self.write(&Body { grid_ranks: [1, 3], launch: quote!(::core::unreachable!()), description })
    }

    pub fn complete(&self, instances: &[Instance], emitted: &[Emitted]) -> TokenStream {
        let (private, [launch, device, grid, kernel]) =
            (runtime::private(), ["launch", "device", "grid", "kernel"].map(own));
        let least = instances.iter().map(|instance| instance.kernel.grid_rank).max().unwrap_or(1);
        let words = instances
            .iter()
            .zip(emitted)
            .map(|(instance, emitted)| instance.kernel.slots.len() + emitted.derived.len());
        let room = words.max().unwrap_or(0) + 1;
        let mut unpack = TokenStream::new();
        let passes: Vec<_> = self
            .parameters
            .iter()
            .map(|(name, own, _)| own.pass(&launch, name, &name.to_string(), &mut unpack))
            .collect();
        let launch = quote! {
            #unpack
            let mut #launch = #private::Launch::<#room>::new(#device);
            #(#passes)*
            // The description is ours, and `layout_guard` has compared the slots with the front end's.
            unsafe { #launch.run(#kernel, #grid) }
        };
        self.write(&Body { grid_ranks: [least, least.max(self.block_rank)], launch, description: description::path })
    }

    /// For the instance at `index` of the list.
    pub fn layout_guard(&self, index: usize, instance: &Instance) -> syn::Result<TokenStream> {
        let typed = self.parameters.iter().zip(&instance.program.kernel().parameters);
        let guards = typed.map(|((_, own, span), typed)| own.layout_guard(&instance.program, &typed.ty, *span));
        let arguments = self.listed.map_or(&[][..], |listed| &listed[index]);
        Ok(instances::scope(&self.kernel.sig.generics, arguments, guards.collect::<syn::Result<_>>()?))
    }

    fn inputs(&self, Body { grid_ranks: [least, most], .. }: &Body) -> TokenStream {
        let (runtime, [device, grid]) = (runtime::name(), ["device", "grid"].map(own));
        let (names, types): (Vec<_>, Vec<_>) =
            self.parameters.iter().map(|(name, own, _)| (name, own.host_type())).unzip();
        quote!(#device: &::#runtime::Device, #grid: impl ::#runtime::GridOfRank<#least, #most>, #(#names: #types),*)
    }

    /// The kernel's own `where`, each with a comma.
    fn conditions(&self) -> TokenStream {
        let conditions = self.kernel.sig.generics.where_clause.iter().flat_map(|clause| &clause.predicates);
        quote!(#(#conditions,)*)
    }

    fn write(&self, body: &Body) -> TokenStream {
        let (runtime, private, [device, kernel]) = (runtime::name(), runtime::private(), ["device", "kernel"].map(own));
        let (visibility, name, generics) = (&self.kernel.vis, &self.kernel.sig.ident, &self.kernel.sig.generics);
        let parameters: Vec<_> = instances::parameters(generics).collect();
        let (mut conditions, mut selected, mut implementations) = (self.conditions(), (body.description)(0), quote!());
        if let Some(listed) = self.listed.filter(|_| !parameters.is_empty()) {
            let names: Vec<_> =
                parameters.iter().map(|parameter| instances::name(parameter).to_token_stream()).collect();
            let key = instances::key(generics, &names);
            conditions.extend(quote!(Self: ::#runtime::Instance<#key>));
            selected = quote!(<Self as ::#runtime::Instance<#key>>::KERNEL);
            for (index, arguments) in listed.iter().enumerate() {
                let (key, description) = (instances::key(generics, arguments), (body.description)(index));
                implementations.extend(quote! {
                    unsafe impl ::#runtime::Instance<#key> for #name { const KERNEL: &'static #private::Kernel = #description; }
                });
            }
        }
        let (inputs, launch, chosen) = (self.inputs(body), &body.launch, self.chosen_at_run_time(body));
        quote! {
            #[allow(dead_code, unused_braces, unused_variables, non_local_definitions, clippy::all, clippy::pedantic)]
            const _: () = {
                #implementations
                impl #name {
                    /// Tests the kernel's conditions on the grid and the arguments, and queues it on `device`.
                    ///
                    /// # Errors
                    ///
                    /// If a condition does not hold, the device cannot run the kernel, or an earlier launch has
                    /// failed a check. Nothing runs then.
                    #visibility fn launch<#(#parameters),*>(#inputs) -> ::#runtime::Result<()> where #conditions {
                        let #kernel = #selected;
                        #launch
                    }

                    /// Loads the kernel's code on `device`, so that the first launch need not.
                    ///
                    /// # Errors
                    ///
                    /// If the device cannot run the kernel.
                    #visibility fn preload<#(#parameters),*>(#device: &::#runtime::Device) -> ::#runtime::Result<()>
                    where #conditions {
                        unsafe { #private::Kernel::preload(#selected, #device) }
                    }

                    /// How many blocks of the kernel `device` holds at once: the largest grid if it has `sync_grid()`,
                    /// and else a good size for a grid-stride loop.
                    ///
                    /// # Errors
                    ///
                    /// If the device cannot run the kernel.
                    #visibility fn max_blocks<#(#parameters),*>(#device: &::#runtime::Device)
                        -> ::#runtime::Result<::core::primitive::usize>
                    where #conditions {
                        unsafe { #private::Kernel::max_blocks(#selected, #device) }
                    }
                }
                #chosen
            };
        }
    }

    /// `instances` and `launch_with`, if the kernel has constant parameters and its signature does not depend on them.
    fn chosen_at_run_time(&self, body: &Body) -> Option<TokenStream> {
        let (runtime, private) = (runtime::name(), runtime::private());
        let (visibility, name, generics) = (&self.kernel.vis, &self.kernel.sig.ident, &self.kernel.sig.generics);
        generics.const_params().next()?;
        let (inputs, conditions, types) =
            (self.inputs(body), self.conditions(), Vec::from_iter(generics.type_params()));
        if generics.const_params().any(|constant| mentions(quote!(#inputs #conditions #(#types)*), &constant.ident)) {
            return None;
        }
        let of_kind = |arguments: &[TokenStream], constant: bool| {
            let typed = instances::parameters(generics).zip(arguments);
            one_or_tuple(
                typed.filter(|(own, _)| matches!(own, GenericParam::Const(_)) == constant).map(|(_, own)| own.clone()),
            )
        };
        let mut families = BTreeMap::new();
        for (index, arguments) in self.listed?.iter().enumerate() {
            let (types, constants, description) =
                (of_kind(arguments, false), of_kind(arguments, true), (body.description)(index));
            families.entry(types.to_string()).or_insert((types, Vec::new())).1.push(quote!((#constants, #description)));
        }
        let (keys, rows): (Vec<_>, Vec<_>) = families.into_values().unzip();
        let constants = one_or_tuple(generics.const_params().map(|constant| constant.ty.to_token_stream()));
        let key = one_or_tuple(types.iter().map(|parameter| parameter.ident.to_token_stream()));
        let (family, [chosen, kernel]) =
            (quote!(::#runtime::Instances<#key, #constants>), ["constants", "kernel"].map(own));
        let (text, launch) = (name.to_string(), &body.launch);
        Some(quote! {
            #(
                unsafe impl ::#runtime::Instances<#keys, #constants> for #name {
                    const KERNELS: &'static [(#constants, &'static #private::Kernel)] = &[#(#rows),*];
                }
            )*
            impl #name {
                /// The constant arguments that are listed with these types.
                #visibility fn instances<#(#types),*>() -> ::std::vec::Vec<#constants> where Self: #family, #conditions {
                    #private::listed_constants(<Self as #family>::KERNELS)
                }

                /// [`launch`](Self::launch) with constant arguments that are chosen at run time.
                ///
                /// # Errors
                ///
                /// As for `launch`, and if they are not among [`instances`](Self::instances).
                #visibility fn launch_with<#(#types),*>(#chosen: #constants, #inputs) -> ::#runtime::Result<()>
                where Self: #family, #conditions {
                    let #kernel = #private::choose_instance(#text, <Self as #family>::KERNELS, #chosen)?;
                    #launch
                }
            }
        })
    }
}
