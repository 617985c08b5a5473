//! From Rust syntax to the IR, by way of a typed [`tree`].

mod source;
pub mod tree;

pub use source::{Import, Source};

use crate::diagnostic::Diagnostic;
use crate::ir;
use proc_macro2::TokenStream;

/// One instance of a kernel.
pub struct Instance {
    /// Its generic arguments as written in `instances(...)`, in the order of the kernel's parameters.
    pub generic_arguments: Vec<TokenStream>,
    pub program: tree::Program,
    pub kernel: ir::Kernel,
}

impl Instance {
    /// The errors that show `diagnostic` in the source.
    pub fn errors(&self, _diagnostic: &Diagnostic) -> Vec<syn::Error> {
        Vec::new()
    }
}

/// What `#[gpu_kernel(...)]` says.
pub struct Attribute {
    /// The generic arguments of each instance. One empty list for a kernel that is not generic.
    pub instances: Vec<Vec<TokenStream>>,
    /// The size of the block along each axis that is given.
    pub block: Vec<syn::Expr>,
    pub float_mode: ir::FloatMode,
}

impl Attribute {
    pub fn parse(_tokens: TokenStream, _kernel: &syn::ItemFn) -> syn::Result<Self> {
        unimplemented!()
    }
}

/// Translates every instance. `kernel` holds the one function; `sources` is all that it imports, at any depth.
pub fn translate(_attribute: &Attribute, _kernel: &Source, _sources: &[Source]) -> syn::Result<Vec<Instance>> {
    unimplemented!()
}

/// Where the language's own item of this name lives, if it has one: `"core::option::Option"`,
/// `"core::primitive::f32"`, `"warpproof::thread_idx"`.
pub fn builtin_home(_name: &str) -> Option<String> {
    None
}

/// Translates a file's text: its `#[gpu_kernel]`s, with its other items as their device items.
pub fn translate_file(_text: &str) -> syn::Result<Vec<Instance>> {
    unimplemented!()
}
