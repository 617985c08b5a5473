//! Looks for one barrier or one contract that mends a kernel. Each is tried on the IR before it is suggested.

use super::replay::spans_grid;
use crate::check::arithmetic::{Answer, Formula, Poly};
use crate::check::prover::{Pair, Reach};
use crate::check::symbolic::{Group, Trace};
use crate::ir::*;

const MOST_GAPS: usize = 10;
const MOST_TRIES: usize = 4;
const SCREENING_STEPS: u64 = 5000;

/// The way to a statement: in each block its position, and which of its blocks holds the rest.
type Route = Vec<(usize, usize)>;

fn route(block: &Block, target: &Statement) -> Option<Route> {
    block.iter().enumerate().find_map(|(at, statement)| {
        if std::ptr::eq(statement, target) {
            return Some(vec![(at, 0)]);
        }
        let mut nested = statement.kind.blocks().into_iter().enumerate();
        nested.find_map(|(side, nested)| Some([vec![(at, side)], route(nested, target)?].concat()))
    })
}

/// The lines that a statement of `block` covers in the function whose text that block is.
fn lines(kernel: &Kernel, block: &Block, statement: &Statement) -> (u32, u32) {
    let chain = |statement: &Statement| Vec::from_iter(kernel.call_chain(statement.site));
    let depth = block.iter().map(|statement| chain(statement).len()).min().unwrap_or(1);
    let sites = chain(statement);
    let site = &kernel.sites[sites[sites.len() - depth]];
    (site.line, site.end_line.max(site.line))
}

/// Where a barrier before the position `at` of `block` would stand in the source, if between two lines.
fn describe_gap(kernel: &Kernel, block: &Block, at: usize) -> Option<String> {
    let before = block[..at].iter().map(|statement| lines(kernel, block, statement).1).max();
    let after = block[at..].iter().map(|statement| lines(kernel, block, statement).0).min();
    match (before, after, block[..at].last().map(|previous| &previous.kind)) {
        (Some(before), Some(after), _) if before >= after => None,
        (Some(line), _, Some(StatementKind::If { then, .. }))
            if !matches!(then[..], [Statement { kind: StatementKind::Break(_), .. }]) =>
        {
            Some(format!("after the `if` that ends on line {line}"))
        }
        (_, Some(line), _) if at > 0 => Some(format!("before line {line}")),
        (Some(line), ..) => Some(format!("after the statement on line {line}")),
        _ => after.map(|line| format!("before line {line}")),
    }
}

/// A place between two statements: the way to its block, its position there, and the words for it.
type Gap = (Route, usize, String);

/// Where a barrier may part two statements, likeliest first: between them, after both, and at either end of a loop.
fn gaps(kernel: &Kernel, mut routes: [Route; 2]) -> Vec<Gap> {
    routes.sort();
    let block_at =
        |way: &[(usize, usize)]| way.iter().fold(&kernel.body, |block, &(at, side)| block[at].kind.blocks()[side]);
    let mut gaps = Vec::new();
    let mut offer = |way: &[(usize, usize)], positions: &mut dyn Iterator<Item = usize>| {
        let gap = positions.filter_map(|at| Some((way.to_vec(), at, describe_gap(kernel, block_at(way), at)?))).next();
        gaps.extend(gap.filter(|gap| !gaps.contains(gap)));
    };
    let shared = routes[0].iter().zip(&routes[1]).take_while(|(a, b)| a == b).count().min(routes[0].len() - 1);
    for depth in (0..=shared).rev() {
        let (way, from, to) = (&routes[0][..depth], routes[0][depth].0, routes[1][depth].0);
        offer(way, &mut (from + 1..=to));
        offer(way, &mut (from + 1..=to).rev());
        offer(way, &mut (to + 1..=block_at(way).len()).filter(|_| depth > 0));
    }
    for route in routes.iter().rev() {
        for depth in 1..route.len() {
            let (way, own) = (&route[..depth], route[depth].0);
            if matches!(block_at(&way[..depth - 1])[way[depth - 1].0].kind, StatementKind::Loop { .. }) {
                offer(way, &mut (0..=own).rev());
                offer(way, &mut (own + 1..=block_at(way).len()).rev());
            }
        }
    }
    gaps
}

/// Advice to add a barrier, if one near the two accesses will do. `group` is the narrowest that holds both threads.
pub fn barrier(
    kernel: &Kernel,
    accesses: [&Statement; 2],
    group: Group,
    passes: &dyn Fn(&Kernel) -> bool,
) -> Option<String> {
    let gaps = gaps(kernel, [route(&kernel.body, accesses[0])?, route(&kernel.body, accesses[1])?]);
    let within = [(Collective::SyncThreads, "sync_threads"), (Collective::SyncWarp { width: WARP }, "sync_warp")];
    let barriers = match group {
        Group::Lanes(_) => &within[..],
        Group::Block => &within[..1],
        _ => &[(Collective::SyncGrid, "sync_grid")],
    };
    let mut candidates = barriers.iter().flat_map(|barrier| gaps.iter().take(MOST_GAPS).map(move |gap| (barrier, gap)));
    candidates.find_map(|(&(op, call), (way, at, place))| {
        let mut repaired = kernel.clone();
        let block =
            way.iter().fold(&mut repaired.body, |block, &(at, side)| block[at].kind.blocks_mut().swap_remove(side));
        let kind = StatementKind::Collective { op, operands: Vec::new(), result: None };
        block.insert(*at, Statement { site: accesses[0].site, kind });
        passes(&repaired).then(|| format!("add `{call}();` {place}"))
    })
}

/// Advice to add a contract, if a simple one rules out all the races.
pub fn contract(trace: &mut Trace, pairs: &[Pair], passes: &dyn Fn(&Kernel) -> bool) -> Option<String> {
    let (kernel, pair) = (trace.kernel, pairs.first()?);
    let symbols = &trace.theory.symbols;
    let in_address = symbols.closure(pair.first.offset.symbols().chain(pair.second.offset.symbols()));
    let in_guards = symbols.closure(
        [&pair.first, &pair.second]
            .into_iter()
            .flat_map(|event| event.reached.decisions(&trace.start).formula.symbols()),
    );
    let arguments = |among: &std::collections::BTreeSet<_>| -> Vec<(Expr, Poly)> {
        let integers = kernel
            .arguments
            .iter()
            .filter(|(id, argument)| argument.ty.is_integer() && among.contains(&trace.inputs.arguments[id.index()]));
        integers.map(|(id, _)| (kernel.argument(id), trace.inputs.arguments[id.index()].into())).collect()
    };
    let (mut candidates, mut strict): (Vec<(Expr, Formula)>, Vec<_>) = Default::default();
    for (wide, width) in arguments(&in_address) {
        let sizes = [1, kernel.block[0], kernel.threads_per_block()]
            .map(|size| (Expr::integer(wide.ty, size.into()), Poly::from(i128::from(size))));
        // A stride as long as a whole buffer would leave one thread with all the work.
        let is_size = |poly: &Poly| !poly.symbols().any(|symbol| trace.inputs.is_length(symbol));
        let others = arguments(&in_guards)
            .into_iter()
            .filter(|other| other.0 != wide && other.0.ty == wide.ty && is_size(&other.1));
        let below =
            |(less, poly): (Expr, Poly)| (less.binary(BinaryOp::Lt, wide.clone()), Formula::less(&poly, &width));
        strict.extend(others.clone().map(below));
        candidates.extend(
            others
                .chain(sizes)
                .map(|(least, poly)| (wide.clone().binary(BinaryOp::Ge, least), Formula::at_most(&poly, &width))),
        );
    }
    // A kernel whose addresses follow the block along an axis is meant for many blocks there.
    let placed = super::explain::sources(trace, pair);
    let ignored = |axis: &usize| !placed.contains(&trace.inputs.block[*axis]);
    for axis in
        (0..kernel.grid_rank).rev().filter(ignored).filter(|_| pair.reach != Reach::SameBlock && !spans_grid(kernel))
    {
        let one = Expr::position(Position::GridDim, axis).binary(BinaryOp::Eq, Expr::usize(1));
        candidates.push((one, Formula::equal(&trace.inputs.grid[axis].into(), &1.into())));
    }
    candidates.extend(strict);
    candidates.dedup();
    let site = pair.first.statement.site;
    let mut promising = candidates.into_iter().take(24).filter(|(_, formula)| {
        let possible = trace.theory.prove(&pair.first.reached, &formula.negated()).is_none();
        possible
            && pairs.iter().all(|pair| matches!(pair.solve(trace, formula, SCREENING_STEPS), Answer::Impossible(_)))
    });
    let (holds, _) = promising.by_ref().take(MOST_TRIES).find(|(holds, _)| {
        let mut repaired = kernel.clone();
        repaired.contracts.push(Requirement { site, holds: holds.clone(), refusal: Refusal::Message(String::new()) });
        passes(&repaired)
    })?;
    Some(format!("add `assert!({});` at the top of the kernel", kernel.describe(&holds)))
}
