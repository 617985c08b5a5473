//! Strided loops, in which neighbouring threads touch neighbouring cells. A thread that ran one to its end would use
//! each line of the cache once, so it lets the others catch up every few trips.
//!
//! In general it pauses, as a coroutine. That is dearer than a trip, so the usual kernel, which is one such loop after
//! some arithmetic, instead saves what the loop has changed and returns, to be called again in the next round.

use super::builtin::is_collective;
use super::pattern::bindings;
use super::{Copier, thread};
use proc_macro2::TokenStream;
use quote::quote;
use std::collections::HashSet;
use warpproof_compiler::front::tree::{
    Builtin, Expr, ExprKind, Function, FunctionId, Head, LocalId, LoopId, Origin, Pattern, PatternKind, Program, Stmt,
    Ty,
};
use warpproof_compiler::ir::BinaryOp;

/// With a smaller constant step, a thread walks through memory well enough.
const LEAST_STRIDE: i128 = 32;
/// Trips that share the cost of saving a state.
const TRIPS_FOR_A_STATE: usize = 4;
/// More than this is quicker left on a coroutine's stack.
const MOST_CARRIED_BYTES: u128 = 128;

/// The loop that the kernel can leave and come back to.
pub(super) struct Resumable {
    /// From the kernel to the one that holds it. Each ends in a call of the next, which is its only one.
    pub functions: Vec<FunctionId>,
    label: LoopId,
    /// The variables from before it that may change. `None` if there are none, and a thread that has ended would do
    /// nothing in further rounds.
    carried: Option<Vec<LocalId>>,
    /// In each round.
    trips: usize,
}

/// Whether `test` holds for `expr`, or for anything that runs as part of it.
fn reaches(program: &Program, expr: &Expr, test: &mut dyn FnMut(&Expr) -> bool) -> bool {
    let (mut pending, mut entered) = (vec![expr], HashSet::new());
    while let Some(expr) = pending.pop() {
        if test(expr) {
            return true;
        }
        let body = match expr.kind {
            ExprKind::Call(function, _) => Some(&program.functions[function].body),
            ExprKind::Closure(closure) => Some(&program.closures[closure].body),
            _ => None,
        };
        pending.extend(body.filter(|body| entered.insert(std::ptr::from_ref(*body))));
        pending.extend(expr.children().0);
    }
    false
}

/// The adaptors that an iterator is made of, with their operands.
fn adaptors<'a>(program: &'a Program, iterator: &'a Expr) -> impl Iterator<Item = &'a ExprKind> {
    let source = |iterator: &&'a Expr| match &iterator.kind {
        ExprKind::Call(function, _) => Some(&program.functions[*function].body),
        ExprKind::Block { tail, .. } => tail.as_deref(),
        ExprKind::Builtin(_, operands) => operands.first().filter(|inner| inner.ty.head == Head::Iterator),
        _ => None,
    };
    std::iter::successors(Some(iterator), source).map(|iterator| &iterator.kind)
}

/// A guess, which only decides the order of threads.
fn is_strided(program: &Program, expr: &Expr) -> bool {
    let is_stride = |step: &Expr| !matches!(step.kind, ExprKind::Integer(..LEAST_STRIDE));
    match &expr.kind {
        ExprKind::For { iterator, .. } => adaptors(program, iterator)
            .any(|kind| matches!(kind, ExprKind::Builtin(Builtin::StepBy, operands) if is_stride(&operands[1]))),
        ExprKind::Loop { condition: Some(condition), body, .. } => body.children().0.iter().any(|statement| {
            let ExprKind::Assign { place, op: Some(BinaryOp::Add), value, .. } = &statement.kind else { return false };
            let ExprKind::Local(counter) = place.kind else { return false };
            let mut is_counter = |read: &Expr| matches!(read.kind, ExprKind::Local(local) if local == counter);
            place.ty.scalar().is_some_and(|ty| ty.is_integer())
                && is_stride(value)
                && reaches(program, condition, &mut is_counter)
        }),
        _ => false,
    }
}

/// What a place is part of.
fn root(place: &Expr) -> &Expr {
    match &place.kind {
        ExprKind::Field(base, _) | ExprKind::Index(base, _) => root(base),
        _ => place,
    }
}

fn looks_behind(pattern: &Pattern) -> bool {
    match &pattern.kind {
        PatternKind::Deref(_) => true,
        PatternKind::Bind { inner, .. } => inner.as_deref().is_some_and(looks_behind),
        PatternKind::Parts { parts, .. } => parts.iter().any(|(_, part)| looks_behind(part)),
        PatternKind::Or(alternatives) => alternatives.iter().any(looks_behind),
        _ => false,
    }
}

/// Whether it is quick, changes only variables, and does the same whenever it runs. The kernel has no shared memory.
fn is_repeatable(program: &Program, expr: &Expr) -> bool {
    let parameters: Vec<LocalId> = program.kernel().parameters.iter().flat_map(bindings).collect();
    let is_input = |reference: &Expr| {
        let is_fixed = |local: LocalId| parameters.contains(&local) && !program.locals[local].mutable;
        reference.ty.head == Head::Ref && matches!(reference.kind, ExprKind::Local(local) if is_fixed(local))
    };
    // A borrow comes before its place, which it does not read.
    let mut borrowed = HashSet::new();
    !reaches(program, expr, &mut |expr| {
        let hinders = match &expr.kind {
            ExprKind::Loop { .. } | ExprKind::For { .. } | ExprKind::Print(..) => true,
            ExprKind::Builtin(builtin, _) => matches!(builtin, Builtin::Atomic(_) | Builtin::Fence),
            ExprKind::Assign { place, .. } => !matches!(root(place).kind, ExprKind::Local(_)),
            ExprKind::Borrow(place) => {
                borrowed.insert(std::ptr::from_ref(root(place)));
                // What the loop writes to a temporary would be lost.
                !matches!(root(place).kind, ExprKind::Local(_) | ExprKind::Deref(_))
            }
            ExprKind::Deref(reference) => !borrowed.contains(&std::ptr::from_ref(expr)) && !is_input(reference),
            ExprKind::Call(function, _) => program.functions[*function].parameters.iter().any(looks_behind),
            ExprKind::Closure(closure) => program.closures[*closure].parameters.iter().any(looks_behind),
            _ => false,
        };
        hinders || expr.children().1.into_iter().any(looks_behind)
    })
}

/// A function's body, cut at its first strided loop or else at its last expression.
struct Cut<'a> {
    /// The variables from before that.
    variables: Vec<LocalId>,
    at: &'a Expr,
    later: Vec<&'a Expr>,
}

/// `None` unless all before the cut can run again.
fn cut<'a>(program: &'a Program, function: &'a Function) -> Option<Cut<'a>> {
    let ExprKind::Block { statements, .. } = &function.body.kind else { return None };
    let mut parts = function.body.children().0;
    let strided = parts.iter().position(|part| is_strided(program, part));
    let later = parts.split_off(strided.map_or(parts.len(), |at| at + 1));
    let (at, mut patterns) = (parts.pop()?, Vec::from_iter(&function.parameters));
    for statement in statements {
        match statement {
            Stmt::Expr(expr) if std::ptr::eq(expr, at) => break,
            Stmt::Expr(_) => {}
            Stmt::Let { pattern, value: Some(value), .. } if !std::ptr::eq(value, at) => patterns.push(pattern),
            _ => return None,
        }
    }
    let repeats = !patterns.iter().copied().any(looks_behind) && parts.iter().all(|part| is_repeatable(program, part));
    repeats.then(|| Cut { variables: patterns.into_iter().flat_map(bindings).collect(), at, later })
}

/// The label of a loop that can start at a later trip.
fn label_if_resumable(program: &Program, whole: &Expr) -> Option<LoopId> {
    match &whole.kind {
        ExprKind::For { label, iterator, .. } => {
            // Only these skip their first items at no cost.
            let is_range = |kind: &ExprKind| match kind {
                ExprKind::Builtin(own, _) => matches!(own, Builtin::Iterate { .. } | Builtin::StepBy | Builtin::Rev),
                other => matches!(other, ExprKind::Call(..) | ExprKind::Block { .. }),
            };
            (adaptors(program, iterator).all(is_range) && is_repeatable(program, iterator)).then_some(*label)
        }
        // The trip at which a thread leaves has tested its condition, and will test it again.
        ExprKind::Loop { label, condition: Some(condition), .. } => {
            let assigns = reaches(program, condition, &mut |expr| matches!(expr.kind, ExprKind::Assign { .. }));
            (!assigns && is_repeatable(program, condition)).then_some(*label)
        }
        _ => None,
    }
}

/// The kernel's strided loop, or that of the function which it ends in, if threads can leave it and come back.
pub(super) fn resumable(program: &Program) -> Option<Resumable> {
    let mut changed = HashSet::new();
    let meets = reaches(program, &program.kernel().body, &mut |expr| {
        if let ExprKind::Assign { place, .. } | ExprKind::Borrow(place) = &expr.kind
            && let ExprKind::Local(local) = root(place).kind
        {
            changed.extend(program.locals[local].mutable.then_some(local));
        }
        matches!(expr.kind, ExprKind::Builtin(builtin, _) if is_collective(builtin))
    });
    if meets || !program.shared.is_empty() {
        return None;
    }
    let (mut functions, mut found) = (vec![FunctionId::new(0)], cut(program, program.kernel())?);
    while let ExprKind::Call(function, arguments) = &found.at.kind {
        // Only the variables of the last function are saved.
        let passes_on = found.at.ty == Ty::unit()
            && program.functions[*function].origin == Origin::Author
            && !found.variables.iter().any(|local| changed.contains(local))
            && arguments.iter().all(|argument| is_repeatable(program, argument));
        functions.push(passes_on.then_some(*function)?);
        found = cut(program, &program.functions[*function])?;
    }
    let Cut { variables: mut carried, at: whole, later } = found;
    let label = label_if_resumable(program, whole).filter(|_| is_strided(program, whole))?;
    carried.retain(|local| changed.contains(local));
    // What holds a reference has no layout, and might point into a frame that has ended.
    let sizes = carried.iter().map(|local| Some(u128::from(program.layout(&program.locals[*local].ty)?.size)));
    if sizes.sum::<Option<u128>>()? > MOST_CARRIED_BYTES
        || later.iter().any(|part| reaches(program, part, &mut |expr| is_strided(program, expr)))
    {
        return None;
    }

    let in_loop = |test: &dyn Fn(&ExprKind) -> bool| {
        whole.children().0.into_iter().any(|part| reaches(program, part, &mut |expr| test(&expr.kind)))
    };
    let leaves = |kind: &ExprKind| {
        matches!(kind, ExprKind::Return(_)) || matches!(kind, ExprKind::Break(from, _) if *from == label)
    };
    let has_state =
        !carried.is_empty() || !later.is_empty() || !matches!(whole.kind, ExprKind::For { .. }) || in_loop(&leaves);
    let is_short = !in_loop(&|kind| matches!(kind, ExprKind::For { .. } | ExprKind::Loop { .. }));
    let trips = if has_state && is_short { TRIPS_FOR_A_STATE } else { 1 };
    Some(Resumable { functions, label, carried: has_state.then_some(carried), trips })
}

impl Copier<'_> {
    /// The further parameters of each of its functions.
    pub(super) fn round_parameters(&mut self, resumable: &Resumable) -> TokenStream {
        let state = resumable.carried.as_ref().map_or(quote!(::core::convert::Infallible), |carried| {
            let types = carried.iter().map(|local| self.ty(&self.program.locals[*local].ty));
            quote!((#(#types,)*))
        });
        quote!(__round: usize, __state: &mut Option<#state>)
    }

    /// What stands in front of a loop and what starts its body, unless it has added to the collectives of `before`.
    pub(super) fn turns(&mut self, whole: &Expr, id: LoopId, before: usize) -> [TokenStream; 2] {
        match self.resumable {
            _ if self.collectives != before => Default::default(),
            Some(Resumable { label, carried, trips, .. }) if *label == id => {
                let carried = carried.as_ref().map(|carried| {
                    let names = carried.iter().map(|local| self.local(*local));
                    quote!((#(#names,)*))
                });
                let restore =
                    carried.as_ref().map(|all| quote!(if let Some(__saved) = __state.take() { #all = __saved; }));
                let save = carried.map(|all| quote!(*__state = Some(#all);));
                [
                    quote!(let mut __trips = 0; #restore),
                    quote!(if __trips == #trips { #save return true; } __trips += 1;),
                ]
            }
            None if !self.frame.is_constant && is_strided(self.program, whole) => {
                self.pauses = true;
                let thread = thread();
                [quote!(let mut __trips = 0;), quote!(#thread.take_turns(&mut __trips);)]
            }
            _ => Default::default(),
        }
    }

    /// The head of a `for`, whose body is to have `__item`.
    pub(super) fn for_head(&self, id: LoopId, iterator: TokenStream) -> TokenStream {
        match self.resumable {
            Some(Resumable { label, trips, .. }) if *label == id => {
                quote!(for __item in skipped(#iterator, __round * #trips))
            }
            _ => quote!(for __item in #iterator),
        }
    }
}
