//! The module of one instance: the runtime's description of it, and the functions that this points at.

use super::plan;
use crate::{cpu, runtime};
use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};
use std::ffi::CString;
use std::ops::RangeFrom;
use warpproof_compiler::check::Proofs;
use warpproof_compiler::cuda::{Emitted, TensorMap};
use warpproof_compiler::front::Instance;
use warpproof_compiler::front::tree::{Head, Program, Ty};
use warpproof_compiler::ir::{self, CheckKind, StatementKind};
use warpproof_compiler::nvrtc::{Code, Compiled};

/// A reference to the description of the instance at `index`.
pub fn path(index: usize) -> TokenStream {
    let module = format_ident!("__instance{index}");
    quote!(&#module::KERNEL)
}

pub fn module(
    index: usize,
    instance: &Instance,
    proofs: &Proofs,
    emitted: &Emitted,
    compiled: &Compiled,
) -> TokenStream {
    let (private, module) = (runtime::private(), format_ident!("__instance{index}"));
    let ir::Kernel { name, block, grid_rank, .. } = &instance.kernel;
    let tile_words = instance.kernel.tile_words().map_or(quote!(None), |words| quote!(Some(#words)));
    let Emitted { cooperative, starts_early, least_shared, uses_tensor_cores, pairs_blocks, .. } = emitted;
    let entries =
        emitted.entries.iter().flat_map(|entry| CString::new(&*entry.name)).map(|name| Literal::c_string(&name));
    let (code, checks, print) = (code(compiled), checks(&instance.kernel, proofs), print(&instance.program));
    let tensor_maps = emitted.tensor_maps.iter().map(|TensorMap { slot, rank, column_major, lines, is_edge, element_size, is_written }| {
        let (slot, lines) = (slot.index(), *lines as u32);
        quote!(#private::TensorMap { slot: #slot, rank: #rank, column_major: #column_major, lines: #lines, is_edge: #is_edge, element_size: #element_size, is_written: #is_written })
    });
    let (plan, copy) = (plan::function(&instance.kernel, proofs, emitted), cpu::copy(&instance.program));
    // The copy has the author's spans, for debuggers, so lints take it for the author's code.
    quote! {
        #[allow(unused, nonstandard_style, irrefutable_let_patterns, non_shorthand_field_patterns, unused_comparisons)]
        #[allow(arithmetic_overflow, overflowing_literals, unconditional_panic, clippy::all, clippy::pedantic)]
        mod #module {
            use #private::{Check, CheckKind, Code, Kernel, Plan, Refusal, Slots, cpu::*};

            pub(super) static KERNEL: Kernel = Kernel {
                name: #name,
                block: [#(#block),*],
                grid_rank: #grid_rank,
                code: #code,
                entries: &[#(#entries),*],
                cooperative: #cooperative,
                starts_early: #starts_early,
                tile_words: #tile_words,
                least_shared: #least_shared,
                uses_tensor_cores: #uses_tensor_cores,
                pairs_blocks: #pairs_blocks,
                tensor_maps: &[#(#tensor_maps),*],
                checks: &[#(#checks),*],
                print: #print,
                plan,
                cpu: run,
            };
            #plan
            #copy
        }
    }
}

fn code(compiled: &Compiled) -> TokenStream {
    match compiled {
        Compiled::Missing(reason) => quote!(Err(#reason)),
        Compiled::Code(Code { cubins, ptx: (oldest, ptx) }) => {
            let architectures = cubins.iter().map(|cubin| cubin.architecture);
            let images = cubins.iter().map(|cubin| Literal::byte_string(&cubin.image));
            quote!(Ok(Code { cubins: &[#((#architectures, #images)),*], ptx: (#oldest, #ptx) }))
        }
    }
}

/// The checks that a GPU may report.
fn checks(kernel: &ir::Kernel, proofs: &Proofs) -> Vec<TokenStream> {
    let mut checks = Vec::new();
    ir::walk(&kernel.body, &mut |statement| {
        if let StatementKind::Check(check) = &statement.kind
            && !proofs.proved.contains(&check.passed)
        {
            let (id, ir::Site { file, line, .. }) = (check.passed.index() as u32, &kernel.sites[statement.site]);
            let kind = match &check.kind {
                CheckKind::Index { name, .. } => quote!(Index(#name)),
                CheckKind::Range { name, .. } => quote!(Range(#name)),
                CheckKind::Holds { message, .. } => quote!(Holds(#message)),
            };
            checks.push(quote!(Check { id: #id, file: #file, line: #line, kind: CheckKind::#kind }));
        }
    });
    checks
}

/// The function that formats what a GPU has printed.
fn print(program: &Program) -> TokenStream {
    if program.prints.is_empty() {
        return quote!(None);
    }
    let arms = program.prints.iter().zip(0u32..).map(|(print, index)| {
        let (format, mut words) = (&print.format, 0..);
        let arguments: Vec<_> = print.arguments.iter().map(|ty| printed(ty, &mut words)).collect();
        let count = words.start;
        quote!((#index, #count) => ::std::format!(#format, #(#arguments),*),)
    });
    quote!(Some(|index, words| match (index, words.len()) { #(#arms)* _ => String::new() }))
}

fn printed(ty: &Ty, words: &mut RangeFrom<usize>) -> TokenStream {
    match ty.head {
        Head::Scalar(scalar) => {
            let word = words.next();
            plan::from_bits(quote!(words[#word]), scalar)
        }
        Head::Array => {
            let elements = (0..ty.count()).map(|_| printed(ty.inner(), words));
            quote!([#(#elements),*])
        }
        _ => {
            let parts = ty.arguments.iter().map(|part| printed(part, words));
            quote!((#(#parts,)*))
        }
    }
}
