//! Branches, loops and jumps.

use super::Body;
use super::code::Code;
use super::expr::negated;
use crate::check::Target;
use crate::cuda::lower::Countdown;
use crate::ir::{BinaryOp, Counter, Expr, Label, Scalar, Statement, StatementKind, Unroll, any_statement};

fn label_name(target: Target) -> String {
    match target {
        Target::After(label) => format!("done_{}", label.0),
        Target::Head(label) => format!("next_{}", label.0),
        Target::Exit => "exit".into(),
    }
}

/// The test under which a statement does nothing but leave the loop.
fn exit_test(statement: &Statement, label: Label) -> Option<Expr> {
    let leaves = |side: &[Statement]| matches!(side, [only] if Target::of(only) == Some(Target::After(label)));
    match &statement.kind {
        StatementKind::If { condition, then, otherwise } if leaves(then) && otherwise.is_empty() => {
            Some(condition.clone())
        }
        StatementKind::If { condition, then, otherwise } if then.is_empty() && leaves(otherwise) => {
            Some(negated(condition))
        }
        _ => None,
    }
}

impl Body<'_, '_> {
    pub fn jump(&mut self, target: Target) {
        let innermost = self.loops.last().copied();
        match target {
            Target::Exit => self.line("return;"),
            Target::After(label) if Some(label) == innermost => self.line("break;"),
            Target::Head(label) if Some(label) == innermost => self.line("continue;"),
            _ => {
                self.gotos.insert(target);
                self.line(format!("goto {};", label_name(target)));
            }
        }
    }

    /// A label stands after a closing brace, so that no `goto` passes a declaration.
    fn land(&mut self, target: Target) {
        if self.gotos.remove(&target) {
            self.line(format!("{}:;", label_name(target)));
        }
    }

    /// `lead` is what comes before the `if` on its line.
    pub fn branch(&mut self, lead: &str, condition: &Expr, then: &[Statement], otherwise: &[Statement]) {
        if then.is_empty() && !otherwise.is_empty() {
            return self.branch(lead, &negated(condition), otherwise, then);
        }
        let condition = self.expr(condition);
        self.line(format!("{lead}if ({condition}) {{"));
        self.indented(|body| body.block(then));
        match otherwise {
            [only @ Statement { kind: StatementKind::If { condition, then, otherwise }, .. }]
                if !self.declares_before(only) =>
            {
                return self.branch("} else ", condition, then, otherwise);
            }
            [] => {}
            _ => {
                self.line("} else {");
                self.indented(|body| body.block(otherwise));
            }
        }
        self.line("}");
    }

    /// Writes `block` in braces, as the way to `target`.
    pub fn scope(&mut self, target: Target, block: &[Statement]) {
        self.braced("", |body| body.block(block));
        self.land(target);
    }

    pub fn repeat(&mut self, label: Label, counter: Option<&Counter>, unroll: Unroll, mut block: &[Statement]) {
        let trips = self.lowered.watched.contains(&label).then(|| self.names.fresh("trips"));
        if let Some(trips) = &trips {
            self.line(format!("u32 {trips} = 0;"));
        }
        let test = block.first().filter(|first| !self.declares_before(first)).and_then(|first| exit_test(first, label));
        let head = match (counter, test) {
            (Some(counter), _) => self.count(label, counter),
            (None, Some(test)) => {
                block = &block[1..];
                format!("while ({})", self.expr(&negated(&test)))
            }
            (None, None) => "while (true)".into(),
        };
        let pragma = match unroll {
            // A producer's steps wait for each other, so more of them in a row only take longer to compile.
            _ if self.is_producer => "_Pragma(\"unroll 1\") ".into(),
            Unroll::Default => String::new(),
            Unroll::Full => "_Pragma(\"unroll\") ".into(),
            Unroll::By(times) => format!("_Pragma(\"unroll {times}\") "),
        };
        self.loops.push(label);
        self.braced(&format!("{pragma}{head} "), |body| {
            if let Some(trips) = trips {
                body.line(format!("if (wp::gives_up(wp_context, {trips})) return;"));
            }
            if continues_from_inner_loop(block, label) {
                body.scope(Target::Head(label), block)
            } else {
                body.block(block)
            }
        });
        self.loops.pop();
        self.land(Target::After(label));
    }

    fn count(&mut self, label: Label, counter: &Counter) -> String {
        let (target, name) = (self.target(counter.variable), self.name(counter.variable));
        let [start, end, step] = [&counter.start, &counter.end, &counter.step].map(|bound| self.expr(bound));
        let comparison = if counter.inclusive { BinaryOp::Le } else { BinaryOp::Lt };
        let (test, ty) = (Code::primary(&name).infix(comparison, end.clone()), counter.end.ty);
        if let Some(countdown) = self.lowered.countdowns.get(&label) {
            let (left, wide) = (self.names.fresh("left"), Scalar::unsigned(ty.size().max(4)).unwrap_or(ty));
            let trips = match countdown {
                Countdown::Fixed(trips) => format!("{trips}u"),
                Countdown::Divided => {
                    let short = u8::from(!counter.inclusive);
                    format!("{test} ? ({wide}({end}) - {wide}({name}) - {short}) / {wide}({step}) + 1 : 0")
                }
            };
            self.line(format!("{target} = {start};"));
            return format!("for ({wide} {left} = {trips}; {left} > 0; {left} -= 1, {name} += {step})");
        }
        if !self.lowered.overflowing.contains(&label) {
            return format!("for ({target} = {start}; {test}; {name} += {step})");
        }
        let before_end = Expr::integer(ty, (!counter.inclusive).into());
        let last = self.expr(&counter.end.clone().binary(BinaryOp::Sub, before_end));
        let (more, unsigned) = (self.names.fresh("more"), Scalar::unsigned(ty.size()).unwrap_or(ty));
        self.line(format!("{target} = {start};"));
        format!("for (bool {more} = {test}; {more}; {more} = wp::advance<{unsigned}>({name}, {step}, {last}))")
    }
}

fn continues_from_inner_loop(block: &[Statement], label: Label) -> bool {
    any_statement(block, &mut |statement| {
        matches!(&statement.kind, StatementKind::Loop { body, .. }
            if any_statement(body, &mut |inner| Target::of(inner) == Some(Target::Head(label))))
    })
}
