//! A trait in scope can take a call away from a method of std, where it fits the receiver with one borrow or
//! dereference less. A probe offers a trait of its own for each such receiver, which makes the call ambiguous then.

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use warpproof_compiler::ir::Function;

/// The starts of the names of slices' methods.
const OF_SLICES: &[&str] = &[
    "len",
    "is_empty",
    "iter",
    "get",
    "first",
    "last",
    "split_at",
    "split_first",
    "split_last",
    "chunks",
    "as_chunks",
    "as_flattened",
    "windows",
    "contains",
    "swap",
    "fill",
    "reverse",
    "copy_from_slice",
];
/// Those of them that take `&mut self`, beside the names that end in `_mut`.
const CHANGING: &[&str] = &["swap", "fill", "reverse", "copy_from_slice"];
/// The starts of the names of numbers' methods, beside those of [`Function`].
const OF_NUMBERS: &[&str] = &[
    "wrapping_",
    "saturating_",
    "checked_",
    "overflowing_",
    "unsigned_abs",
    "abs_diff",
    "div_ceil",
    "div_euclid",
    "rem_euclid",
    "pow",
    "ilog",
    "isqrt",
    "next_",
    "rotate_",
    "count_",
    "leading_",
    "trailing_",
    "swap_bytes",
    "to_bits",
    "signum",
    "recip",
    "fract",
    "sin_cos",
    "is_nan",
    "is_finite",
    "is_infinite",
    "is_sign_",
    "is_multiple_of",
    "midpoint",
];

/// The types of the receivers at which a trait would come before std's method.
fn receivers(name: &str) -> Vec<TokenStream> {
    let is_family =
        |start: &&str| name.strip_prefix(start).is_some_and(|rest| rest.is_empty() || rest.starts_with('_'));
    // `Ord` has these two, so a second trait with one is ambiguous anyway.
    let is_function =
        Function::ALL.iter().any(|function| function.signature().name == name) && !["min", "max"].contains(&name);
    if is_function || OF_NUMBERS.iter().any(|start| name.starts_with(start)) {
        let numbers = [quote!(f32), quote!(f64), quote!(u32), quote!(i32), quote!(u64), quote!(i64), quote!(usize)];
        return numbers.iter().flat_map(|number| [quote!(&#number), quote!(&mut #number)]).collect();
    }
    if OF_SLICES.iter().any(is_family) {
        let slice = if name.ends_with("_mut") || CHANGING.contains(&name) { quote!(&[_]) } else { quote!(&mut [_]) };
        return vec![quote!([_; _]), quote!(&[_; _]), quote!(&mut [_; _]), slice];
    }
    Vec::new()
}

pub fn probes<'a>(methods: impl Iterator<Item = &'a Ident>) -> TokenStream {
    let probe = |method: &Ident| {
        let receivers = receivers(&method.to_string());
        // The element and the length are unknown at the call, so that an `impl` for any of them is a candidate.
        (!receivers.is_empty()).then(|| {
            quote! {
                const _: () = {
                    trait KernelLanguage: ::core::marker::Sized {
                        fn #method(self) -> Self { self }
                    }
                    impl<T> KernelLanguage for T {}
                    fn probe() {
                        #(guard::Probed::settle(guard::any::<#receivers>().#method());)*
                    }
                };
            }
        })
    };
    methods.filter_map(probe).collect()
}
