//! Rebuilds the kernel's parameters from the slots of a launch, in the order that `ir::Slot` describes.

use super::Copier;
use proc_macro2::TokenStream;
use quote::quote;
use std::ops::RangeFrom;
use warpproof_compiler::front::tree::{Head, Pattern, PatternKind, Program, Ty};

fn read(slots: &mut RangeFrom<usize>) -> TokenStream {
    let slot = slots.next();
    quote!(slots.get(#slot, 0))
}

/// That of the variable which takes all of it.
pub(super) fn name(program: &Program, parameter: &Pattern) -> String {
    match parameter.kind {
        PatternKind::Bind { local, .. } => program.locals[local].name.to_string(),
        _ => "a parameter".into(),
    }
}

impl Copier<'_> {
    /// The call that tells the sanitizer of a slice or view, if threads can write it.
    fn watched(&self, ty: &Ty, name: &str) -> Option<TokenStream> {
        let is_written =
            matches!(ty.head, Head::RefMut | Head::View { mutable: true }) || ty.any(&|ty| ty.head == Head::Atomic);
        let label = self.label(name, ty.inner());
        is_written.then(|| quote!(.watched(sanitizer, #label)))
    }

    pub(super) fn parameter(&mut self, ty: &Ty, name: &str, slots: &mut RangeFrom<usize>) -> TokenStream {
        match ty.head {
            Head::Ref | Head::RefMut => {
                let (address, len) = (read(slots), read(slots));
                let (element, watched) = (self.ty(ty.inner().inner()), self.watched(ty, name));
                quote!(Slice::<#element>::new(::core::ptr::with_exposed_provenance_mut(#address), #len) #watched)
            }
            Head::View { .. } => {
                let address = read(slots);
                let [shape, strides] = [(); 2].map(|()| (0..ty.count()).map(|_| read(slots)).collect::<Vec<_>>());
                let (view, watched) = (self.ty(ty), self.watched(ty, name));
                let start = quote!(::core::ptr::with_exposed_provenance_mut(#address));
                quote!(<#view>::new(#start, [#(#shape),*], [#(#strides),*]) #watched)
            }
            _ if self.program.is_builtin(ty, "Option") => {
                let (is_some, content) = (read(slots), self.parameter(ty.inner(), name, slots));
                let some = usize::from(self.program.definitions[ty].variants[0].fields.is_empty());
                let (some, none) = (self.construct(ty, some, vec![(0, content)]), self.construct(ty, 1 - some, vec![]));
                quote!(if #is_some { #some } else { #none })
            }
            _ if ty.head == Head::Tuple || self.program.is_builtin(ty, "Offsets") => {
                let parts =
                    self.program.parts(ty).iter().map(|part| self.parameter(part, name, slots)).enumerate().collect();
                self.construct(ty, 0, parts)
            }
            _ => read(slots),
        }
    }
}
