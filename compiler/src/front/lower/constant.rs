//! Works out constants: lowers their expression as a kernel of its own, and runs that.

use super::value::Value;
use super::{Lowered, Lowerer, Stop, reached};
use crate::front::tree::{self, FunctionId, Program, Ty};
use crate::ir::{Access, Block, Constant, Expr, ExprKind, Kernel, Label, Scalar, Space, StatementKind};

const MAX_STATEMENTS: usize = 1_000_000;

/// The value of an expression in a type, such as the length of an array.
pub fn constant_integer(program: &Program, expr: &tree::Expr) -> syn::Result<i128> {
    let mut lowerer = Lowerer::new(program, expr);
    match lowerer.evaluate(expr, &expr.ty, false) {
        Ok(Value::Scalar(value)) if let Some(value) = value.as_integer() => Ok(value),
        Err(Stop::Refused(error)) => Err(error),
        _ => Err(expr.extent.error("a constant integer is expected here")),
    }
}

impl<'p> Lowerer<'p> {
    pub(super) fn constant(&mut self, id: FunctionId) -> Lowered<Value> {
        if let Some(value) = self.constants.get(&id) {
            return Ok(value.clone());
        }
        let function = &self.program.functions[id];
        let value = self.evaluate(&function.body, &function.result, true)?;
        self.constants.insert(id, value.clone());
        Ok(value)
    }

    /// With `at_use`, errors point at the current expression, since `expr` may be the library's.
    fn evaluate(&mut self, expr: &'p tree::Expr, ty: &Ty, at_use: bool) -> Lowered<Value> {
        let mut inner = Lowerer::new(self.program, self.at.expr);
        (inner.kernel.block, inner.launch.path, inner.frame.in_library) = ([0; 3], None, at_use);
        (inner.constants, inner.steps, inner.depth) = (std::mem::take(&mut self.constants), self.steps, self.depth);
        let value = inner.value(expr);
        (self.constants, self.steps) = (std::mem::take(&mut inner.constants), inner.steps);
        let value = reached(value)?;
        let kernel = std::mem::take(&mut inner.kernel);
        let mut machine = Machine::new(&kernel);
        match machine.run(&inner.block).and_then(|_| inner.concrete(&machine, &value?, ty)) {
            Some(value) => Ok(value),
            None => self.refuse(
                format!("this constant fails, or takes more than {MAX_STATEMENTS} steps to work out"),
                "compute it on the host and pass it in",
            ),
        }
    }

    fn concrete(&mut self, machine: &Machine<'_>, value: &Value, ty: &Ty) -> Option<Value> {
        let mut complete = true;
        let mut known = |constant: Option<Constant>| {
            complete &= constant.is_some();
            constant.unwrap_or(Constant::boolean(false)).into()
        };
        let value = match value {
            Value::Stored(pointer) => {
                let (memory, start) =
                    (pointer.memories.first()?.index(), machine.value(&pointer.distance(1))?.value as u64);
                self.assemble(ty, start, &mut |_, ty, offset| known(machine.read(memory, offset, ty)))
            }
            Value::Parts(parts) => Value::Parts(
                parts
                    .iter()
                    .zip(self.parts(ty))
                    .map(|(part, (ty, _))| self.concrete(machine, part, &ty))
                    .collect::<Option<_>>()?,
            ),
            Value::Repeat(element) => Value::Repeat(self.concrete(machine, element, ty.inner())?.into()),
            _ => value.map(&mut |expr| known(machine.value(expr))),
        };
        complete.then_some(value)
    }
}

/// One thread with no arguments, no position and only its own memory.
struct Machine<'k> {
    kernel: &'k Kernel,
    variables: Vec<Option<Constant>>,
    memories: Vec<Vec<u8>>,
    statements: usize,
}

#[derive(PartialEq)]
enum Flow {
    Next,
    Break(Label),
    Continue(Label),
}

impl<'k> Machine<'k> {
    fn new(kernel: &'k Kernel) -> Self {
        let memories = kernel.memories.iter().map(|(_, memory)| match (&memory.space, memory.len.as_integer()) {
            (Space::Constant(bytes), _) => bytes.clone(),
            (Space::Local, Some(len)) => vec![0; len as usize * memory.element_size as usize],
            _ => Vec::new(),
        });
        Machine { kernel, variables: vec![None; kernel.variables.len()], memories: memories.collect(), statements: 0 }
    }

    fn value(&self, expr: &Expr) -> Option<Constant> {
        let known = &mut |node: &Expr| match node.kind() {
            ExprKind::Variable(variable) => self.variables[variable.index()].map(Expr::from),
            _ => None,
        };
        expr.substitute(known).as_constant()
    }

    fn start(&self, access: &Access) -> Option<u64> {
        access.terms.iter().try_fold(access.offset, |sum, term| {
            sum.checked_add((self.value(&term.index)?.value as u64).checked_mul(term.stride)?)
        })
    }

    fn read(&self, memory: usize, offset: u64, ty: Scalar) -> Option<Constant> {
        Constant::in_table(ty, &self.memories[memory], offset)
    }

    fn run(&mut self, block: &Block) -> Option<Flow> {
        self.statements += block.len() + 1;
        (self.statements < MAX_STATEMENTS).then_some(())?;
        for statement in block {
            match self.step(&statement.kind)? {
                Flow::Next => {}
                jump => return Some(jump),
            }
        }
        Some(Flow::Next)
    }

    fn step(&mut self, kind: &StatementKind) -> Option<Flow> {
        match kind {
            StatementKind::Assign { variable, value } => self.variables[variable.index()] = self.value(value),
            StatementKind::Check(check) => {
                self.variables[check.passed.index()] =
                    Some(self.value(&check.kind.condition()).filter(|passed| passed.value == 1)?)
            }
            StatementKind::Load { access, results } => {
                for (variable, offset) in results {
                    self.variables[variable.index()] = self.read(
                        access.memory.index(),
                        self.start(access)? + offset,
                        self.kernel.variables[*variable].ty,
                    );
                }
            }
            StatementKind::Store { access, values } => {
                for (value, offset) in values {
                    let (start, size, bytes) = (
                        (self.start(access)? + offset) as usize,
                        value.ty.size() as usize,
                        self.value(value)?.value.to_le_bytes(),
                    );
                    self.memories[access.memory.index()]
                        .get_mut(start..)?
                        .get_mut(..size)?
                        .copy_from_slice(&bytes[..size]);
                }
            }
            StatementKind::If { condition, then, otherwise } => {
                return self.run(if self.value(condition)?.value == 1 { then } else { otherwise });
            }
            StatementKind::Scope { label, body } => {
                return self.run(body).map(|flow| if flow == Flow::Break(*label) { Flow::Next } else { flow });
            }
            StatementKind::Loop { label, counter, body, .. } => {
                for round in 0.. {
                    if let Some(counter) = counter {
                        let value = self.value(&counter.start)?.value + round * self.value(&counter.step)?.value;
                        if value >= self.value(&counter.end)?.value + i128::from(counter.inclusive) {
                            break;
                        }
                        self.variables[counter.variable.index()] = Some(Constant::new(counter.start.ty, value));
                    }
                    match self.run(body)? {
                        flow if flow == Flow::Next || flow == Flow::Continue(*label) => {}
                        flow if flow == Flow::Break(*label) => break,
                        jump => return Some(jump),
                    }
                }
            }
            StatementKind::Break(label) => return Some(Flow::Break(*label)),
            StatementKind::Continue(label) => return Some(Flow::Continue(*label)),
            _ => return None,
        }
        Some(Flow::Next)
    }
}
