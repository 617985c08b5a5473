//! Names and declares what all entries share: parameters, arguments and memories.

use super::code::{Code, has_literal, type_name};
use super::traffic::Traffic;
use crate::check::Proofs;
use crate::cuda::lower::address::{WIDEST, element};
use crate::cuda::names::Names;
use crate::ir::{Constant, Kernel, Memory, MemoryId, Scalar, SlotId, Space};
use std::collections::BTreeSet;

pub(super) struct Parameters {
    /// One for each slot.
    pub declarations: Vec<String>,
    /// The lines that start each body.
    pub prologue: Vec<String>,
    /// The definitions of the constant tables.
    pub tables: String,
    /// The C for each argument.
    pub arguments: Vec<String>,
    /// The name and the element type of each memory.
    pub memories: Vec<(String, Scalar)>,
    /// The memories whose only accesses are relaxed stores. Those are written as plain ones, which NVRTC can merge.
    pub only_scattered: BTreeSet<MemoryId>,
    /// The memories that are read, and in which two stores may meet. `volatile` makes those relaxed.
    pub volatile: BTreeSet<MemoryId>,
    /// See [`crate::cuda::Emitted::starts_early`].
    pub starts_early: bool,
}

impl Parameters {
    pub fn of(kernel: &Kernel, proofs: &Proofs, names: &mut Names) -> Self {
        let traffic = Traffic::of(kernel);
        let starts_early =
            !kernel.is_cooperative() && kernel.tensors.is_empty() && !traffic.gains_from_restrict(kernel);
        let mut parameters = Parameters {
            starts_early,
            declarations: Vec::new(),
            prologue: Vec::from_iter(starts_early.then(|| "wp::await_earlier_work();".into())),
            tables: String::new(),
            arguments: vec![String::new(); kernel.arguments.len()],
            memories: kernel.memories.iter().map(|(_, memory)| (names.fresh(&memory.name), element(memory))).collect(),
            only_scattered: &traffic.atomic - &traffic.beyond_relaxed_stores,
            volatile: &proofs.ticketed & &traffic.loaded,
        };
        for (slot, _) in kernel.slots.iter() {
            let declaration = parameters
                .pointer(kernel, slot, &traffic)
                .unwrap_or_else(|| parameters.value(kernel, slot, &traffic, names));
            parameters.declarations.push(declaration);
        }
        for (id, memory) in kernel.memories.iter().filter(|(id, _)| traffic.accessed.contains(id)) {
            match &memory.space {
                Space::Local => {
                    let bytes = memory.len.as_integer().unwrap_or(0) as u64 * memory.element_size;
                    parameters.prologue.push(parameters.array(id, memory.align, bytes) + ";");
                }
                Space::Constant(bytes) => parameters.table(id, memory, bytes),
                _ => {}
            }
        }
        parameters
    }

    /// The declarator of an array that holds a memory.
    pub fn array(&self, memory: MemoryId, alignment: u64, bytes: u64) -> String {
        let (name, element) = &self.memories[memory.index()];
        let aligned = if alignment > element.size() { format!("__align__({alignment}) ") } else { String::new() };
        format!("{aligned}{} {name}[{}]", type_name(*element), bytes.div_ceil(element.size()).max(1))
    }

    fn pointer(&mut self, kernel: &Kernel, slot: SlotId, traffic: &Traffic) -> Option<String> {
        let (id, address, writable) = kernel.memories.iter().find_map(|(id, memory)| match memory.space {
            Space::Global { address, writable, .. } if kernel.arguments[address].slot == slot => {
                Some((id, address, writable))
            }
            _ => None,
        })?;
        let (name, element) = &self.memories[id.index()];
        self.arguments[address.index()] = format!("u64({name})");
        // No access must move in front of the wait for earlier work. A ring's producer has one of its own.
        let is_restricted = traffic.may_restrict(kernel, id) && !self.starts_early && kernel.tensors.rings.is_empty();
        let (constant, restrict) =
            (if writable { "" } else { "const " }, if is_restricted { " __restrict__" } else { "" });
        Some(format!("{constant}{}*{restrict} {name}", type_name(*element)))
    }

    fn value(&mut self, kernel: &Kernel, id: SlotId, traffic: &Traffic, names: &mut Names) -> String {
        let slot = &kernel.slots[id];
        let name = names.fresh(&slot.name);
        let arguments: Vec<_> = kernel.arguments.iter().filter(|(_, argument)| argument.slot == id).collect();
        let is_here = |memory: &Memory| matches!(memory.space, Space::Parameter(home) if home == id);
        let memories: Vec<_> = kernel.memories.iter().filter(|(_, memory)| is_here(memory)).collect();
        if let ([(only, argument)], []) = (&arguments[..], &memories[..])
            && argument.ty.size() == slot.size
        {
            self.arguments[only.index()] = name.clone();
            return format!("{} {name}", type_name(argument.ty));
        }
        for (id, argument) in arguments.into_iter().filter(|(id, _)| traffic.arguments.contains(id)) {
            let (ty, field) = (type_name(argument.ty), names.fresh(&argument.name));
            self.prologue.push(format!("const {ty} {field} = wp::at<{ty}>(&{name}, {});", argument.offset));
            self.arguments[id.index()] = field;
        }
        for (id, _) in memories {
            let (array, element) = &self.memories[id.index()];
            self.prologue.push(format!("auto {array} = (const {}*)&{name};", type_name(*element)));
        }
        format!("const __grid_constant__ wp::Bytes<{}, {}> {name}", slot.size.max(1), slot.align)
    }

    fn table(&mut self, id: MemoryId, memory: &Memory, bytes: &[u8]) {
        let read = |ty: Scalar| bytes.chunks(ty.size() as usize).map(move |bytes| Constant::from_bytes(ty, bytes));
        let (name, element) = &mut self.memories[id.index()];
        // At file scope it must not meet a name of CUDA's own.
        name.insert_str(0, "wp_");
        if !read(*element).all(has_literal) {
            *element = Scalar::unsigned(element.size()).unwrap_or(*element);
        }
        let literals: Vec<String> = read(*element).map(|constant| Code::from(constant).text).collect();
        let rows: String = literals.chunks(8).map(|row| format!("    {},\n", row.join(", "))).collect();
        let array = self.array(id, memory.align.max(WIDEST), bytes.len() as u64);
        self.tables += &format!("\n__device__ const {array} = {{\n{rows}}};\n");
    }
}
