//! Memories, and loads and stores through pointers.

use super::value::{Place, Pointer, Value};
use super::{Lowered, Lowerer, Stop};
use crate::diagnostic::Tag;
use crate::front::text::{name, tagged};
use crate::front::tree::{self, Head, LocalId, Ty};
use crate::ir::{
    Access, BinaryOp, Counter, Expr, Memory, MemoryId, Scalar, SiteId, Space, StatementKind, Unroll, VariableId,
};

/// CUDA gives a thread 512 KiB for all its arrays.
const MAX_LOCAL_BYTES: u64 = 256 << 10;
/// Enough for the widest access.
const SHARED_ALIGN: u64 = 16;

impl<'p> Lowerer<'p> {
    /// A memory that holds `ty`. `len` is that of a slice.
    pub(super) fn memory(&mut self, name: String, site: SiteId, space: Space, ty: &Ty, len: Option<Expr>) -> MemoryId {
        let (element, len) = match (&ty.head, len) {
            (_, Some(len)) => (ty.inner(), len),
            (Head::Array, None) => (ty.inner(), Expr::usize(ty.count())),
            _ => (ty, Expr::usize(1)),
        };
        let arrays =
            std::iter::successors(Some(element), |ty| ty.arguments.first()).take_while(|ty| ty.head == Head::Array);
        let least_align = if matches!(space, Space::Shared) { SHARED_ALIGN } else { 1 };
        let align = self.program.layout(element).map_or(1, |layout| layout.align).max(least_align);
        let (inner, element_size, scalar) =
            (arrays.map(Ty::count).collect(), self.size(element), self.only_scalar(element));
        self.kernel.memories.push(Memory { name, site, space, len, inner, element_size, align, scalar })
    }

    fn only_scalar(&self, ty: &Ty) -> Option<Scalar> {
        match ty.head {
            Head::Scalar(scalar) => Some(scalar),
            Head::Array | Head::Atomic => self.only_scalar(ty.inner()),
            _ => {
                self.program.parts(ty).iter().map(|part| self.only_scalar(part)).reduce(|a, b| a.filter(|_| a == b))?
            }
        }
    }

    pub(super) fn local_memory(&mut self, name: Option<&str>, ty: &Ty) -> Lowered<Pointer> {
        self.fits_locally(ty)?;
        let site = self.site();
        Ok(Pointer::to(self.memory(name.unwrap_or("array").into(), site, Space::Local, ty, None)))
    }

    fn fits_locally(&self, ty: &Ty) -> Lowered<()> {
        match self.program.layout(ty) {
            None => self.refuse(
                format!("`{ty}` holds references, so it cannot be changed or chosen from at run time"),
                "use constant indices, or choose with `if`",
            ),
            // An empty element counts as a byte, since it takes as much work here.
            Some(layout) if layout.size.max(self.scalar_count(ty)) > MAX_LOCAL_BYTES => self.refuse(
                format!("`{ty}` is more than the {MAX_LOCAL_BYTES} bytes that one value of a thread may have"),
                "pass a slice",
            ),
            Some(_) => Ok(()),
        }
    }

    /// Puts a value into a memory that is only read from then on.
    pub(super) fn spill(&mut self, name: Option<&str>, value: &Value, ty: &Ty) -> Lowered<Pointer> {
        self.fits_locally(ty)?;
        let pointer = match self.constant_bytes(value, ty) {
            Some(bytes) => Pointer::to(self.table(name, ty, bytes)),
            None => {
                let pointer = self.local_memory(name, ty)?;
                self.store(&pointer, value, ty)?;
                pointer
            }
        };
        Ok(Pointer { frozen: true, ..pointer })
    }

    fn constant_bytes(&self, value: &Value, ty: &Ty) -> Option<Vec<u8>> {
        fn is_constant(value: &Value) -> bool {
            match value {
                Value::Scalar(expr) => expr.as_constant().is_some(),
                Value::Parts(parts) => parts.iter().all(is_constant),
                Value::Repeat(element) => is_constant(element),
                _ => false,
            }
        }
        let mut bytes = is_constant(value).then(|| vec![0; self.size(ty) as usize])?;
        for (expr, offset) in self.flatten(value, ty) {
            let size = expr.ty.size() as usize;
            bytes[offset as usize..][..size].copy_from_slice(&expr.as_constant()?.value.to_le_bytes()[..size]);
        }
        Some(bytes)
    }

    fn table(&mut self, name: Option<&str>, ty: &Ty, bytes: Vec<u8>) -> MemoryId {
        let key = (ty.clone(), bytes);
        if let Some(memory) = self.tables.get(&key) {
            return *memory;
        }
        let site = self.site();
        let memory = self.memory(name.unwrap_or("table").into(), site, Space::Constant(key.1.clone()), ty, None);
        self.tables.insert(key, memory);
        memory
    }

    pub(super) fn declare_shared(&mut self, local: LocalId, len: Option<&'p tree::Expr>) -> Lowered<()> {
        let declared = &self.program.locals[local];
        let (ty, at) = (&declared.ty, declared.name.span());
        if !self.program.is_plain(if len.is_some() { ty.inner() } else { ty }) {
            return Err(Stop::Refused(super::parameters::not_plain(at.into(), ty)));
        }
        let stated = len.map(|len| self.scalar(len)).transpose()?;
        let launch = stated.as_ref().and_then(|stated| self.launch_value(stated));
        let known = declared.shared.and_then(|id| self.shared.get(&id).copied());
        if let Some(len) = len.filter(|_| {
            launch.is_none() || known.is_some_and(|memory| Some(&self.kernel.memories[memory].len) != launch.as_ref())
        }) {
            let help = "state it over constants, scalar parameters, lengths and `grid_dim()`, without `let mut`, and the same at every call";
            return Err(Stop::Refused(tagged(
                Tag::UnsizedShared,
                len.extent,
                "this length does not follow from the launch alone",
                help,
            )));
        }
        let memory = known.unwrap_or_else(|| {
            let site = self.new_site(at.into(), name(&declared.name), self.frame.caller);
            self.memory(name(&declared.name), site, Space::Shared, ty, launch.clone())
        });
        self.shared.extend(declared.shared.map(|id| (id, memory)));
        let pointer = Pointer::to(memory);
        self.frame
            .locals
            .insert(local, launch.map_or(Place::Memory(pointer.clone()), |len| Place::Slice(pointer, len)));
        Ok(())
    }

    /// Emits `statement` for whichever memory the pointer is into. If there is none, `results` are zero.
    pub(super) fn access(
        &mut self,
        pointer: &Pointer,
        size: u64,
        results: &[VariableId],
        statement: impl Fn(Access) -> StatementKind,
    ) {
        let Pointer { coordinates, terms, offset, guard, unchecked, .. } = pointer.clone();
        let access = |memory| {
            statement(Access {
                memory,
                coordinates: coordinates.clone(),
                terms: terms.clone(),
                offset,
                size,
                guard: guard.clone(),
                unchecked,
            })
        };
        let Some((&last, others)) = pointer.memories.split_last() else {
            for &variable in results {
                self.emit(StatementKind::Assign {
                    variable,
                    value: Expr::integer(self.kernel.variables[variable].ty, 0),
                });
            }
            return;
        };
        let site = self.site();
        let block = |kind| vec![crate::ir::Statement { site, kind }];
        let chain = others.iter().fold(access(last), |otherwise, &memory| {
            let condition = pointer.selector.clone().binary(BinaryOp::Eq, Pointer::token(memory));
            StatementKind::If { condition, then: block(access(memory)), otherwise: block(otherwise) }
        });
        self.emit(chain);
    }

    pub(super) fn load(&mut self, pointer: &Pointer, ty: &Ty) -> Lowered<Value> {
        if self.program.layout(ty).is_none() {
            return Ok(self.zero(ty));
        }
        if self.is_large(ty) {
            return self.load_large(pointer, ty);
        }
        if let ([memory], []) = (&pointer.memories[..], &pointer.terms[..])
            && pointer.guard.as_integer() == Some(1)
        {
            let mut complete = true;
            let value = self.assemble(ty, pointer.offset, &mut |this, scalar, offset| {
                let argument = this.arguments.get(&(*memory, offset)).filter(|argument| argument.ty == scalar);
                complete &= argument.is_some();
                argument.cloned().unwrap_or_else(|| Expr::boolean(false))
            });
            if complete {
                return Ok(value);
            }
        }
        let mut results = Vec::new();
        let value = self.assemble(ty, 0, &mut |this, scalar, offset| {
            let variable = this.variable(None, scalar, false);
            results.push((variable, offset));
            this.kernel.variable(variable)
        });
        let variables: Vec<VariableId> = results.iter().map(|(variable, _)| *variable).collect();
        if !results.is_empty() {
            self.access(pointer, self.size(ty), &variables, |access| StatementKind::Load {
                access,
                results: results.clone(),
            });
        }
        Ok(value)
    }

    fn load_large(&mut self, pointer: &Pointer, ty: &Ty) -> Lowered<Value> {
        if ty.head != Head::Array {
            let parts = self
                .parts(ty)
                .into_iter()
                .map(|(part, offset)| self.load(&pointer.clone().advanced(Expr::usize(offset), 1), &part));
            return parts.collect::<Lowered<_>>().map(Value::Parts);
        }
        if pointer.frozen {
            return Ok(Value::Stored(pointer.clone()));
        }
        self.spill(None, &Value::Stored(pointer.clone()), ty).map(Value::Stored)
    }

    pub(super) fn store(&mut self, pointer: &Pointer, value: &Value, ty: &Ty) -> Lowered<()> {
        if !self.is_large(ty) {
            let values = self.flatten(value, ty);
            if !values.is_empty() {
                self.access(pointer, self.size(ty), &[], |access| StatementKind::Store {
                    access,
                    values: values.clone(),
                });
            }
            return Ok(());
        }
        if let Value::Parts(parts) = value {
            let mut parts = parts.iter().zip(self.parts(ty));
            return parts.try_for_each(|(part, (ty, offset))| {
                self.store(&pointer.clone().advanced(Expr::usize(offset), 1), part, &ty)
            });
        }
        let (variable, stride) = (self.variable(None, Scalar::Usize, false), self.size(ty.inner()));
        let (index, mut body) = (self.kernel.variable(variable), Vec::new());
        self.within(&mut body, |this| {
            let element = match value {
                Value::Stored(source) => this.load(&source.clone().advanced(index.clone(), stride), ty.inner())?,
                Value::Missing => this.zero(ty.inner()),
                repeated => repeated.part(0),
            };
            this.store(&pointer.clone().advanced(index, stride), &element, ty.inner())
        })?;
        let counter = Counter {
            variable,
            start: Expr::usize(0),
            end: Expr::usize(ty.count()),
            step: Expr::usize(1),
            inclusive: false,
        };
        let label = self.label();
        self.emit(StatementKind::Loop { label, counter: Some(counter), unroll: Unroll::Default, body });
        Ok(())
    }
}
