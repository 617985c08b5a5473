//! A random program: device functions, of which `body` gives what one thread has seen.

use crate::operations::{self, Operation};
use crate::types::{NUMBERS, Number, Ty, bits};
use fastrand::Rng;
use std::sync::LazyLock;

/// The length of a thread's result.
pub const COLUMNS: usize = 32;

pub static OPERATIONS: LazyLock<Vec<Operation>> = LazyLock::new(operations::all);

const MIX: &str = "#[gpu_device]
fn mix(all: u64, more: u64) -> u64 { (all ^ more).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(23) }
";

const ITEMS: &str = "#[gpu_device]
#[derive(Clone, Copy)]
struct Two<A, B> { a: A, b: B }
#[gpu_device]
#[derive(Clone, Copy, PartialEq)]
enum Kind { Low, Middle = 5, High }
#[gpu_device]
fn either<T>(first: bool, a: T, b: T) -> T { if first { a } else { b } }
#[gpu_device]
fn twice<T>(value: T, f: impl Fn(T) -> T) -> T { f(f(value)) }
";

#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub ty: Ty,
    pub mutable: bool,
    /// The same in all threads of a block.
    pub uniform: bool,
}

#[derive(Clone)]
pub struct Function {
    pub name: String,
    pub parameters: Vec<Ty>,
    pub result: Ty,
}

/// What may be written at one place.
#[derive(Clone, Default)]
pub struct Scope {
    pub variables: Vec<Variable>,
    /// The labels of the loops that any one thread may leave.
    pub loops: Vec<String>,
    /// The result of the enclosing function, if that is not `body`.
    pub returns: Option<Ty>,
    /// Whole warps are here together.
    pub whole_warps: bool,
    /// The whole block is here together.
    pub whole_block: bool,
    /// Only uniform values may be read.
    pub uniform: bool,
}

pub struct Generator {
    pub rng: Rng,
    pub scope: Scope,
    pub functions: Vec<Function>,
    /// The types that this program mostly uses, so that its values meet.
    palette: Vec<Number>,
    names: usize,
    columns: usize,
}

pub fn assemble(items: &str, body: &str) -> String {
    format!(
        "{MIX}{items}#[gpu_device]
pub fn body(words: [u64; 4], table: &[u32], p: u64, n: usize) -> [u64; {COLUMNS}] {{
let mut seen = [0u64; {COLUMNS}];
{body}seen
}}
"
    )
}

pub fn random(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let palette = (0..3).map(|_| NUMBERS[rng.usize(..NUMBERS.len())]).chain(["usize", "u32"]).collect();
    let mut generator =
        Generator { rng, scope: Scope::default(), functions: Vec::new(), palette, names: 0, columns: 0 };
    let functions: String = (0..generator.rng.usize(..2)).map(|_| generator.function()).collect();
    let together = generator.rng.bool();
    generator.scope = Scope { whole_warps: together, whole_block: together, ..Scope::default() };
    let mut body: String = (0..2).map(|_| generator.binding(1)).collect();
    body += &generator.statements(4, 2);
    for variable in generator.scope.variables.clone() {
        body += &generator.observe(&variable.ty, &variable.name);
    }
    assemble(&format!("{ITEMS}{functions}"), &body)
}

impl Generator {
    pub fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.rng.usize(..items.len())].clone()
    }

    pub fn one_in(&mut self, chances: usize) -> bool {
        self.rng.usize(..chances) == 0
    }

    pub fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    /// Brings a new variable into scope. Some hide an older one.
    pub fn declare(&mut self, ty: &Ty, mutable: bool, uniform: bool) -> String {
        let hidden = self.variable(|old| old.name.starts_with('x')).filter(|_| mutable && self.one_in(8));
        let name = hidden.map_or_else(|| self.name(if mutable { "x" } else { "k" }), |old| old.name);
        self.scope.variables.retain(|old| old.name != name);
        self.scope.variables.push(Variable { name: name.clone(), ty: ty.clone(), mutable, uniform });
        name
    }

    pub fn variable(&mut self, wanted: impl Fn(&Variable) -> bool) -> Option<Variable> {
        let readable = self.scope.variables.iter().filter(|variable| variable.uniform || !self.scope.uniform);
        self.rng.choice(readable.filter(|variable| wanted(variable)).cloned().collect::<Vec<_>>())
    }

    /// Writes something in a scope of its own.
    pub fn nested<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.clone();
        let written = write(self);
        self.scope = outer;
        written
    }

    /// Writes something that only some threads may reach.
    pub fn apart<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        self.nested(|this| {
            (this.scope.whole_warps, this.scope.whole_block) = (false, false);
            write(this)
        })
    }

    pub fn number(&mut self, among: &[Number]) -> Number {
        let usual: Vec<Number> = self.palette.iter().copied().filter(|number| among.contains(number)).collect();
        if usual.is_empty() || self.one_in(6) { self.pick(among) } else { self.pick(&usual) }
    }

    pub fn ty(&mut self, depth: usize) -> Ty {
        match self.rng.usize(..if depth == 0 { 11 } else { 18 }) {
            0 => Ty::Bool,
            1..=10 => Ty::Number(self.number(&NUMBERS)),
            11 | 12 => Ty::Tuple((0..self.rng.usize(1..4)).map(|_| self.ty(depth - 1)).collect()),
            13 | 14 => Ty::Array(self.ty(depth - 1).into(), self.rng.usize(1..5)),
            15 => Ty::Option(self.ty(depth - 1).into()),
            16 => Ty::Two(self.ty(depth - 1).into(), self.ty(depth - 1).into()),
            _ => Ty::Kind,
        }
    }

    /// Makes a value a part of the result.
    pub fn observe(&mut self, ty: &Ty, value: &str) -> String {
        self.columns += 1;
        let column = self.columns % COLUMNS;
        format!("seen[{column}] = mix(seen[{column}], {});\n", bits(ty, value))
    }

    fn function(&mut self) -> String {
        let parameters: Vec<Ty> = (0..self.rng.usize(1..4)).map(|_| self.ty(1)).collect();
        let (name, result) = (self.name("f"), self.ty(1));
        self.scope = Scope { returns: Some(result.clone()), ..Scope::default() };
        let mut list = String::new();
        for ty in &parameters {
            let name = self.name("x");
            list += &format!("mut {name}: {ty}, ");
            self.scope.variables.push(Variable { name, ty: ty.clone(), mutable: true, uniform: false });
        }
        let (statements, last) = (self.statements(2, 1), self.value(&result, 2));
        let text = format!("#[gpu_device]\nfn {name}({list}) -> {result} {{\n{statements}{last}\n}}\n");
        self.functions.push(Function { name, parameters, result });
        text
    }
}
