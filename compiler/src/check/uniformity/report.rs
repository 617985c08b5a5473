//! Words the faults for the kernel's author.

use super::control::{Fault, Parting};
use super::level::{Level, Origin};
use crate::diagnostic::{Diagnostic, Tag};
use crate::ir::tensor::TensorOp;
use crate::ir::{Collective, Kernel, SiteId, Statement, StatementKind, WARP, any_statement};

pub(super) fn diagnostic(kernel: &Kernel, site: SiteId, op: Collective, fault: &Fault) -> Diagnostic {
    let call = &kernel.sites[site].text;
    let lanes = super::lanes(op);
    let group = match lanes {
        Some(WARP) => "warp".into(),
        Some(width) => format!("tile of {width}"),
        None => "block".into(),
    };
    let tag = if lanes.is_some() { Tag::DivergentWarpOp } else { Tag::DivergentBarrier };
    let (message, notes, help, related) = match *fault {
        Fault::Incomplete(width) => {
            let threads = kernel.threads_per_block();
            (
                format!("`{call}` needs a whole {group}, but the block's last has only {} lanes", threads % width),
                vec![format!("a block of {threads} threads is not a multiple of {width}")],
                format!(
                    "use a block of {} threads, and give the spare ones nothing to do",
                    threads.next_multiple_of(width)
                ),
                Vec::new(),
            )
        }
        Fault::Repeated(earlier) => (
            format!("a block may call `{call}` more than once"),
            vec![match op {
                Collective::LastBlock => "each block takes one ticket in a launch, and the last ticket wins".into(),
                _ => "each block has one tile, and one total; launch a block for each tile".into(),
            }],
            "call it once, outside any loop, and keep its result; to meet repeatedly use `sync_grid()`".into(),
            if earlier == site { Vec::new() } else { vec![(earlier, "it is first called here".into())] },
        ),
        Fault::Position(taint) => (
            format!("the threads of a block may name different tiles in `{call}`"),
            taint.origin.map(|origin| explain(kernel, origin)).into_iter().collect(),
            "work out a tile's position from `block_idx()`, the step and the parameters".into(),
            Vec::new(),
        ),
        Fault::Parted(parting, needed) => {
            let everyone = match lanes {
                _ if parting.taint.level == Level::Block => "block of the grid".into(),
                Some(_) => format!("lane of a {group}"),
                None => "thread of a block".into(),
            };
            let (cause, pointer) = cause(kernel, parting);
            let origin = parting.taint.origin.map(|origin| explain(kernel, origin));
            (
                format!("not every {everyone} is sure to reach `{call}`"),
                [cause].into_iter().chain(origin).collect(),
                repair(kernel, parting, needed, op),
                vec![(parting.test.site, pointer)],
            )
        }
    };
    Diagnostic { tag, site, message, notes, help, related, witness: None }
}

/// A note that says what parted the threads, and the words for that place itself.
fn cause(kernel: &Kernel, parting: Parting) -> (String, String) {
    let (test, parties) = (&kernel.sites[parting.test.site], parting.taint.level.parties());
    if matches!(parting.test.kind, StatementKind::Loop { .. }) {
        return (
            format!("{parties} may make different numbers of trips round `{}` on line {}", test.text, test.line),
            format!("{parties} may leave this loop at different times"),
        );
    }
    let differs = format!("`{}` on line {} may differ between {parties}", test.text, test.line);
    let note = match parting.jump.map(|jump| (keyword(kernel, jump), kernel.sites[jump.site].line)) {
        None => differs,
        Some((Some(keyword), line)) => format!("{differs}, so only some take the `{keyword}` on line {line}"),
        Some((None, _)) => format!("{differs}, so some leave earlier than others"),
    };
    (note, format!("{parties} may part here"))
}

/// The word that the author wrote for a jump. A `while` or a `match` jumps without one.
fn keyword(kernel: &Kernel, jump: &Statement) -> Option<&'static str> {
    let first = kernel.sites[jump.site].text.split(|c: char| !c.is_alphanumeric() && c != '_').next();
    ["return", "break", "continue"].into_iter().find(|keyword| first == Some(keyword))
}

fn explain(kernel: &Kernel, origin: Origin) -> String {
    let place = |site: SiteId| format!("`{}` on line {}", kernel.sites[site].text, kernel.sites[site].line);
    match origin {
        Origin::ThreadIdx => "it depends on the thread's position in its block".into(),
        Origin::BlockIdx => "it depends on the block's position in the grid".into(),
        Origin::SharedLoad(site) => format!("it depends on {}, and each block has its own shared memory", place(site)),
        Origin::AtomicLoad(site) => format!("it depends on {}, whose cell others may be changing", place(site)),
        Origin::Result(site) => format!("it depends on the result of {}", place(site)),
        Origin::AssignedUnder(site) => format!("it depends on a value that {} decides", place(site)),
    }
}

fn stores_a_tile(kernel: &Kernel, site: SiteId) -> bool {
    any_statement(&kernel.body, &mut |statement| {
        statement.site == site && matches!(statement.kind, StatementKind::Tensor { op: TensorOp::Claim, .. })
    })
}

fn repair(kernel: &Kernel, parting: Parting, needed: Level, op: Collective) -> String {
    let vote = match super::lanes(op) {
        Some(WARP) => "`while warp_any(more) { .. }`",
        Some(_) => "`while tile.any(more) { .. }`",
        None if needed == Level::Grid => "until a flag that all read after `sync_grid()` says stop",
        None => "`while sync_threads_or(more) { .. }`",
    };
    match parting.jump.map(|jump| keyword(kernel, jump)) {
        _ if stores_a_tile(kernel, parting.test.site) => {
            "the closure of `store` runs only for the elements inside the view: do this before the `store`".into()
        }
        _ if matches!(parting.test.kind, StatementKind::Loop { .. }) => {
            "give all the same number of trips and guard the work inside, as in \
             `for round in 0..n.div_ceil(step) { let i = round * step + start; if i < n { .. } }`"
                .into()
        }
        Some(Some(keyword @ ("return" | "continue"))) => {
            format!("instead of the `{keyword}`, keep the condition in a `bool` and guard the loads and stores with it")
        }
        Some(_) => format!("make all go round together, {vote}, and guard the work inside with `if more`"),
        None if super::lanes(op).is_some() => {
            "move it out of the condition, and let the lanes that have nothing to give pass a neutral value".into()
        }
        None => "move it out of the condition, and keep only the work inside".into(),
    }
}
