//! The kernel's parameters: their slots, and the values that its body starts from.

use super::value::{Place, Pointer, Value};
use super::{Lowered, Lowerer, Stop};
use crate::front::text::{name, unsupported};
use crate::front::tree::{Extent, Head, PatternKind, Ty};
use crate::ir::{Argument, ArgumentId, ArgumentKind, Expr, MemoryId, Scalar, SiteId, Slot, SlotId, Space, ViewLayout};
use std::rc::Rc;

/// CUDA's 4 KiB, less room for what the emitter adds.
const MAX_PARAMETER_BYTES: u64 = 3840;

impl Lowerer<'_> {
    pub(super) fn parameters(&mut self) -> Lowered<()> {
        let kernel = self.program.kernel();
        self.kernel.site =
            Some(self.new_site(self.program.name.unwrap_or(kernel.body.extent), kernel.name.clone(), None));
        for (position, pattern) in kernel.parameters.iter().enumerate() {
            let name = match &pattern.kind {
                PatternKind::Bind { local, .. } => name(&self.program.locals[*local].name),
                _ => format!("argument{position}"),
            };
            let site = self.new_site(pattern.extent, name.clone(), None);
            let place = self.parameter(&name, site, &pattern.ty)?;
            self.matches(pattern, &place)?;
        }
        Ok(())
    }

    fn parameter(&mut self, name: &str, site: SiteId, ty: &Ty) -> Lowered<Place> {
        let value = match ty.head {
            Head::Scalar(scalar) => {
                let argument = self.scalar_slot(name.into(), site, scalar, ArgumentKind::Value)?;
                Value::Scalar(self.kernel.argument(argument))
            }
            Head::Ref | Head::RefMut if ty.inner().head == Head::Slice => {
                let writable = ty.head == Head::RefMut || self.holds_atomic(ty.inner().inner());
                self.slice_parameter(name, site, ty.inner(), writable, false)?
            }
            Head::View { mutable } => Value::View(self.view_parameter(name, site, ty, mutable)?),
            Head::Tuple => {
                let fields = ty
                    .arguments
                    .iter()
                    .enumerate()
                    .map(|(position, field)| self.parameter(&format!("{name}.{position}"), site, field));
                return fields.collect::<Lowered<_>>().map(Place::Parts);
            }
            _ if self.program.is_builtin(ty, "Option") => {
                let tag = self.parameter(&format!("{name}.is_some()"), site, &Scalar::Bool.into())?;
                return Ok(Place::Parts(Rc::new([tag, self.parameter(name, site, ty.inner())?])));
            }
            _ if self.program.is_builtin(ty, "Offsets") => Value::Parts(Rc::new([self.slice_parameter(
                name,
                site,
                &Ty::new(Head::Slice, [ty.inner().clone()]),
                false,
                true,
            )?])),
            _ => return self.by_value(name, site, ty),
        };
        Ok(Place::Fixed(value))
    }

    fn slot(&mut self, name: &str, site: SiteId, size: u64, align: u64) -> Lowered<SlotId> {
        let slot = self.kernel.slots.push(Slot { name: name.into(), size, align });
        let total = self
            .kernel
            .slots
            .iter()
            .fold(0u64, |end, (_, slot)| end.next_multiple_of(slot.align).saturating_add(slot.size));
        if total > MAX_PARAMETER_BYTES || size == 0 {
            let cause =
                format!("a parameter has at least one byte, and all of a kernel's have at most {MAX_PARAMETER_BYTES}");
            return Err(Stop::Refused(unsupported(self.extents[site.index()], cause, "pass large data as a slice")));
        }
        Ok(slot)
    }

    fn scalar_slot(&mut self, name: String, site: SiteId, ty: Scalar, kind: ArgumentKind) -> Lowered<ArgumentId> {
        let slot = self.slot(&name, site, ty.size(), ty.size())?;
        Ok(self.kernel.arguments.push(Argument { name, ty, slot, offset: 0, kind }))
    }

    fn address_slot(&mut self, name: &str, site: SiteId, element: &Ty) -> Lowered<ArgumentId> {
        if !self.program.is_plain(element) || self.size(element) == 0 {
            return Err(Stop::Refused(not_plain(self.extents[site.index()], element)));
        }
        self.scalar_slot(format!("{name}.as_ptr()"), site, Scalar::U64, ArgumentKind::Address)
    }

    fn slice_parameter(
        &mut self,
        name: &str,
        site: SiteId,
        slice: &Ty,
        writable: bool,
        sorted: bool,
    ) -> Lowered<Value> {
        let address = self.address_slot(name, site, slice.inner())?;
        let len = self.scalar_slot(
            format!("{name}{}.len()", if sorted { ".starts" } else { "" }),
            site,
            Scalar::Usize,
            ArgumentKind::Length,
        )?;
        let len = self.kernel.argument(len);
        let memory = self.memory(
            name.into(),
            site,
            Space::Global { address, writable, sorted, view: None },
            slice,
            Some(len.clone()),
        );
        Ok(Value::reference(Place::Slice(Pointer::to(memory), len)))
    }

    fn view_parameter(&mut self, name: &str, site: SiteId, ty: &Ty, mutable: bool) -> Lowered<MemoryId> {
        let address = self.address_slot(name, site, ty.inner())?;
        let mut axes = |what: &str| -> Lowered<Vec<ArgumentId>> {
            (0..ty.count())
                .map(|axis| {
                    self.scalar_slot(format!("{name}.{what}()[{axis}]"), site, Scalar::Usize, ArgumentKind::Length)
                })
                .collect()
        };
        let view = Some(ViewLayout { shape: axes("shape")?, strides: axes("strides")? });
        let writable = mutable || self.holds_atomic(ty.inner());
        Ok(self.memory(
            name.into(),
            site,
            Space::Global { address, writable, sorted: false, view },
            ty,
            Some(Expr::usize(0)),
        ))
    }

    fn holds_atomic(&self, ty: &Ty) -> bool {
        ty.head == Head::Atomic
            || ty.head == Head::Array && self.holds_atomic(ty.inner())
            || self.program.parts(ty).iter().any(|part| self.holds_atomic(part))
    }

    /// Whether rustc lays it out as the front end does.
    fn has_known_layout(&self, ty: &Ty) -> bool {
        match (&ty.head, self.program.definitions.get(ty)) {
            (Head::Scalar(_), _) => true,
            (Head::Array, _) => self.has_known_layout(ty.inner()),
            (_, Some(definition)) if !definition.builtin => {
                let parts = self.program.parts(ty);
                (definition.tag.is_none() || parts.len() == 1) && parts.iter().all(|part| self.has_known_layout(part))
            }
            _ => false,
        }
    }

    fn by_value(&mut self, name: &str, site: SiteId, ty: &Ty) -> Lowered<Place> {
        let Some(layout) = self.program.layout(ty).filter(|_| self.has_known_layout(ty)) else {
            let help = "pass numbers, field-less enums, and arrays and structs of those; `&[T]`, `&mut [T]`, `&[Atomic<T>]`, \
                        `View`, `ViewMut` and `Offsets`; or a tuple or an `Option` of any of these";
            return Err(Stop::Refused(unsupported(
                self.extents[site.index()],
                format!("a kernel cannot take `{ty}`"),
                help,
            )));
        };
        let slot = self.slot(name, site, layout.size, layout.align)?;
        let memory = self.memory(name.into(), site, Space::Parameter(slot), ty, None);
        self.name_scalars(name, ty, memory, slot, 0);
        Ok(Place::Memory(Pointer { frozen: true, ..Pointer::to(memory) }))
    }

    /// Makes each scalar of a by-value parameter a launch value.
    fn name_scalars(&mut self, name: &str, ty: &Ty, memory: MemoryId, slot: SlotId, offset: u64) {
        if let Some(ty) = ty.scalar() {
            let argument =
                self.kernel.arguments.push(Argument { name: name.into(), ty, slot, offset, kind: ArgumentKind::Value });
            self.arguments.insert((memory, offset), self.kernel.argument(argument));
        }
        for (position, (part, at)) in self.parts(ty).into_iter().enumerate() {
            let name = if ty.head == Head::Array {
                format!("{name}[{position}]")
            } else {
                format!("{name}.{}", self.part_name(ty, position))
            };
            self.name_scalars(&name, &part, memory, slot, offset + at);
        }
    }
}

pub(super) fn not_plain(at: Extent, ty: &Ty) -> syn::Error {
    let help = "use numbers, and arrays and structs of them without padding; store a `bool` or an enum as an integer, a tuple as a struct";
    unsupported(at, format!("`{ty}` is not plain data, which is all that buffers and shared memory hold"), help)
}
