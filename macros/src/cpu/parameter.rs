//! Rebuilds the kernel's parameters from the slots of a launch, in the order that `ir::Slot` describes.

use super::Copier;
use proc_macro2::TokenStream;
use quote::quote;
use std::ops::RangeFrom;
use warpproof_compiler::front::tree::{Head, Ty};

fn read(slots: &mut RangeFrom<usize>) -> TokenStream {
    let slot = slots.next();
    quote!(slots.get(#slot, 0))
}

impl Copier<'_> {
    pub(super) fn parameter(&mut self, ty: &Ty, slots: &mut RangeFrom<usize>) -> TokenStream {
        match ty.head {
            Head::Ref | Head::RefMut => {
                let (address, len) = (read(slots), read(slots));
                quote!(Slice::new(::core::ptr::with_exposed_provenance_mut(#address), #len))
            }
            Head::View { .. } => {
                let address = read(slots);
                let [shape, strides] = [(); 2].map(|()| (0..ty.count()).map(|_| read(slots)).collect::<Vec<_>>());
                quote!(View::new(::core::ptr::with_exposed_provenance_mut(#address), [#(#shape),*], [#(#strides),*]))
            }
            _ if self.program.is_builtin(ty, "Option") => {
                let (is_some, content) = (read(slots), self.parameter(ty.inner(), slots));
                let some = usize::from(self.program.definitions[ty].variants[0].fields.is_empty());
                let (some, none) = (self.construct(ty, some, vec![(0, content)]), self.construct(ty, 1 - some, vec![]));
                quote!(if #is_some { #some } else { #none })
            }
            _ if ty.head == Head::Tuple || self.program.is_builtin(ty, "Offsets") => {
                let parts = self.program.parts(ty).iter().map(|part| self.parameter(part, slots)).enumerate().collect();
                self.construct(ty, 0, parts)
            }
            _ => read(slots),
        }
    }
}
