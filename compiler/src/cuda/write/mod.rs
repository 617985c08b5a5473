//! Prints lowered bodies as CUDA C.

mod access;
mod code;
mod control;
mod expr;
mod parameters;
mod statement;
mod tensor;
mod traffic;
mod variables;

pub(super) use code::type_name;

use super::helpers::Generated;
use super::lower::Lowered;
use super::names::{Names, path_literal};
use super::shared::{Layout, Placed};
use crate::check::{Proofs, Target};
use crate::ir::{Block, Expr, Kernel, Label, Scalar, SiteId, VariableId};
use code::Code;
use parameters::Parameters;
use std::collections::{BTreeMap, BTreeSet};
use variables::Variables;

/// What the entries of one source have in common.
pub(super) struct Unit<'a> {
    kernel: &'a Kernel,
    names: Names,
    parameters: Parameters,
    /// The launch values that are passed beside the slots, with their names.
    pub derived: Vec<(String, Expr)>,
    pub generated: Generated,
}

impl<'a> Unit<'a> {
    pub fn new(kernel: &'a Kernel, proofs: &Proofs, layout: &Layout) -> Self {
        let mut names = Names::new();
        let parameters = Parameters::of(kernel, proofs, &mut names);
        let mut unit = Unit { kernel, names, parameters, derived: Vec::new(), generated: Generated::default() };
        unit.parameters.prologue.extend(kernel.tile_words().map(|_| "wp::take_tile(wp_context);".into()));
        unit.declare_shared(proofs, layout);
        unit
    }

    fn declare_shared(&mut self, proofs: &Proofs, layout: &Layout) {
        let mut lines = Vec::new();
        if layout.memories.iter().any(|placed| placed.offset.is_some()) {
            lines.push(format!("extern __shared__ __align__({}) u8 wp_shared[];", layout.alignment));
        }
        let mut any_zeroed = false;
        for Placed { memory, bytes, offset } in &layout.memories {
            let (name, element) = self.parameters.memories[memory.index()].clone();
            lines.push(match offset {
                Some(offset) => format!(
                    "auto {name} = ({}*)(wp_shared + {});",
                    type_name(element),
                    self.derive("offset", offset.clone())
                ),
                None => {
                    let bytes = bytes.as_integer().unwrap_or(0) as u64;
                    format!("__shared__ {};", self.parameters.array(*memory, layout.alignment, bytes))
                }
            });
            if !proofs.written.contains(memory) && self.kernel.tensors.buffers().all(|buffer| buffer != *memory) {
                let threads = self.kernel.threads_per_block();
                lines.push(format!("wp::zero({name}, {}, {threads});", self.derive("bytes", bytes.clone())));
                any_zeroed = true;
            }
        }
        lines.extend(any_zeroed.then(|| "__syncthreads();".into()));
        self.parameters.prologue.extend(lines);
    }

    /// A launch value that the launcher works out for the kernel.
    fn derive(&mut self, purpose: &str, value: Expr) -> Code {
        if let Some(constant) = value.as_integer() {
            return Code::primary(constant.to_string());
        }
        let value = value.cast(Scalar::U64);
        let position = self.derived.iter().position(|(_, known)| *known == value).unwrap_or_else(|| {
            self.derived.push((format!("wp_{purpose}_{}", self.derived.len()), value));
            self.derived.len() - 1
        });
        Code::primary(&self.derived[position].0)
    }

    pub fn starts_early(&self) -> bool {
        self.parameters.starts_early
    }

    pub fn tables(&self) -> String {
        self.parameters.tables.clone()
    }

    /// Only complete once every body is written, since they add parameters.
    pub fn signature(&self, name: &str, lowered: &Lowered) -> String {
        let mut all = self.parameters.declarations.clone();
        all.extend(self.derived.iter().map(|(name, _)| format!("u64 {name}")));
        all.push("wp::Context wp_context".into());
        all.extend(self.tensor_parameters());
        let threads = self.kernel.threads_per_block();
        let bounds = match (&lowered.producer, self.kernel.min_blocks) {
            (Some(_), _) => format!("{threads} + wp::PRODUCERS, {}", self.resident_blocks()),
            (None, Some(blocks)) => format!("{threads}, {blocks}"),
            (None, None) => threads.to_string(),
        };
        format!("extern \"C\" __global__ void __launch_bounds__({bounds}) {name}(\n    {}\n)", all.join(",\n    "))
    }

    pub fn body(&mut self, lowered: &Lowered) -> String {
        let mut prologue = self.parameters.prologue.clone();
        prologue.extend(lowered.survives_failure.then(|| "u32 wp_failures = 0;".into()));
        prologue.extend(self.declare_tensors(lowered));
        self.text(lowered, prologue, &lowered.body)
    }

    fn text(&mut self, lowered: &Lowered, prologue: Vec<String>, block: &Block) -> String {
        let mut body = Body {
            kernel: self.kernel,
            names: self.names.clone(),
            variables: Variables::of(block, lowered.types.len()),
            unit: self,
            lowered,
            launch_values: BTreeMap::new(),
            loops: Vec::new(),
            gotos: BTreeSet::new(),
            text: String::new(),
            is_producer: lowered.producer.as_ref().is_some_and(|producer| std::ptr::eq(producer, block)),
            may_lack_lanes: false,
            depth: 1,
            site: None,
            presumed: ("", 0),
        };
        prologue.into_iter().for_each(|line| body.line(line));
        body.block(block);
        body.text
    }
}

/// One entry's body as it is being written.
struct Body<'u, 'a> {
    kernel: &'a Kernel,
    unit: &'u mut Unit<'a>,
    lowered: &'u Lowered,
    names: Names,
    variables: Variables,
    /// The variables that only ever hold one launch value.
    launch_values: BTreeMap<VariableId, Expr>,
    /// The loops around this place, outermost first.
    loops: Vec<Label>,
    /// The targets that need a label.
    gotos: BTreeSet<Target>,
    text: String,
    /// Whether this is the [`Lowered::producer`].
    is_producer: bool,
    /// Whether a lane may have left after a failed check, since its warp was last seen to be whole.
    may_lack_lanes: bool,
    depth: usize,
    /// The place in the Rust source that the next line stands for.
    site: Option<SiteId>,
    /// The file and line that the compiler takes the next line for.
    presumed: (&'a str, u32),
}

impl Body<'_, '_> {
    fn line(&mut self, line: impl AsRef<str>) {
        if let Some(site) = self.site.map(|site| &self.kernel.sites[site]).filter(|site| site.line > 0) {
            if self.presumed.0 != site.file {
                self.text += &format!("#line {} {}\n", site.line, path_literal(&site.file));
            } else if self.presumed.1 != site.line {
                self.text += &format!("#line {}\n", site.line);
            }
            self.presumed = (&site.file, site.line);
        }
        self.presumed.1 += 1;
        self.text += &format!("{}{}\n", "    ".repeat(self.depth), line.as_ref());
    }

    fn indented(&mut self, write: impl FnOnce(&mut Self)) {
        self.depth += 1;
        write(self);
        self.depth -= 1;
        self.site = None;
    }

    fn braced(&mut self, head: &str, write: impl FnOnce(&mut Self)) {
        self.line(format!("{head}{{"));
        self.indented(write);
        self.line("}");
    }
}
