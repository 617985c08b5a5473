//! From Rust syntax to the IR, by way of a typed [`tree`].

mod attribute;
mod file;
mod infer;
mod library;
mod lower;
mod names;
mod source;
mod text;
pub mod tree;

pub use attribute::Attribute;
pub use file::translate_file;
pub use library::{Receiver, builtin_home, is_std_trait, std_receivers};
pub use source::{Import, Source};

use crate::diagnostic::Diagnostic;
use crate::ir::{self, SiteId};
use proc_macro2::{Span, TokenStream};
use std::collections::HashSet;
use std::path::Path;

/// One instance of a kernel.
pub struct Instance {
    /// Its generic arguments as written in `instances(...)`, in the order of the kernel's parameters.
    pub generic_arguments: Vec<TokenStream>,
    pub program: tree::Program,
    pub kernel: ir::Kernel,
    /// Of each site.
    extents: Vec<tree::Extent>,
}

impl Instance {
    /// The errors that show `diagnostic` in the source.
    pub fn errors(&self, diagnostic: &Diagnostic) -> Vec<syn::Error> {
        let mut main = diagnostic.clone();
        main.notes.extend(self.calls(diagnostic.site));
        if !self.generic_arguments.is_empty() {
            main.notes.push(format!("in the instance `{}`", self.kernel.name));
        }
        let related = diagnostic.related.iter().map(|(site, message)| {
            let calls: String = self.calls(*site).iter().map(|call| format!("\nnote: {call}")).collect();
            self.extent_to_show(*site).error(format!("[{}] {message}{calls}", diagnostic.tag))
        });
        [self.extent_to_show(diagnostic.site).error(main)].into_iter().chain(related).collect()
    }

    /// rustc shows no span of another crate, whose paths are absolute. So for those it is the call that leads there.
    fn extent_to_show(&self, site: SiteId) -> tree::Extent {
        let file = |site: SiteId| Path::new(&self.kernel.sites[site].file);
        let own = self.kernel.call_chain(site).last().map(file);
        let shown = self.kernel.call_chain(site).find(|site| file(*site).is_relative() || Some(file(*site)) == own);
        self.extents[shown.unwrap_or(site).index()]
    }

    /// The calls that lead to a site, with their files and lines.
    fn calls(&self, site: SiteId) -> Vec<String> {
        let chain: Vec<&ir::Site> = self.kernel.call_chain(site).map(|site| &self.kernel.sites[site]).collect();
        let link = |pair: &[&ir::Site]| {
            let (inner, call) = (pair[0], pair[1]);
            format!("{}:{} is reached through `{}` at {}:{}", inner.file, inner.line, call.text, call.file, call.line)
        };
        // A closure that is written in the call needs no explaining.
        chain
            .windows(2)
            .filter(|pair| (&pair[0].file, pair[0].line) != (&pair[1].file, pair[1].line))
            .map(link)
            .collect()
    }
}

/// Translates every instance. `kernel` holds the one function; `sources` is all that it imports, at any depth.
pub fn translate(attribute: &Attribute, kernel: &Source, sources: &[Source]) -> syn::Result<Vec<Instance>> {
    let Some(syn::Item::Fn(function)) = kernel.items.first() else {
        return Err(text::unsupported(Span::call_site(), "this is no function", "put `#[gpu_kernel]` on a `fn`"));
    };
    let sources: Vec<&Source> = [kernel].into_iter().chain(sources).collect();
    let mut instances = Vec::new();
    for arguments in &attribute.instances {
        let mut name = text::name(&function.sig.ident);
        if !arguments.is_empty() {
            name = format!("{name}<{}>", arguments.iter().map(text::source_text).collect::<Vec<_>>().join(", "));
        }
        let program = infer::infer(attribute, arguments, &sources, function).map_err(distinct)?;
        let (mut kernel, extents) = lower::lower(&program, &name, attribute.float_mode)?;
        kernel.min_blocks = program.min_blocks;
        instances.push(Instance { generic_arguments: arguments.clone(), program, kernel, extents });
    }
    // The instances share one launcher.
    let rank = instances.iter().map(|instance| instance.kernel.grid_rank).max().unwrap_or(1);
    instances.iter_mut().for_each(|instance| instance.kernel.grid_rank = rank);
    Ok(instances)
}

/// A generic function gives the same error once for each of its instances.
fn distinct(errors: Vec<syn::Error>) -> syn::Error {
    let mut seen = HashSet::new();
    let distinct = errors.into_iter().filter(|error| seen.insert((error.to_string(), error.span().start())));
    let combined = distinct.reduce(|mut all, error| {
        all.combine(error);
        all
    });
    combined.unwrap_or_else(|| syn::Error::new(Span::call_site(), "the kernel cannot be translated"))
}
