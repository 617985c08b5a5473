//! One way round a loop, in symbols, and whether a thread could take it for ever if no other wrote anything.

use crate::ir::{BinaryOp, Expr, ExprKind, MemoryId, Scalar, SiteId, UnaryOp, VariableId};
use std::collections::BTreeMap;

/// Larger expressions become symbols, so that substitution stays cheap.
const LARGEST: u32 = 48;

/// A memory, and the expressions that choose a cell of it.
#[derive(Clone, PartialEq)]
pub(super) struct Cell {
    pub memory: MemoryId,
    pub address: Vec<Expr>,
}

#[derive(Clone)]
pub(super) struct Read {
    pub cell: Cell,
    pub site: SiteId,
    pub atomic: bool,
}

#[derive(Clone)]
pub(super) enum Source {
    /// The same as on the last trip, if its inputs are.
    Pure,
    /// What a cell holds that other threads can write.
    Read(Read),
    /// Something that the loop's own work changes.
    Progress,
}

#[derive(Clone, Default)]
pub(super) struct Trip {
    /// Symbols are numbered from here. A lower number stands for that variable's value at the loop's head.
    pub first_symbol: usize,
    pub symbols: Vec<(Source, Vec<Expr>)>,
    pub values: BTreeMap<VariableId, Expr>,
    /// The values that cells are known to hold.
    pub cells: Vec<(Cell, Expr)>,
    /// The cells that the trip itself changes, each with the constant that it adds, if that is all it does.
    pub changes: Vec<(Cell, Option<Expr>)>,

    pub tests: Vec<(Expr, bool)>,
    /// Each is true if one of its atomic updates changes a cell.
    pub updates: Vec<Expr>,
}

/// What some expressions depend on.
#[derive(Default)]
pub(super) struct Dependence<'t> {
    pub reads: Vec<&'t Read>,
    pub progress: bool,
}

impl Trip {
    pub fn symbol(&mut self, ty: Scalar, source: Source, inputs: Vec<Expr>) -> Expr {
        self.symbols.push((source, inputs));
        Expr::new(ty, ExprKind::Variable(VariableId::new(self.first_symbol + self.symbols.len() - 1)))
    }

    fn current(&self, expr: &Expr) -> Expr {
        expr.substitute(&mut |node| match node.kind() {
            ExprKind::Variable(id) => self.values.get(id).cloned(),
            _ => None,
        })
    }

    pub fn evaluate(&mut self, expr: &Expr) -> Expr {
        let value = self.current(expr);
        if value.size() > LARGEST { self.symbol(value.ty, Source::Pure, vec![value]) } else { value }
    }

    /// Records that `test` has this value. False if it cannot.
    pub fn assume(&mut self, test: &Expr, value: bool) -> bool {
        record(&mut self.tests, test, value)
    }

    /// With `steady`, the trip follows others like it: a variable at the head has the value that the trip leaves.
    pub fn dependence<'e>(&self, roots: impl IntoIterator<Item = &'e Expr>, steady: bool) -> Dependence<'_> {
        let mut found = Dependence::default();
        let mut finished = BTreeMap::new();
        roots.into_iter().for_each(|root| self.follow(root, steady, &mut finished, &mut found));
        found
    }

    fn follow<'t>(
        &'t self,
        expr: &Expr,
        steady: bool,
        finished: &mut BTreeMap<VariableId, bool>,
        found: &mut Dependence<'t>,
    ) {
        expr.visit(&mut |node| {
            let ExprKind::Variable(id) = *node.kind() else { return };
            if let Some(finished) = finished.get(&id) {
                // A value that feeds itself, such as a count or a pointer that is chased, keeps changing.
                return found.progress |= !finished;
            }
            finished.insert(id, false);
            let inputs = match id.index().checked_sub(self.first_symbol).map(|symbol| &self.symbols[symbol]) {
                Some((source, inputs)) => {
                    match source {
                        Source::Read(read) if !(steady && self.changes_own(read)) => found.reads.push(read),
                        Source::Pure => {}
                        _ => found.progress = true,
                    }
                    inputs.as_slice()
                }
                None => self.values.get(&id).filter(|end| steady && *end != node).map_or(&[][..], std::slice::from_ref),
            };
            inputs.iter().for_each(|input| self.follow(input, steady, finished, found));
            finished.insert(id, true);
        });
    }

    /// An atomic that is polled at one address is taken not to be the one that is changed at another.
    fn changes_own(&self, Read { cell, atomic, .. }: &Read) -> bool {
        let is_near = |(changed, _): &(Cell, _)| !atomic && changed.memory == cell.memory;
        let mut amounts = self.changes.iter().filter(|(changed, _)| changed == cell).map(|(_, amount)| amount.clone());
        let Some(first) = amounts.next() else { return self.changes.iter().any(is_near) };
        let total = amounts.fold(first, |total, amount| Some(total?.binary(BinaryOp::Add, amount?)));
        total.and_then(|total| total.as_constant()).is_none_or(|total| total.value != 0)
    }

    /// Whether the tests can come out the same way again, given what the trip assigns and updates.
    pub fn can_repeat(&self) -> bool {
        let mut all = self.tests.clone();
        let mut tests = self.tests.clone();
        // A value may take more than one trip to get from a read to a test.
        self.updates.iter().all(|changes| record(&mut all, changes, false))
            && (0..2).all(|_| {
                tests.iter_mut().filter(|(test, _)| test.size() <= LARGEST).all(|(test, value)| {
                    *test = self.current(test);
                    record(&mut all, test, *value)
                })
            })
            && !all.iter().any(|test| denies_every_order(&all, test))
    }
}

fn record(tests: &mut Vec<(Expr, bool)>, test: &Expr, value: bool) -> bool {
    use BinaryOp::*;
    let compare = |op, a: &Expr, b: &Expr| a.clone().binary(op, b.clone());
    match (test.kind(), value) {
        (ExprKind::Constant(constant), _) => return (constant.value != 0) == value,
        (ExprKind::Unary(UnaryOp::Not, inner), _) => return record(tests, inner, !value),
        (ExprKind::Binary(And, a, b), true) | (ExprKind::Binary(Or, a, b), false) => {
            return record(tests, a, value) && record(tests, b, value);
        }
        (ExprKind::Select(chooser, a, b), _) if a.as_constant().and(b.as_constant()).is_some() => {
            return record(tests, chooser, (a.as_integer() == Some(1)) == value);
        }
        (ExprKind::Binary(Ne, a, b), _) => return record(tests, &compare(Eq, a, b), !value),
        (ExprKind::Binary(Gt, a, b), _) => return record(tests, &compare(Lt, b, a), value),
        (ExprKind::Binary(Ge, a, b), _) => return record(tests, &compare(Lt, a, b), !value),
        (ExprKind::Binary(Le, a, b), _) => return record(tests, &compare(Lt, b, a), !value),
        (ExprKind::Binary(Eq, a, b), _) if bits(a) == bits(b) => return value,
        (ExprKind::Binary(Eq, a, b), _) if tests.contains(&(compare(Eq, b, a), !value)) => return false,
        // A tag that was chosen by a test, such as that of a compare-exchange's `Result`, stands for the test.
        (ExprKind::Binary(Eq, tag, wanted), _) if wanted.as_constant().is_some() => {
            if let ExprKind::Select(chooser, a, b) = tag.kind()
                && a.as_constant().and(b.as_constant()).is_some()
                && (a == wanted || b == wanted)
            {
                return record(tests, chooser, (a == wanted) == value);
            }
        }
        _ => {}
    }
    tests.push((test.clone(), value));
    !tests.contains(&(test.clone(), !value))
}

/// Whether `test` says that two numbers differ, and `tests` that neither is the lesser.
fn denies_every_order(tests: &[(Expr, bool)], test: &(Expr, bool)) -> bool {
    let (ExprKind::Binary(BinaryOp::Eq, a, b), false) = (test.0.kind(), test.1) else { return false };
    [(a, b), (b, a)].into_iter().all(|(a, b)| tests.contains(&(a.clone().binary(BinaryOp::Lt, b.clone()), false)))
}

/// The expression without the conversions that keep its bits.
fn bits(expr: &Expr) -> &Expr {
    match expr.kind() {
        ExprKind::Bitcast(inner) => bits(inner),
        ExprKind::Cast(inner) if inner.ty.is_integer() && expr.ty.is_integer() => bits(inner),
        _ => expr,
    }
}
