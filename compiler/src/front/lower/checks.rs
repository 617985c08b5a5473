//! Run-time checks. One that depends on the launch alone, and that every thread reaches, becomes a contract.

use super::{Lowered, Lowerer};
use crate::ir::{
    BinaryOp, Check, CheckKind, Expr, ExprKind, FloatMode, Function, Refusal, Requirement, Scalar, StatementKind,
    UnaryOp, VariableId,
};
use std::collections::HashMap;

/// Definitions can double in size with each `let`.
const MAX_LAUNCH_VALUE: u32 = 1000;

pub(super) struct LaunchFacts {
    definitions: HashMap<VariableId, Expr>,
    /// A launch value that is true just where every thread gets here, if there is one.
    pub path: Option<Expr>,
    /// The least label that a jump in the current construct goes to: 0 for the kernel's `return`.
    pub outermost_jump: Option<u32>,
}

impl Default for LaunchFacts {
    fn default() -> Self {
        LaunchFacts { definitions: HashMap::new(), path: Some(Expr::boolean(true)), outermost_jump: None }
    }
}

impl LaunchFacts {
    pub fn note_jump(&mut self, label: Option<u32>) {
        self.outermost_jump = self.outermost_jump.into_iter().chain(label).min();
    }

    /// Combines two launch values, if both are there and the result stays small.
    pub fn combine(a: Option<Expr>, op: BinaryOp, b: Option<Expr>) -> Option<Expr> {
        Some(a?.binary(op, b?)).filter(|combined| combined.size() <= MAX_LAUNCH_VALUE)
    }
}

impl Lowerer<'_> {
    /// The expression over launch values, if the host is sure to get the same result as the GPU.
    pub(super) fn launch_value(&self, expr: &Expr) -> Option<Expr> {
        let varies = expr.any(&mut |node| match node.kind() {
            ExprKind::Variable(variable) => !self.launch.definitions.contains_key(variable),
            ExprKind::Position(..) => !node.is_launch_value(),
            _ if node.ty.is_half() || node.ty.is_pair() => true,
            ExprKind::Call(function, _) => node.ty.is_float() && *function != Function::Abs,
            ExprKind::Binary(..) => node.ty.is_float() && self.kernel.float_mode != FloatMode::default(),
            _ => false,
        });
        let definition = &mut |node: &Expr| match node.kind() {
            ExprKind::Variable(variable) => self.launch.definitions.get(variable).cloned(),
            _ => None,
        };
        (!varies).then(|| expr.substitute(definition)).filter(|value| value.size() <= MAX_LAUNCH_VALUE)
    }

    pub(super) fn note_definition(&mut self, variable: VariableId, value: &Expr) {
        if let Some(value) = self.launch_value(value) {
            self.launch.definitions.insert(variable, value);
        }
    }

    pub(super) fn require(&mut self, condition: Expr, message: impl Into<String>) -> Lowered<Expr> {
        self.check(CheckKind::Holds { condition, message: message.into() })
    }

    /// Gives whether the check has passed.
    pub(super) fn check(&mut self, kind: CheckKind) -> Lowered<Expr> {
        let condition = kind.condition();
        if condition.as_integer() == Some(1) {
            return Ok(condition);
        }
        // A bound of an array of constant size is left to the prover, which may reject it outright.
        let message = match &kind {
            CheckKind::Holds { message, .. } => Some(message.clone()),
            CheckKind::Range { len, name, .. } if len.as_constant().is_none() => {
                Some(format!("the range of `{name}` is out of bounds"))
            }
            _ => None,
        };
        if let (Some(message), Some(path), Some(holds)) =
            (message, self.launch.path.clone(), self.launch_value(&condition))
        {
            let holds = path.unary(UnaryOp::Not).binary(BinaryOp::Or, holds);
            if holds.as_integer() == Some(0) {
                return self.refuse(
                    format!("every launch fails here: {message}"),
                    "mend the condition, or leave out the instance for which it is false",
                );
            }
            let site = self.site();
            self.kernel.contracts.push(Requirement { site, holds, refusal: Refusal::Message(message) });
            return Ok(Expr::boolean(true));
        }
        let passed = self.variable(None, Scalar::Bool, false);
        self.note_definition(passed, &condition);
        self.emit(StatementKind::Check(Check { passed, kind }));
        Ok(self.kernel.variable(passed))
    }
}
