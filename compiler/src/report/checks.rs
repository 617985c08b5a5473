//! The run-time checks that remain, and why.

use super::Finding;
use crate::cuda::Emitted;
use crate::ir::{CheckKind, Expr, ExprKind, Kernel, StatementKind, VariableId, walk};
use std::collections::BTreeSet;

pub(super) fn remaining(kernel: &Kernel, emitted: &Emitted) -> Vec<Finding> {
    let (loaded, mut findings) = (loaded_variables(kernel), Vec::new());
    walk(&kernel.body, &mut |statement| {
        let StatementKind::Check(check) = &statement.kind else { return };
        let kept: Vec<bool> = emitted.entries.iter().map(|entry| entry.checks.contains(&check.passed)).collect();
        let reason = match kept[..] {
            [false, true] => "only in the general entry, for launches on which it cannot be ruled out",
            _ if !kept.contains(&true) => return,
            _ if reads(&check.kind.condition(), &loaded) => "it depends on a value from memory or another thread",
            _ => "no guard or contract was found that implies it",
        };
        let subject = match &check.kind {
            CheckKind::Index { name, .. } => format!("the index into `{name}`"),
            CheckKind::Range { name, .. } => format!("the range of `{name}`"),
            CheckKind::Holds { message, .. } => format!("\"{message}\""),
        };
        findings.push(Finding { kind: "check", site: statement.site, message: format!("{subject}: {reason}") });
    });
    findings
}

fn reads(expr: &Expr, variables: &BTreeSet<VariableId>) -> bool {
    expr.any(&mut |node| matches!(node.kind(), ExprKind::Variable(id) if variables.contains(id)))
}

/// Those that are somewhere computed from what a load, an atomic or a collective gave.
fn loaded_variables(kernel: &Kernel) -> BTreeSet<VariableId> {
    let mut loaded = BTreeSet::new();
    loop {
        let before = loaded.len();
        walk(&kernel.body, &mut |statement| {
            let kind = &statement.kind;
            let is_source = kind.access().is_some() || matches!(kind, StatementKind::Collective { .. });
            if is_source || kind.expressions().into_iter().any(|expr| reads(expr, &loaded)) {
                loaded.extend(kind.results());
            }
        });
        if loaded.len() == before {
            return loaded;
        }
    }
}
