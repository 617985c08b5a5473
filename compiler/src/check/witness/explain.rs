//! Words a fault for the kernel's author.

use super::repair;
use super::replay::{AMPLE, Filling, Trial, Witness, spans_grid};
use crate::check::arithmetic::{Definition, Level, Symbol};
use crate::check::prover::Pair;
use crate::check::symbolic::{Group, Trace};
use crate::diagnostic::{Diagnostic, Tag};
use crate::interpreter::{Act, Fault};
use crate::ir::{
    ArgumentKind, AtomicOp, CheckKind, Collective, Kernel, MemoryId, Space, Statement, StatementKind, WARP,
};
use std::collections::BTreeSet;

/// `7`, or `(7, 2)` along as many axes as `sizes` uses.
fn position(index: [u32; 3], sizes: [u32; 3]) -> String {
    match sizes.iter().rposition(|size| *size > 1) {
        Some(last @ 1..) => format!("({})", index[..=last].iter().map(u32::to_string).collect::<Vec<_>>().join(", ")),
        _ => index[0].to_string(),
    }
}

fn thread(kernel: &Kernel, trial: &Trial, act: &Act, with_block: bool) -> String {
    let block =
        if with_block { format!(" of block {}", position(act.block, trial.launch.grid)) } else { String::new() };
    format!("thread {}{block}", position(act.thread, kernel.block))
}

/// The element that holds the byte at `offset`, as the author would index it.
fn cell(kernel: &Kernel, trial: &Trial, id: MemoryId, offset: u64) -> String {
    let memory = &kernel.memories[id];
    let (element, mut within, mut size) =
        (offset / memory.element_size, offset % memory.element_size, memory.element_size);
    let mut text = match &memory.space {
        Space::Global { view: Some(view), .. } => {
            let value = |id: &crate::ir::ArgumentId| (trial.launch.arguments[id.index()].value as u64).max(1);
            let coordinates =
                view.shape.iter().zip(&view.strides).map(|(extent, stride)| element / value(stride) % value(extent));
            format!("{}[{:?}]", memory.name, coordinates.collect::<Vec<_>>())
        }
        Space::Shared if memory.len.as_integer() == Some(1) => memory.name.clone(),
        _ => format!("{}[{element}]", memory.name),
    };
    for len in &memory.inner {
        size /= len;
        text += &format!("[{}]", within / size);
        within %= size;
    }
    text
}

/// What an access does: "reads" and "read".
pub(super) fn verb(statement: &Statement) -> (&'static str, &'static str) {
    match statement.kind {
        StatementKind::Load { .. } => ("reads", "read"),
        StatementKind::Atomic { op: AtomicOp::Load, .. } => ("loads", "loaded"),
        StatementKind::Atomic { op: AtomicOp::Store, .. } => ("stores to", "stored"),
        StatementKind::Atomic { op: AtomicOp::Add, .. } => ("adds to", "added to"),
        StatementKind::Atomic { .. } => ("updates", "updated"),
        _ => ("writes", "written"),
    }
}

/// "on line 21 with half = 64".
fn place(kernel: &Kernel, act: &Act) -> String {
    let values =
        act.loop_values().into_iter().map(|(id, value)| format!("{} = {value}", kernel.describe(&kernel.variable(id))));
    let values = values.collect::<Vec<_>>().join(", ");
    format!(
        "on line {}{}{values}",
        kernel.sites[act.statement.site].line,
        if values.is_empty() { "" } else { " with " }
    )
}

fn launch_note(kernel: &Kernel, Witness { trial, data, .. }: &Witness) -> String {
    let launch = &trial.launch;
    let blocks = if launch.block_count() == 1 {
        "1 block".into()
    } else {
        format!("{} blocks", position(launch.grid, launch.grid))
    };
    // A witness's views are packed, so their strides follow from their shapes.
    let views = kernel.memories.iter().filter_map(|(_, memory)| match &memory.space {
        Space::Global { view, .. } => view.as_ref(),
        _ => None,
    });
    let strides: Vec<_> = views.flat_map(|view| &view.strides).collect();
    let shown = kernel.arguments.iter().filter(|(id, argument)| match argument.kind {
        _ if strides.contains(&id) => false,
        ArgumentKind::Value => !argument.ty.is_float(),
        ArgumentKind::Length => launch.arguments[id.index()].value < AMPLE,
        ArgumentKind::Address => false,
    });
    let values: Vec<String> =
        shown.map(|(id, argument)| format!("{} = {}", argument.name, launch.arguments[id.index()])).collect();
    let held = match trial.filling {
        Filling::Below(1) => "zeros",
        Filling::Below(_) => "small numbers",
        Filling::Indices => "0, 1, 2, ...",
        Filling::Ones => "numbers with all bits set",
        Filling::Signed => "numbers of both signs",
        Filling::Wide => "large numbers",
    };
    let is_wild = matches!(trial.filling, Filling::Ones | Filling::Signed | Filling::Wide);
    let (indices, others): (Vec<_>, Vec<_>) = data.iter().partition(|memory| is_wild && trial.tame.contains(memory));
    let holding = |held: &str, memories: Vec<&MemoryId>| {
        let names: Vec<_> = memories.iter().map(|memory| format!("`{}`", kernel.memories[**memory].name)).collect();
        if names.is_empty() { String::new() } else { format!(", and {held} in {}", names.join(", ")) }
    };
    let contents = holding(held, others) + &holding("small numbers", indices);
    format!(
        "seen on a launch of {blocks}{}{}{contents}",
        if values.is_empty() { "" } else { " with " },
        values.join(", ")
    )
}

/// All that the two addresses are computed from.
pub(super) fn sources(trace: &Trace, pair: &Pair) -> BTreeSet<Symbol> {
    let place =
        [&pair.first, &pair.second].into_iter().flat_map(|event| event.coordinates.iter().chain([&event.offset]));
    trace.theory.symbols.closure(place.flat_map(|poly| Vec::from_iter(trace.spelled_out(poly).symbols())))
}

/// A buffer, other than `Offsets`, from which an address is loaded.
pub(super) fn loaded_from<'k>(trace: &Trace<'k>, pair: &Pair) -> Option<&'k str> {
    let sources = sources(trace, pair);
    let is_atomic = |symbol| trace.theory.symbols[symbol].definition == Definition::Input;
    let mut memories = trace
        .reads
        .iter()
        .filter(|read| sources.contains(&read.0) && !is_atomic(read.0))
        .map(|read| &trace.kernel.memories[read.1]);
    Some(&memories.find(|memory| !matches!(memory.space, Space::Global { sorted: true, .. }))?.name)
}

/// A launch value by which an address steps, if nothing keeps the rest of the address below it.
pub(super) fn unbounded_stride(trace: &Trace, pair: &Pair) -> Option<String> {
    let width = pair.unbounded.as_ref().filter(|width| trace.theory.symbols.level(width) == Level::Launch)?;
    Some(trace.kernel.describe(&trace.expression(width)).replace(" as i128", ""))
}

/// The error for a fault of one thread: an index out of bounds, or a read of what nothing wrote.
pub fn alone(kernel: &Kernel, witness @ Witness { trial, fault, .. }: &Witness) -> Option<Diagnostic> {
    let (Fault::FailedCheck { at, .. } | Fault::Unwritten { read: at, .. }) = fault else { return None };
    let who = thread(kernel, trial, at, at.block != [0; 3]);
    let (tag, message, help) = match (fault, &at.statement.kind) {
        (Fault::Unwritten { memory, offset, .. }, _) => (
            Tag::UnwrittenShared,
            format!("{who} {} `{}`, which no thread has written", verb(at.statement).0, cell(kernel, trial, *memory, *offset)),
            "shared memory starts with no value: write this cell before a barrier (a neutral value will do), or skip the read".into(),
        ),
        (Fault::FailedCheck { bound: Some((index, len)), .. }, StatementKind::Check(check)) => {
            let (CheckKind::Index { name, .. } | CheckKind::Range { name, .. }) = &check.kind else { return None };
            let what = if matches!(check.kind, CheckKind::Index { .. }) { "index" } else { "a range that ends at" };
            let (index, help) = match *index as u64 as i64 {
                negative @ ..0 => (negative.into(), "guard the access so that the index cannot go below zero".into()),
                _ => (*index, format!("keep it within the {len} elements by a guard or a contract, or make `{name}` longer")),
            };
            (Tag::OutOfBounds, format!("{who} uses {what} {index} in `{name}`, which has {len} elements"), help)
        }
        _ => return None,
    };
    let notes = vec![format!("this happens {}", place(kernel, at)), launch_note(kernel, witness)];
    Some(Diagnostic {
        tag,
        site: at.statement.site,
        message,
        notes,
        help,
        related: Vec::new(),
        witness: Some(trial.clone()),
    })
}

/// What to do about a clash, where no one barrier or contract is known to mend it.
fn advice(trace: &Trace, pair: Option<&Pair>, [a, b]: [&Act; 2], is_race: bool) -> String {
    let (kernel, across, same_statement) = (trace.kernel, a.block != b.block, is_repeat(a, b));
    let [done, other_done] = [a, b].map(|act| verb(act.statement).1);
    let drawn = done == other_done
        && pair.is_some_and(|pair| sources(trace, pair).iter().any(|symbol| trace.tickets.contains_key(symbol)));
    let loaded = pair.and_then(|pair| loaded_from(trace, pair));
    let ignored = (1..3).find(|&axis| {
        !across
            && a.thread[0] == b.thread[0]
            && a.thread[axis] != b.thread[axis]
            && pair.is_some_and(|pair| !sources(trace, pair).contains(&trace.inputs.thread[axis]))
    });
    match (loaded, ignored) {
        _ if !is_race => {
            let order = if across { "`sync_grid()`, `last_block()` or a second launch" } else { "a barrier" };
            format!(
                "order the two by {order}, or do the whole update in one call and use its result; \
                 if any order is right, say so with `swap` for a store or `fetch_add(0)` for a load"
            )
        }
        _ if drawn => {
            "use no more slots than the `fetch_add` takes, all from one counter that nothing resets meanwhile".into()
        }
        (Some(source), _) => format!(
            "the index comes from `{source}`, whose values may repeat: make the elements `Atomic`, and use `fetch_add` or `store`"
        ),
        (_, Some(axis)) => format!(
            "the index does not depend on `thread_idx().{}`: use it, or make the block one-dimensional",
            ["x", "y", "z"][axis]
        ),
        _ if across && spans_grid(kernel) && done != other_done => {
            "write before the `last_block()` or `sync_grid()`, and read after it".into()
        }
        _ if same_statement && let Some(width) = pair.and_then(|pair| unbounded_stride(trace, pair)) => {
            format!(
                "the index steps by `{width}`: see that what is added to a step stays below that, if need be by a guard"
            )
        }
        _ if across && same_statement => {
            "give each block cells of its own, let one block write, or make the elements `Atomic`".into()
        }
        _ if same_statement || done == other_done => {
            "give each thread cells of its own, let one thread write, or make the elements `Atomic`".into()
        }
        _ if across => "write to a second buffer, or split the work into two launches; to let one block finish what \
                        all have written, use `last_block()`"
            .into(),
        _ => "see that the threads' cells differ; or read into a local variable, pass a barrier that both threads \
              wait at, write, and in a loop pass another"
            .into(),
    }
}

/// Whether two threads are at the same statement in the same iterations.
fn is_repeat(a: &Act, b: &Act) -> bool {
    std::ptr::eq(a.statement, b.statement) && a.loop_values() == b.loop_values()
}

/// The error for a race or for unordered atomics.
pub fn clash(
    trace: &mut Trace,
    witness @ Witness { trial, fault, overrun, .. }: &Witness,
    pairs: &[Pair],
    passes: &dyn Fn(&Kernel) -> bool,
) -> Option<Diagnostic> {
    let (Fault::Race { memory, offset, first, second } | Fault::UnorderedAtomics { memory, offset, first, second }) =
        fault
    else {
        return None;
    };
    let (kernel, is_race, across) = (trace.kernel, matches!(fault, Fault::Race { .. }), first.block != second.block);
    // The reader comes first in the sentence.
    let (a, b) = if verb(second.statement).1 == "read" || verb(second.statement).1 == "loaded" {
        (second, first)
    } else {
        (first, second)
    };
    let ([who, other], name) = (
        [a, b].map(|act| thread(kernel, trial, act, across || act.block != [0; 3])),
        cell(kernel, trial, *memory, *offset),
    );
    let [(does, done), (other_does, other_done)] = [a, b].map(|act| verb(act.statement));
    let gap = if across { "nothing orders the two blocks" } else { "no barrier lies between" };
    let pair = pairs.iter().find(|pair| [&pair.first, &pair.second].iter().all(|event| event.memory == *memory));
    let advice = advice(trace, pair, [a, b], is_race);
    let both = match is_repeat(a, b) {
        true => format!("{done} by both {}", place(kernel, a)),
        false => format!("{done} {}, {other_done} {}", place(kernel, a), place(kernel, b)),
    };
    let went_on = overrun.map(|site| {
        format!(
            "the check on line {} has failed by then; in a kernel with barriers or warp operations a thread goes on, \
             so an access that relies on the check needs an `if`",
            kernel.sites[site].line
        )
    });
    let warp = |act: &Act| (act.thread[0] + kernel.block[0] * (act.thread[1] + kernel.block[1] * act.thread[2])) / WARP;
    let within_block = if warp(a) == warp(b) { Group::Lanes(WARP) } else { Group::Block };
    let group = if across { Group::Grid } else { within_block };
    // Beside `last_block()`, a grid barrier would mend the race only by defeating its purpose.
    let barrier = (!is_repeat(a, b) && went_on.is_none() && !(across && kernel.calls(Collective::LastBlock)))
        .then(|| repair::barrier(kernel, [first.statement, second.statement], group, passes))
        .flatten();
    let help = barrier.or_else(|| {
        Some(format!("if such a launch is not meant, {}; otherwise {advice}", repair::contract(trace, pairs, passes)?))
    });
    let related = (a.statement.site != b.statement.site)
        .then(|| (b.statement.site, format!("{other} {other_does} `{name}` here, while {who} {does} it")));
    Some(Diagnostic {
        tag: if is_race { Tag::DataRace } else { Tag::UnorderedAtomics },
        site: a.statement.site,
        message: format!("{who} {does} `{name}` while {other} {other_does} it"),
        notes: [format!("{both}, and {gap}"), launch_note(kernel, witness)].into_iter().chain(went_on).collect(),
        help: help.unwrap_or(advice),
        related: related.into_iter().collect(),
        witness: Some(trial.clone()),
    })
}
