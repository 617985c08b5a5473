//! Where the author's variables live, and how places are read and written.

use super::value::{Place, Pointer, ReferenceSlot, Value};
use super::{Lowered, Lowerer};
use crate::front::tree::{Head, Ty};
use crate::ir::{Expr, ExprKind, Scalar, StatementKind};
use std::collections::BTreeSet;

impl Lowerer<'_> {
    /// A place that can be assigned. It is not `mutable` if each use sees one assignment, made before it.
    pub(super) fn allocate(&mut self, name: Option<&str>, ty: &Ty, mutable: bool) -> Lowered<Place> {
        let mut variable =
            |suffix: &str, scalar| self.variable(name.map(|name| format!("{name}{suffix}")), scalar, mutable);
        Ok(match ty.head {
            Head::Scalar(scalar) => Place::Variable(variable("", scalar)),
            Head::Ref | Head::RefMut => {
                let (memory, offset, valid) = (
                    variable(".memory", Scalar::U32),
                    variable(".offset", Scalar::Usize),
                    variable(".valid", Scalar::Bool),
                );
                let len = (ty.inner().head == Head::Slice).then(|| variable(".len", Scalar::Usize));
                let id = self.references.read.len();
                self.references.read.push(false);
                self.references.targets.resize(self.references.targets.len().max(id + 1), BTreeSet::new());
                Place::Reference(ReferenceSlot { id, memory, offset, valid, len })
            }
            Head::Array if mutable || self.is_large(ty) => Place::Memory(self.local_memory(name, ty)?),
            Head::Array | Head::Tuple | Head::Named { .. } | Head::Never => {
                let parts = self.parts(ty).into_iter().enumerate().map(|(position, (part, _))| {
                    self.allocate(
                        name.map(|name| format!("{name}.{}", self.part_name(ty, position))).as_deref(),
                        &part,
                        mutable,
                    )
                });
                Place::Parts(parts.collect::<Lowered<_>>()?)
            }
            _ => {
                return self.refuse(
                    format!("a `{ty}` cannot be chosen or replaced at run time"),
                    "use each one in a branch of its own",
                );
            }
        })
    }

    /// The place of a variable that starts as `value`.
    pub(super) fn initialised(&mut self, name: Option<&str>, value: &Value, ty: &Ty, mutable: bool) -> Lowered<Place> {
        // A view, a closure or an iterator is `mut` so that it can be used, seldom so that it can be replaced.
        if !mutable
            || matches!(ty.head, Head::View { .. } | Head::Closure(_) | Head::Iterator)
            || self.program.is_builtin(ty, "Accumulator")
        {
            return self.freeze(name, value, ty);
        }
        if matches!(ty.head, Head::Tuple | Head::Named { .. }) {
            return self.each_part(name, value, ty, |this, name, part, ty| this.initialised(name, part, ty, true));
        }
        let place = self.allocate(name, ty, true)?;
        self.write(&place, value, ty)?;
        Ok(place)
    }

    fn each_part(
        &mut self,
        name: Option<&str>,
        value: &Value,
        ty: &Ty,
        place: impl Fn(&mut Self, Option<&str>, &Value, &Ty) -> Lowered<Place>,
    ) -> Lowered<Place> {
        let parts = self.parts(ty).into_iter().enumerate().map(|(position, (part, _))| {
            let name = name.map(|name| format!("{name}.{}", self.part_name(ty, position)));
            place(self, name.as_deref(), &value.part(position), &part)
        });
        parts.collect::<Lowered<_>>().map(Place::Parts)
    }

    fn freeze(&mut self, name: Option<&str>, value: &Value, ty: &Ty) -> Lowered<Place> {
        Ok(match (value, &ty.head, name) {
            (Value::Missing, ..) => Place::Fixed(self.zero(ty)),
            (Value::Scalar(expr), _, Some(name)) => Place::Fixed(Value::Scalar(self.named(name, expr))),
            (Value::Parts(_), Head::Tuple | Head::Named { .. }, Some(_)) => {
                self.each_part(name, value, ty, Self::freeze)?
            }
            (Value::Parts(_) | Value::Repeat(_), Head::Array, Some(_)) if self.program.layout(ty).is_some() => {
                let value = self.stable_value(value);
                let pointer = self.spill(name, &value, ty)?;
                Place::Table(value, pointer)
            }
            _ => self.stable_value(value).into_place(),
        })
    }

    /// The value under the author's name, so that messages and the CUDA C can use it.
    fn named(&mut self, name: &str, expr: &Expr) -> Expr {
        match *expr.kind() {
            ExprKind::Constant(_) | ExprKind::Argument(_) => expr.clone(),
            ExprKind::Variable(variable) if !self.mutable[variable.index()] => {
                self.kernel.variables[variable].name.get_or_insert_with(|| name.into());
                expr.clone()
            }
            _ => self.define(Some(name.into()), expr.clone()),
        }
    }

    pub(super) fn read(&mut self, place: &Place, ty: &Ty) -> Lowered<Value> {
        Ok(match place {
            Place::Fixed(Value::Missing) => self.zero(ty),
            Place::Fixed(value) | Place::Table(value, _) => value.clone(),
            Place::Variable(variable) => Value::Scalar(self.kernel.variable(*variable)),
            Place::Parts(parts) => Value::Parts(
                parts.iter().zip(self.parts(ty)).map(|(part, (ty, _))| self.read(part, &ty)).collect::<Lowered<_>>()?,
            ),
            Place::Memory(pointer) => self.load(pointer, ty)?,
            Place::Slice(..) => return self.refuse("a slice is no value", "borrow it, or go through its elements"),
            Place::Reference(slot) => {
                self.references.read[slot.id] = true;
                let memories = self.references.targets[slot.id].iter().copied().collect();
                let (selector, guard) = (self.kernel.variable(slot.memory), self.kernel.variable(slot.valid));
                let pointer = Pointer { memories, selector, guard, ..Pointer::null() }
                    .advanced(self.kernel.variable(slot.offset), self.unit(ty));
                Value::reference(
                    slot.len
                        .map_or(Place::Memory(pointer.clone()), |len| Place::Slice(pointer, self.kernel.variable(len))),
                )
            }
        })
    }

    /// The alignment of what a reference points to.
    fn unit(&self, reference: &Ty) -> u64 {
        let pointee = if reference.inner().head == Head::Slice { reference.inner().inner() } else { reference.inner() };
        self.program.layout(pointee).map_or(1, |layout| layout.align)
    }

    /// Writing one part must not change another, so a value of several is stable or reads nothing of `place`.
    pub(super) fn write(&mut self, place: &Place, value: &Value, ty: &Ty) -> Lowered<()> {
        match place {
            Place::Variable(variable) => {
                let value = value.scalar(self.kernel.variables[*variable].ty);
                self.emit(StatementKind::Assign { variable: *variable, value });
                Ok(())
            }
            Place::Parts(parts) => {
                let mut parts = parts.iter().zip(self.parts(ty)).enumerate();
                parts.try_for_each(|(position, (part, (ty, _)))| self.write(part, &value.part(position), &ty))
            }
            Place::Memory(pointer) if !pointer.frozen => self.store(pointer, value, ty),
            Place::Reference(slot) => self.write_reference(slot, value, ty),
            _ => self.refuse(
                "this cannot be assigned on the device",
                "a closure, an iterator, a view, an accumulator and what a `move` closure captures keep their first value",
            ),
        }
    }

    fn write_reference(&mut self, slot: &ReferenceSlot, value: &Value, ty: &Ty) -> Lowered<()> {
        let (pointer, len) = match value {
            Value::Reference(place) => match &**place {
                Place::Slice(pointer, len) => (pointer.clone(), len.clone()),
                place => (self.address(place, ty.inner())?, Expr::usize(0)),
            },
            _ => (Pointer::null(), Expr::usize(0)),
        };
        if !pointer.coordinates.is_empty() {
            return self
                .refuse("a reference into a view cannot be chosen at run time", "choose the coordinates instead");
        }
        for &memory in &pointer.memories {
            self.references.stale |= self.references.targets[slot.id].insert(memory) && self.references.read[slot.id];
        }
        let fields = [
            (slot.memory, pointer.selector.clone()),
            (slot.offset, pointer.distance(self.unit(ty))),
            (slot.valid, pointer.guard),
        ];
        for (variable, value) in fields.into_iter().chain(slot.len.map(|variable| (variable, len))) {
            self.emit(StatementKind::Assign { variable, value });
        }
        Ok(())
    }

    /// A pointer to the place, or to a copy if it never changes.
    pub(super) fn address(&mut self, place: &Place, ty: &Ty) -> Lowered<Pointer> {
        match place {
            Place::Memory(pointer) | Place::Slice(pointer, _) | Place::Table(_, pointer) => Ok(pointer.clone()),
            _ if self.never_changes(place) => {
                let value = self.read(place, ty)?;
                self.spill(None, &value, ty)
            }
            _ => self.refuse(
                "a reference to a `mut` variable cannot be chosen at run time",
                "choose the value, or put the variables in an array and choose the index",
            ),
        }
    }

    fn never_changes(&self, place: &Place) -> bool {
        match place {
            Place::Fixed(_) | Place::Table(..) => true,
            Place::Variable(variable) => !self.mutable[variable.index()],
            Place::Parts(parts) => parts.iter().all(|part| self.never_changes(part)),
            Place::Memory(pointer) | Place::Slice(pointer, _) => pointer.frozen,
            Place::Reference(_) => false,
        }
    }

    /// One of the [`Self::parts`] of a place.
    pub(super) fn project(&self, place: &Place, ty: &Ty, position: usize) -> Place {
        let advance = |pointer: &Pointer| match ty.head {
            Head::Array => pointer.clone().advanced(Expr::usize(position as u64), self.size(ty.inner())),
            _ => pointer.clone().advanced(Expr::usize(self.parts(ty)[position].1), 1),
        };
        match place {
            Place::Fixed(value) => value.part(position).into_place(),
            Place::Table(value, pointer) => match value.part(position) {
                Value::Stored(_) => Place::Memory(advance(pointer)),
                part => Place::Table(part, advance(pointer)),
            },
            Place::Parts(parts) => parts[position].clone(),
            Place::Memory(pointer) => Place::Memory(advance(pointer)),
            Place::Variable(_) | Place::Slice(..) | Place::Reference(_) => Place::Fixed(Value::Missing),
        }
    }

    /// What a reference points to.
    pub(super) fn pointee(value: &Value) -> Place {
        match value {
            Value::Reference(place) => (**place).clone(),
            _ => Place::Fixed(Value::Missing),
        }
    }
}
