//! Branches, loops and jumps.

use super::checks::LaunchFacts;
use super::value::{Place, Value};
use super::{Exit, Lowered, Lowerer, Stop, reached};
use crate::front::tree::{self, Head, LoopId, Ty};
use crate::ir::{BinaryOp, Block, Counter, Expr, Label, Scalar, Statement, StatementKind, UnaryOp, Unroll};

impl<'p> Lowerer<'p> {
    pub(super) fn branch(
        &mut self,
        condition: &'p tree::Expr,
        then: &'p tree::Expr,
        otherwise: Option<&'p tree::Expr>,
        ty: &Ty,
    ) -> Lowered<Value> {
        let test = self.scalar(condition)?;
        self.choose(condition, test, ty, &mut |this, taken| match (taken, otherwise) {
            (true, _) => this.value(then),
            (false, Some(otherwise)) => this.value(otherwise),
            (false, None) => Ok(Value::unit()),
        })
    }

    pub(super) fn logical(&mut self, op: BinaryOp, left: &'p tree::Expr, right: &'p tree::Expr) -> Lowered<Value> {
        let test = self.scalar(left)?;
        self.choose(left, test, &Scalar::Bool.into(), &mut |this, taken| {
            if taken == (op == BinaryOp::And) { this.value(right) } else { Ok(Value::Scalar(Expr::boolean(taken))) }
        })
    }

    /// `if test { side(true) } else { side(false) }`, which is a plain expression if both sides are.
    pub(super) fn choose(
        &mut self,
        source: &'p tree::Expr,
        test: Expr,
        ty: &Ty,
        side: &mut dyn FnMut(&mut Self, bool) -> Lowered<Value>,
    ) -> Lowered<Value> {
        if let Some(known) = test.as_integer() {
            return side(self, known == 1);
        }
        let (path, jump) = (self.launch.path.clone(), self.launch.outermost_jump.take());
        let launch_test = path.as_ref().and_then(|_| self.launch_value(&test));
        let (mut blocks, mut values, mut joined_path) =
            ([Vec::new(), Vec::new()], Vec::new(), Some(Expr::boolean(false)));
        for (block, taken) in blocks.iter_mut().zip([true, false]) {
            let reason = launch_test.clone().map(|test| if taken { test } else { test.unary(UnaryOp::Not) });
            self.launch.path = LaunchFacts::combine(path.clone(), BinaryOp::And, reason);
            if let Some(value) = reached(self.within(block, |this| side(this, taken)))? {
                values.push(value);
                joined_path = LaunchFacts::combine(joined_path, BinaryOp::Or, self.launch.path.clone());
            }
        }
        self.launch.path = if self.launch.outermost_jump.is_some() { joined_path } else { path };
        self.launch.note_jump(jump);

        let result = match &values[..] {
            [a, b] => Some(self.join(&test, &mut blocks, [a, b], ty)?),
            [only] => Some(Place::Fixed(only.clone())),
            _ => None,
        };
        let [then, otherwise] = blocks;
        if !then.is_empty() || !otherwise.is_empty() {
            let site = self.branch_site(source);
            self.block.push(Statement { site, kind: StatementKind::If { condition: test, then, otherwise } });
        }
        self.read(&result.ok_or(Stop::Left)?, ty)
    }

    /// Where the value of a branch is, once each of its `blocks` has put its own side there.
    fn join(&mut self, test: &Expr, blocks: &mut [Block; 2], sides: [&Value; 2], ty: &Ty) -> Lowered<Place> {
        if sides[0] == sides[1] || ty.head == Head::Never {
            return Ok(Place::Fixed(sides[0].clone()));
        }
        if matches!(ty.head, Head::Tuple | Head::Named { .. } | Head::Array)
            && !(ty.head == Head::Array && self.is_large(ty))
        {
            let parts = self.parts(ty).into_iter().enumerate().map(|(position, (part, _))| {
                self.join(test, blocks, [&sides[0].part(position), &sides[1].part(position)], &part)
            });
            return parts.collect::<Lowered<_>>().map(Place::Parts);
        }
        let selected = ty.scalar().map(|scalar| select(test.clone(), sides[0].scalar(scalar), sides[1].scalar(scalar)));
        if let Some(selected) = selected.clone().filter(|_| blocks.iter().all(Vec::is_empty)) {
            return Ok(Place::Fixed(Value::Scalar(selected)));
        }
        let place = self.allocate(None, ty, false)?;
        for (block, value) in blocks.iter_mut().zip(sides) {
            self.within(block, |this| this.write(&place, value, ty))?;
        }
        if let (Place::Variable(variable), Some(selected)) = (&place, selected) {
            self.note_definition(*variable, &selected);
        }
        Ok(place)
    }

    /// Lowers the body of a scope or a loop. Gives its block, its own value, and where a `break` put one.
    fn with_exit(
        &mut self,
        id: Option<LoopId>,
        label: Label,
        repeats: bool,
        ty: &Ty,
        body: impl FnOnce(&mut Self) -> Lowered<Value>,
    ) -> Lowered<(Block, Option<Value>, Option<Place>)> {
        match id {
            Some(id) => drop(self.frame.loops.insert(id, self.exits.len())),
            None => self.frame.exit = Some(self.exits.len()),
        }
        self.exits.push(Exit { label, ty: ty.clone(), result: None });
        let (mut block, path, jump) = (Vec::new(), self.launch.path.clone(), self.launch.outermost_jump.take());
        self.launch.path.take_if(|_| repeats);
        let value = reached(self.within(&mut block, body))?;
        let result = self.exits.pop().and_then(|exit| exit.result);
        self.launch.outermost_jump.take_if(|outermost| *outermost >= label.0);
        if repeats || result.is_some() {
            self.launch.path = path.filter(|_| self.launch.outermost_jump.is_none());
        }
        self.launch.note_jump(jump);
        Ok((block, value, result))
    }

    /// A labelled block, or without `id` the body of a function or closure.
    pub(super) fn scope(
        &mut self,
        id: Option<LoopId>,
        ty: &Ty,
        body: impl FnOnce(&mut Self) -> Lowered<Value>,
    ) -> Lowered<Value> {
        let label = self.label();
        let (mut body, value, result) = self.with_exit(id, label, false, ty, body)?;
        let Some(result) = result else {
            self.block.append(&mut body);
            return value.ok_or(Stop::Left);
        };
        if let Some(value) = value {
            self.within(&mut body, |this| this.write(&result, &value, ty))?;
        }
        self.emit(StatementKind::Scope { label, body });
        self.read(&result, ty)
    }

    pub(super) fn repeat(
        &mut self,
        id: LoopId,
        counter: Option<Counter>,
        unroll: Unroll,
        ty: &Ty,
        body: impl FnOnce(&mut Self) -> Lowered<Value>,
    ) -> Lowered<Value> {
        let label = self.label();
        let (body, _, result) = self.with_exit(Some(id), label, true, ty, body)?;
        let ends = counter.is_some();
        self.emit(StatementKind::Loop { label, counter, unroll, body });
        match result {
            Some(result) => self.read(&result, ty),
            None if ends => Ok(Value::unit()),
            None => Err(Stop::Left),
        }
    }

    pub(super) fn while_loop(
        &mut self,
        id: LoopId,
        condition: Option<&'p tree::Expr>,
        unroll: Unroll,
        body: &'p tree::Expr,
        ty: &Ty,
    ) -> Lowered<Value> {
        self.repeat(id, None, unroll, ty, |this| {
            if let Some(condition) = condition {
                let ended = this.scalar(condition)?.unary(UnaryOp::Not);
                this.choose(condition, ended, &Ty::unit(), &mut |this, ended| {
                    if ended { this.leave(this.frame.loops.get(&id).copied(), None) } else { Ok(Value::unit()) }
                })?;
            }
            this.value(body)
        })
    }

    /// Jumps to one of `exits`, or with none returns from the kernel.
    pub(super) fn leave(&mut self, exit: Option<usize>, value: Option<&'p tree::Expr>) -> Lowered<Value> {
        let value = value.map_or(Ok(Value::unit()), |value| self.value(value))?;
        let Some(exit) = exit else { return self.jump(StatementKind::Return, Label(0)) };
        let (label, ty) = (self.exits[exit].label, self.exits[exit].ty.clone());
        let result = self.exits[exit].result.take().map_or_else(|| self.allocate(None, &ty, false), Ok)?;
        self.write(&result, &value, &ty)?;
        self.exits[exit].result = Some(result);
        self.jump(StatementKind::Break(label), label)
    }

    pub(super) fn next_round(&mut self, id: LoopId) -> Lowered<Value> {
        let label = self.exits[self.frame.loops[&id]].label;
        self.jump(StatementKind::Continue(label), label)
    }

    fn jump(&mut self, kind: StatementKind, target: Label) -> Lowered<Value> {
        self.emit(kind);
        self.launch.note_jump(Some(target.0));
        Err(Stop::Left)
    }
}

/// `Expr::select`, but `&&` and `||` keep their form.
fn select(test: Expr, then: Expr, otherwise: Expr) -> Expr {
    match (then.ty, then.as_integer(), otherwise.as_integer()) {
        (Scalar::Bool, _, Some(0)) => test.binary(BinaryOp::And, then),
        (Scalar::Bool, Some(1), _) => test.binary(BinaryOp::Or, otherwise),
        _ => test.select(then, otherwise),
    }
}
