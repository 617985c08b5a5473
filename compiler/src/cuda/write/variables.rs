//! Declares each variable as late and as locally as it can be, and folds away temporaries that are read once.

use super::Body;
use super::code::{Code, type_name};
use crate::check::StatementKey;
use crate::cuda::lower::tidy::{count_reads, each_read};
use crate::ir::{BinaryOp, Block, Expr, ExprKind, Scalar, Statement, StatementKind, VariableId};
use std::collections::{BTreeMap, BTreeSet};

/// A longer expression keeps its temporaries.
const LONGEST_FOLDED: usize = 80;

/// The blocks around a statement, outermost first, each with its statement on the way there.
type Path = Vec<(*const Block, StatementKey)>;

pub(super) struct Variables {
    names: Vec<Option<String>>,
    pub reads: Vec<u32>,
    pub writes: Vec<u32>,
    /// The variables that must be declared by the time of a statement.
    due: BTreeMap<StatementKey, Vec<VariableId>>,
    /// Those that are declared by their first assignment, which is about to be written.
    undeclared: BTreeSet<VariableId>,
    /// Temporaries whose value is held back, to be written where it is read. No effect lies in between.
    held: Vec<(VariableId, Code)>,
}

impl Variables {
    pub fn of(body: &Block, count: usize) -> Self {
        let (mut homes, mut writes) = (vec![None; count], vec![0; count]);
        find_homes(body, &mut Vec::new(), &mut homes, &mut writes);
        let mut due: BTreeMap<StatementKey, Vec<VariableId>> = BTreeMap::new();
        for (index, home) in homes.iter().enumerate() {
            if let Some((_, statement)) = home.as_ref().and_then(|path| path.last()) {
                due.entry(*statement).or_default().push(VariableId::new(index));
            }
        }
        let reads = count_reads(body, count);
        Variables { names: vec![None; count], reads, writes, due, undeclared: BTreeSet::new(), held: Vec::new() }
    }
}

/// A variable's home is the path to its first mention, cut to the blocks that hold every mention.
fn find_homes(block: &Block, path: &mut Path, homes: &mut [Option<Path>], writes: &mut [u32]) {
    for statement in block {
        path.push((block, statement));
        let mut mention = |id: VariableId| {
            let home = homes[id.index()].get_or_insert_with(|| path.clone());
            home.truncate(home.iter().zip(path.iter()).take_while(|(old, new)| old.0 == new.0).count());
        };
        each_read(statement, &mut mention);
        for result in statement.kind.results() {
            mention(result);
            writes[result.index()] += 1;
        }
        statement.kind.blocks().into_iter().for_each(|nested| find_homes(nested, path, homes, writes));
        path.pop();
    }
}

/// The variables that an expression is sure to evaluate.
fn always_read(expr: &Expr, read: &mut Vec<VariableId>) {
    match expr.kind() {
        ExprKind::Variable(id) => read.push(*id),
        ExprKind::Select(first, ..) => always_read(first, read),
        ExprKind::Binary(BinaryOp::And | BinaryOp::Or, first, _) if expr.ty == Scalar::Bool => always_read(first, read),
        other => other.operands().for_each(|operand| always_read(operand, read)),
    }
}

impl Body<'_, '_> {
    pub fn type_of(&self, id: VariableId) -> Scalar {
        self.lowered.types[id.index()]
    }

    pub fn name(&mut self, id: VariableId) -> String {
        let wanted = || self.kernel.variables[id].name.clone().unwrap_or_else(|| format!("t{}", id.index()));
        self.variables.names[id.index()].get_or_insert_with(|| self.names.fresh(&wanted())).clone()
    }

    pub fn read(&mut self, id: VariableId) -> Code {
        match self.variables.held.iter().position(|(held, _)| *held == id) {
            Some(position) => self.variables.held.remove(position).1,
            None => Code::primary(self.name(id)),
        }
    }

    /// The left side of an assignment, which may also be the declaration.
    pub fn target(&mut self, id: VariableId) -> String {
        let name = self.name(id);
        if self.variables.undeclared.remove(&id) { format!("{} {name}", type_name(self.type_of(id))) } else { name }
    }

    pub fn declare(&mut self, id: VariableId) {
        if self.variables.undeclared.contains(&id) {
            let declaration = self.target(id);
            self.line(format!("{declaration};"));
        }
    }

    pub fn assign(&mut self, id: VariableId, value: Code) {
        let target = self.target(id);
        self.line(format!("{target} = {value};"));
    }

    /// Assigns a value that has no effect.
    pub fn assign_or_hold(&mut self, id: VariableId, value: Code) {
        let Variables { reads, writes, .. } = &self.variables;
        let is_temporary =
            self.kernel.variables[id].name.is_none() && reads[id.index()] == 1 && writes[id.index()] == 1;
        if is_temporary && value.text.len() <= LONGEST_FOLDED {
            return self.variables.held.push((id, value));
        }
        self.release(&[]);
        self.assign(id, value);
    }

    /// Writes out the held values but for `kept`.
    pub fn release(&mut self, kept: &[VariableId]) {
        let released: Vec<_> = self.variables.held.extract_if(.., |(id, _)| !kept.contains(id)).collect();
        released.into_iter().for_each(|(id, value)| self.assign(id, value));
    }

    /// Writes the declarations and held values that must come before a statement.
    pub fn prepare(&mut self, statement: &Statement) {
        let kind = &statement.kind;
        let is_unguarded = kind.access().is_none_or(|access| access.guard.as_integer() == Some(1));
        // Only these write each of their expressions once, and evaluate all before any effect.
        let (is_pure, folds) = match kind {
            StatementKind::Assign { .. } => (true, true),
            StatementKind::Load { results, .. } => (true, is_unguarded && results.len() == 1),
            StatementKind::Store { values, .. } => (false, is_unguarded && values.len() == 1),
            StatementKind::Atomic { .. } | StatementKind::Collective { .. } | StatementKind::If { .. } => {
                (false, is_unguarded)
            }
            _ => (false, false),
        };
        let (mut kept, mut all_read) = (Vec::new(), Vec::new());
        if folds {
            kind.expressions().into_iter().for_each(|expr| always_read(expr, &mut kept));
        }
        if folds && is_pure {
            each_read(statement, &mut |id| all_read.push(id));
            kept.extend(self.variables.held.iter().map(|(id, _)| *id).filter(|id| !all_read.contains(id)));
        }
        self.release(&kept);
        let results = kind.results();
        for id in self.variables.due.remove(&std::ptr::from_ref(statement)).unwrap_or_default() {
            self.variables.undeclared.insert(id);
            if !results.contains(&id) {
                self.declare(id);
            }
        }
    }

    /// Whether anything must be declared before a statement.
    pub fn declares_before(&self, statement: &Statement) -> bool {
        self.variables.due.contains_key(&std::ptr::from_ref(statement))
    }
}
