//! Statements, apart from accesses and control flow.

use super::Body;
use super::code::{Binding, Code};
use super::expr::negated;
use crate::check::Target;
use crate::cuda::names::string_literal;
use crate::ir::{
    Check, CheckKind, Collective, Expr, ExprKind, Scalar, ShuffleMode, Statement, StatementKind, VariableId, WARP,
    any_statement,
};

impl Body<'_, '_> {
    pub fn block(&mut self, block: &[Statement]) {
        let at_start = self.may_lack_lanes;
        for statement in block {
            let may_leave = self.may_leave(statement);
            self.may_lack_lanes |= may_leave && matches!(statement.kind, StatementKind::Loop { .. });
            self.prepare(statement);
            self.site = Some(statement.site);
            self.statement(statement);
            self.may_lack_lanes |= may_leave;
        }
        self.may_lack_lanes = at_start;
        self.release(&[]);
        self.site = None;
    }

    /// Whether a failed check can make a thread leave within `statement`, though others wait for it.
    fn may_leave(&self, statement: &Statement) -> bool {
        self.lowered.survives_failure
            && any_statement(std::slice::from_ref(statement), &mut |inner| match &inner.kind {
                StatementKind::Loop { label, .. } => self.lowered.watched.contains(label),
                kind => matches!(kind, StatementKind::Check(_)),
            })
    }

    /// A shuffle from a lane that has left is undefined, and proofs rest on its value. So then the others leave too.
    fn leave_with_lanes(&mut self, width: u32) {
        if self.may_lack_lanes {
            self.line(format!("if (wp::ballot<{width}>(true) != {:#x}) return;", u32::MAX >> (WARP - width)));
            self.may_lack_lanes = width < WARP;
        }
    }

    fn statement(&mut self, statement: &Statement) {
        match &statement.kind {
            StatementKind::Assign { variable, value } | StatementKind::AssumeUniform { variable, value } => {
                self.assignment(*variable, value);
            }
            StatementKind::Load { access, results } => self.load(statement, access, results),
            StatementKind::Store { access, values } => self.store(statement, access, values),
            StatementKind::Atomic { access, op, operands, ordering, result } => {
                self.atomic(access, *op, operands, *ordering, *result);
            }
            StatementKind::Check(check) => self.check(check),
            StatementKind::Collective { op, operands, result } => {
                if let Collective::Shuffle { width, .. } = op {
                    self.leave_with_lanes(*width);
                }
                let call = self.collective(*op, operands);
                self.effect(call, *result);
            }
            StatementKind::Tensor { op, operands, result } => self.tensor(*op, operands, *result),
            StatementKind::Fence => self.line("__threadfence();"),
            StatementKind::If { condition, then, otherwise } => self.branch("", condition, then, otherwise),
            StatementKind::Scope { label, body } => self.scope(Target::After(*label), body),
            StatementKind::Loop { label, counter, unroll, body } => {
                self.repeat(*label, counter.as_ref(), *unroll, body)
            }
            StatementKind::Break(label) => self.jump(Target::After(*label)),
            StatementKind::Continue(label) => self.jump(Target::Head(*label)),
            StatementKind::Return => self.jump(Target::Exit),
            StatementKind::Print { index, values } => {
                let print = Code::call(
                    "wp::print",
                    [Code::primary(format!("wp_context, {index}"))].into_iter().chain(self.list(values)),
                );
                self.effect(print, None);
            }
            StatementKind::Assume(condition) => {
                let assume = Code::call("__builtin_assume", [self.expr(condition)]);
                self.effect(assume, None);
            }
            StatementKind::Ptx { template, results, operands } => self.ptx(template, results, operands),
        }
    }

    pub fn effect(&mut self, code: Code, result: Option<VariableId>) {
        match result.filter(|id| self.variables.reads[id.index()] > 0 || self.variables.writes[id.index()] > 1) {
            Some(result) => self.assign(result, code),
            None => self.line(format!("{code};")),
        }
    }

    fn assignment(&mut self, variable: VariableId, value: &Expr) {
        if self.variables.writes[variable.index()] == 1
            && let Some(launch_value) = self.launch_value(value)
        {
            self.launch_values.insert(variable, launch_value);
        }
        let code = self.expr(value);
        if let ExprKind::Binary(op, left, _) = value.kind()
            && *left.kind() == ExprKind::Variable(variable)
            && value.ty.size() >= 4
            && !value.ty.is_pair()
            && matches!(op.symbol(), "+" | "-" | "*" | "^" | "|" | "&")
            && let name = self.name(variable)
            && let Some(right) = code.text.strip_prefix(&format!("{name} {} ", op.symbol()))
        {
            self.release(&[]);
            return self.line(format!("{name} {}= {right};", op.symbol()));
        }
        self.assign_or_hold(variable, code);
    }

    fn check(&mut self, check: &Check) {
        let values = match &check.kind {
            CheckKind::Index { index, len, .. } => self.list([index, len]),
            CheckKind::Range { start, end, len, .. } => self.list([start, end, len]),
            CheckKind::Holds { .. } => Vec::new(),
        };
        let report = values.iter().fold(check.passed.index().to_string(), |report, value| format!("{report}, {value}"));
        let condition = check.kind.condition();
        let failed = if self.variables.reads[check.passed.index()] > 0 {
            let passed = self.expr(&condition);
            self.assign(check.passed, passed);
            self.read(check.passed).prefix("!")
        } else {
            self.expr(&negated(&condition))
        };
        self.line(if self.lowered.survives_failure {
            let failed = failed.within(Binding::And);
            format!("if ({failed} && wp::fails_too_often(wp_context, wp_failures, {report})) return;")
        } else {
            format!("if ({failed}) return wp::fail(wp_context, {report});")
        });
    }

    fn collective(&mut self, op: Collective, operands: &[Expr]) -> Code {
        let mut arguments = self.list(operands);
        let mut masked = |name: &str, width: u32| {
            arguments
                .insert(0, Code::primary(if width == WARP { "~0u".into() } else { format!("wp::lanes<{width}>()") }));
            name.into()
        };
        let function: String = match op {
            Collective::SyncThreads if self.lowered.producer.is_some() => {
                format!("wp::sync_consumers<{}>", self.kernel.threads_per_block())
            }
            Collective::SyncThreads | Collective::NextTile | Collective::LookBack { .. } => "__syncthreads".into(),
            Collective::Post => "wp::post".into(),
            Collective::Peek => "wp::peek".into(),
            Collective::SyncOr => "__syncthreads_or".into(),
            Collective::SyncAnd => "__syncthreads_and".into(),
            Collective::SyncCount => "__syncthreads_count".into(),
            Collective::LastBlock => return Code::primary("wp::last_block(wp_context)"),
            Collective::SyncGrid => return Code::primary("if (!wp::sync_grid(wp_context)) return"),
            Collective::SyncWarp { width } => masked("__syncwarp", width),
            Collective::Any { width } => masked("__any_sync", width),
            Collective::All { width } => masked("__all_sync", width),
            Collective::Match { bits } => format!("wp::match<{bits}>"),
            Collective::Ballot { width } => format!("wp::ballot<{width}>"),
            Collective::Shuffle { mode: ShuffleMode::Lane, width } => format!("wp::shuffle<{width}>"),
            Collective::Shuffle { mode, width } => format!("wp::shuffle_{mode:?}<{width}>").to_lowercase(),
        };
        Code::call(&function, arguments)
    }

    fn ptx(&mut self, template: &str, results: &[VariableId], operands: &[Expr]) {
        // PTX has no registers of one byte.
        let register = |ty: Scalar| match (ty, ty.size()) {
            (Scalar::F32, _) => ('f', ty),
            (Scalar::F64, _) => ('d', ty),
            (_, 8) => ('l', Scalar::U64),
            (_, 2) => ('h', Scalar::U16),
            _ => ('r', Scalar::U32),
        };
        let recast = |expr: Expr, ty: Scalar| {
            if expr.ty.size() == ty.size() && ty != Scalar::Bool { expr.bitcast(ty) } else { expr.cast(ty) }
        };
        let mut input = |operand: &Expr| {
            let (class, ty) = register(operand.ty);
            format!("\"{class}\"({})", self.expr(&recast(operand.clone(), ty)))
        };
        let inputs: Vec<String> = operands.iter().map(&mut input).collect();
        let words: Vec<String> = results.iter().map(|_| self.names.fresh("word")).collect();
        let mut outputs = Vec::new();
        for (result, word) in results.iter().zip(&words) {
            let (class, ty) = register(self.type_of(*result));
            self.line(format!("{ty} {word};"));
            outputs.push(format!("\"={class}\"({word})"));
        }
        self.line(format!(
            "asm volatile({} : {} : {});",
            string_literal(template),
            outputs.join(", "),
            inputs.join(", ")
        ));
        for (result, word) in results.iter().zip(words) {
            let ty = self.type_of(*result);
            let is_half = ty.is_half() || ty.is_pair();
            self.assign(*result, Code::primary(if is_half { format!("{{{word}}}") } else { word }));
        }
    }
}
