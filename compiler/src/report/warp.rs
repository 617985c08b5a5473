//! Runs the first warp of a sample launch in lock-step, far enough to see where its lanes read and write.

use super::sample::Sample;
use crate::ir::{
    Access, BinaryOp, Collective, Constant, Counter, Expr, ExprKind, Kernel, Label, Position, ShuffleMode, Space,
    Statement, StatementKind, VariableId, WARP,
};
use std::collections::HashMap;

/// How often a loop is run, by how many loops are around it. Deeper ones run once.
const TRIPS: [usize; 3] = [8, 4, 2];
/// What is made up for an integer that the whole warp reads from one place: this much for each element before it.
const LOADED_STEP: i128 = 64;

/// One bit for each lane.
type Lanes = u32;

fn each(lanes: Lanes) -> impl Iterator<Item = usize> {
    (0..WARP as usize).filter(move |lane| lanes >> lane & 1 == 1)
}

/// Is told each access with the lanes that make it and their addresses, or `None` if those depend on data.
pub(super) type Observer<'a> = &'a mut dyn FnMut(&Statement, &Access, Option<&[(usize, i128)]>);

pub(super) fn run(kernel: &Kernel, sample: &Sample, observe: Observer) {
    let values = vec![[None; WARP as usize]; kernel.variables.len()];
    let mut warp = Warp { kernel, sample, observe, values, jumped: HashMap::new(), depth: 0 };
    warp.block(&kernel.body, Lanes::MAX >> WARP.saturating_sub(kernel.threads_per_block()));
}

#[derive(PartialEq, Eq, Hash)]
enum Jump {
    Break(Label),
    Continue(Label),
}

struct Warp<'a, 'o> {
    kernel: &'a Kernel,
    sample: &'a Sample,
    observe: Observer<'o>,
    values: Vec<[Option<Constant>; WARP as usize]>,
    /// The lanes that wait at the target of each jump.
    jumped: HashMap<Jump, Lanes>,
    depth: usize,
}

impl Warp<'_, '_> {
    fn value(&self, expr: &Expr, lane: usize) -> Option<Constant> {
        let mut leaf = |node: &Expr| match *node.kind() {
            ExprKind::Variable(id) => self.values[id.index()][lane].map(Expr::from),
            ExprKind::Position(Position::ThreadIdx, axis) => {
                let below: u32 = self.kernel.block[..axis].iter().product();
                Some(Expr::usize((lane as u32 / below % self.kernel.block[axis]).into()))
            }
            _ => self.sample.leaf(node),
        };
        expr.substitute(&mut leaf).as_constant()
    }

    fn set(&mut self, variable: VariableId, lanes: Lanes, value: impl Fn(&Self, usize) -> Option<Constant>) {
        let mut values = self.values[variable.index()];
        each(lanes).for_each(|lane| values[lane] = value(self, lane));
        self.values[variable.index()] = values;
    }

    /// The lanes for which `condition` may be true, and those for which it may be false.
    fn split(&self, condition: &Expr, lanes: Lanes) -> (Lanes, Lanes) {
        each(lanes).fold((lanes, lanes), |(yes, no), lane| match self.value(condition, lane) {
            Some(Constant { value: 0, .. }) => (yes & !(1 << lane), no),
            Some(_) => (yes, no & !(1 << lane)),
            None => (yes, no),
        })
    }

    /// Returns the lanes that reach the end.
    fn block(&mut self, block: &[Statement], lanes: Lanes) -> Lanes {
        block.iter().fold(lanes, |lanes, statement| if lanes == 0 { 0 } else { self.statement(statement, lanes) })
    }

    fn statement(&mut self, statement: &Statement, lanes: Lanes) -> Lanes {
        use StatementKind::*;
        match &statement.kind {
            Assign { variable, value } | AssumeUniform { variable, value } => {
                self.set(*variable, lanes, |warp, lane| warp.value(value, lane));
            }
            Check(check) => self.set(check.passed, lanes, |_, _| Some(Constant::boolean(true))),
            If { condition, then, otherwise } => {
                let (yes, no) = self.split(condition, lanes);
                return self.block(then, yes) | self.block(otherwise, no);
            }
            Scope { label, body } => return self.block(body, lanes) | self.land(Jump::Break(*label)),
            Loop { label, counter, body, .. } => return self.repeat(*label, counter.as_ref(), body, lanes),
            Break(label) => return self.jump(Jump::Break(*label), lanes),
            Continue(label) => return self.jump(Jump::Continue(*label), lanes),
            Return => return 0,
            _ => self.effect(statement, lanes),
        }
        lanes
    }

    fn jump(&mut self, jump: Jump, lanes: Lanes) -> Lanes {
        *self.jumped.entry(jump).or_default() |= lanes;
        0
    }

    fn land(&mut self, jump: Jump) -> Lanes {
        self.jumped.remove(&jump).unwrap_or(0)
    }

    fn repeat(&mut self, label: Label, counter: Option<&Counter>, body: &[Statement], mut lanes: Lanes) -> Lanes {
        let (trips, mut done) = (TRIPS.get(self.depth).copied().unwrap_or(1), 0);
        self.depth += 1;
        for trip in 0..trips {
            if let Some(Counter { variable, start, end, step, inclusive }) = counter {
                let own = self.kernel.variable(*variable);
                let next = if trip == 0 { start.clone() } else { own.clone().binary(BinaryOp::Add, step.clone()) };
                self.set(*variable, lanes, |warp, lane| warp.value(&next, lane));
                let within = own.binary(if *inclusive { BinaryOp::Le } else { BinaryOp::Lt }, end.clone());
                let (yes, no) = self.split(&within, lanes);
                (lanes, done) = (yes, done | no);
            }
            lanes = self.block(body, lanes) | self.land(Jump::Continue(label));
        }
        self.depth -= 1;
        lanes | done | self.land(Jump::Break(label))
    }

    /// What it gives is unknown, unless all lanes get the same or the memory holds offsets.
    fn effect(&mut self, statement: &Statement, lanes: Lanes) {
        let mut elements = [None; WARP as usize];
        if let Some(access) = statement.kind.access() {
            let addresses: Option<Vec<_>> = each(lanes).map(|lane| Some((lane, self.address(access, lane)?))).collect();
            (self.observe)(statement, access, addresses.as_deref());
            let (memory, addresses) = (&self.kernel.memories[access.memory], addresses.unwrap_or_default());
            let is_common = addresses.windows(2).all(|pair| pair[0].1 == pair[1].1);
            if matches!(memory.space, Space::Global { sorted: true, .. })
                || (is_common && !matches!(memory.space, Space::Local))
            {
                for (lane, address) in addresses {
                    elements[lane] = address.checked_div(memory.element_size.into());
                }
            }
        } else if let StatementKind::Collective { op: Collective::NextTile, .. }
        | StatementKind::Collective { op: Collective::Shuffle { mode: ShuffleMode::Lane, .. }, .. } =
            statement.kind
        {
            elements.fill(Some(0));
        }
        for result in statement.kind.results() {
            let ty = self.kernel.variables[result].ty;
            let made_up = |element: i128| Constant::new(ty, element.wrapping_mul(LOADED_STEP));
            self.set(result, lanes, |_, lane| elements[lane].filter(|_| ty.is_integer()).map(made_up));
        }
    }

    fn address(&self, access: &Access, lane: usize) -> Option<i128> {
        let (memory, number) = (&self.kernel.memories[access.memory], |expr: &Expr| self.value(expr, lane));
        let mut address = access.offset;
        let mut add = |index: Constant, stride: u64| {
            address = address.wrapping_add((index.value as u64).wrapping_mul(stride));
        };
        if let Space::Global { view: Some(view), .. } = &memory.space {
            for (coordinate, stride) in access.coordinates.iter().zip(&view.strides) {
                let stride = number(&self.kernel.argument(*stride))?.value as u64;
                add(number(coordinate)?, stride.wrapping_mul(memory.element_size));
            }
        }
        for term in &access.terms {
            add(number(&term.index)?, term.stride);
        }
        Some(address.into())
    }
}
