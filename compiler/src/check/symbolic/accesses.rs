//! Loads, stores and atomics: what they touch, and what is known of the values that they read.

use super::state::{Number, Value};
use super::{Event, EventKind, Group, Thread, Ticket};
use crate::check::arithmetic::{Definition, Fact, Formula, Interval, Law, Level, Needs, Poly, gcd};
use crate::ir::{Access, AtomicOp, Constant, Expr, Scalar, Space, Statement, VariableId};
use std::rc::Rc;

/// A table with up to this many entries that a load may read is followed entry by entry.
const MOST_ENTRIES: i128 = 32;

/// Where an access goes. All of it holds only where `guard` does.
struct Address {
    coordinates: Vec<Poly>,
    offset: Poly,
    needs: Needs,
    guard: Fact,
}

impl<'k> Thread<'k> {
    fn address(&mut self, access: &Access) -> Address {
        let guard = self.truth(&access.guard);
        let (mut needs, mut offset) = (0, Poly::from(i128::from(access.offset)));
        let mut index = |expr: &Expr| {
            let number = if access.unchecked { self.exact(expr) } else { self.index(expr) };
            needs |= number.needs;
            number.poly
        };
        let coordinates = access.coordinates.iter().map(&mut index).collect();
        for term in &access.terms {
            offset = offset.combine(1, &index(&term.index), term.stride.into());
        }
        Address { coordinates, offset, needs, guard }
    }

    /// Records the access, and returns its address if that was worked out.
    fn touch(&mut self, statement: &'k Statement, access: &Access, kind: EventKind) -> Option<Address> {
        let memory = &self.trace.kernel.memories[access.memory];
        if access.size > memory.align && matches!(memory.space, Space::Global { view: None, .. } | Space::Shared) {
            let (mut offset, mut needs) = (Poly::from(i128::from(access.offset)), 0);
            for term in &access.terms {
                let index = self.number(&term.index);
                (offset, needs) = (offset.combine(1, &index.poly, term.stride.into()), needs | index.needs);
            }
            self.trace.wide.push((statement.site, offset, needs));
        }
        if !self.outline.contested.contains(&access.memory) || access.size == 0 || !self.options.convergent {
            return None;
        }
        let address = self.address(access);
        let clocks: Vec<Number> = (0..Group::COUNT).map(|index| self.clock(Group::at(index))).collect();
        let has_passed =
            |opening: &&Poly| self.trace.theory.symbols.range(&(&clocks[Group::Block.index()].poly - opening)).low > 0;
        let opened = self.openings.iter().take_while(has_passed).count();
        self.trace.events.push(Event {
            statement,
            memory: access.memory,
            kind,
            coordinates: address.coordinates.clone(),
            offset: address.offset.clone(),
            size: access.size,
            needs: clocks.iter().fold(address.needs, |needs, clock| needs | clock.needs),
            clocks: clocks.into_iter().map(|clock| clock.poly).collect(),
            reached: self.state.path.clone(),
            guard: address.guard.clone(),
            loops: self.loops.clone(),
            later: Vec::new(),
            advances: None,
            opened,
            fenced: None,
        });
        Some(address)
    }

    pub(super) fn atomic(&mut self, statement: &'k Statement, access: &Access, op: AtomicOp, operands: &[Expr]) {
        let zero = operands.first().and_then(Expr::as_constant).is_some_and(|operand| operand.value == 0);
        let is_tally = !zero && self.outline.totals.takes(access.memory, op);
        let address = self.touch(statement, access, EventKind::of_atomic(op, is_tally));
        let result = statement.kind.results().pop().and_then(|id| Some((id, self.outline.slot(id)?)));
        let amount = address.as_ref().filter(|_| op == AtomicOp::Add).and_then(|_| self.advance(&operands[0]));
        let Some((variable, slot)) = result else { return };
        let ty = self.trace.kernel.variables[variable].ty;
        let old = self.trace.theory.symbols.input(Level::Thread, ty.range().into());
        if let (Some(amount), Some(add)) = (amount, self.trace.events.last()) {
            let ticket = Ticket { add: add.clone(), amount, origin: old, holders: None, looks: Vec::new() };
            self.trace.tickets.insert(old, ticket);
        } else if let (AtomicOp::Load, Some(_), Some(load)) = (op, &address, self.trace.events.last()) {
            self.trace.looks.insert(old, load.clone());
        }
        if let (Some(address), Space::Global { .. }) = (address, &self.trace.kernel.memories[access.memory].space) {
            self.trace.reads.push((old, access.memory, [address.coordinates, vec![address.offset]].concat()));
        }
        self.state.set(slot, self.typed(old.into(), ty, 0));
    }

    pub(super) fn load(&mut self, statement: &'k Statement, access: &Access, results: &[(VariableId, u64)]) {
        let mut address = self.touch(statement, access, EventKind::Read);
        let mut values = Vec::new();
        for &(variable, field) in results {
            let Some(slot) = self.outline.slot(variable) else { continue };
            let address = address.get_or_insert_with(|| self.address(access));
            let ty = self.trace.kernel.variables[variable].ty;
            let value = self.read(access, address, address.offset.plus(field.into()), ty);
            let zero = self.typed(0.into(), ty, 0);
            values.push((slot, self.choose(&address.guard, &value, &zero)));
        }
        values.into_iter().for_each(|(slot, value)| self.state.set(slot, value));
    }

    fn read(&mut self, access: &Access, address: &Address, offset: Poly, ty: Scalar) -> Value {
        let memory = &self.trace.kernel.memories[access.memory];
        let place: Vec<Poly> = address.coordinates.iter().cloned().chain([offset.clone()]).collect();
        let (range, mut needs) = (Interval::from(ty.range()), address.needs);
        let symbol = match &memory.space {
            Space::Local => {
                let cells = self.outline.cells(access.memory);
                let followed = memory.scalar == Some(ty) && access.size.is_multiple_of(ty.size());
                let entry = |thread: &mut Self, at: i128| {
                    let slot = cells
                        .clone()
                        .nth((at / i128::from(ty.size())) as usize)
                        .filter(|_| at % i128::from(ty.size()) == 0)?;
                    Some(thread.state.values[slot].as_deref().cloned().unwrap_or_else(|| thread.unknown(ty)))
                };
                let bytes = (cells.len() as u64 * ty.size()).into();
                let found = followed.then(|| self.look_up(&offset, needs, bytes, ty, entry)).flatten();
                return found.unwrap_or_else(|| self.unknown(ty));
            }
            Space::Shared if let Some(ticket) = self.posted_ticket(access.memory, ty) => return ticket,
            // Two threads that read one cell between the same barriers see the same, or else race with a write.
            _ if self.outline.contested.contains(&access.memory) => {
                let mut operands = self.occasion(Group::Block);
                for clock in (0..Group::COUNT).map(|index| self.clock(Group::at(index))) {
                    needs |= clock.needs;
                    operands.extend(clock.poly.as_constant().is_none().then_some(clock.poly));
                }
                operands.extend(place.clone());
                self.agreed(operands, range)
            }
            space => {
                if let Space::Constant(bytes) = space {
                    let entry = |at: usize| Some(Constant::in_table(ty, bytes, at as u64)?.value);
                    let known = |thread: &mut Self, at: i128| Some(thread.typed(entry(at as usize)?.into(), ty, 0));
                    if let Some(value) = self.look_up(&offset, needs, bytes.len() as i128, ty, known) {
                        return value;
                    }
                    if gcd(offset.content(), offset.constant()) % i128::from(ty.size()) == 0 {
                        let entries: Rc<[i128]> =
                            (0..bytes.len()).step_by(ty.size() as usize).filter_map(entry).collect();
                        if let Some(range) = entries.iter().copied().map(Interval::point).reduce(Interval::hull) {
                            let symbols = &mut self.trace.theory.symbols;
                            let symbol =
                                symbols.define(Definition::Entry(entries, offset.floor_div(ty.size().into())), range);
                            return self.typed(symbol.into(), ty, needs);
                        }
                    }
                }
                let aligned = gcd(offset.content(), offset.constant()) % i128::from(ty.size()) == 0;
                let sorted =
                    matches!(space, Space::Global { sorted: true, .. }) && memory.scalar == Some(ty) && aligned;
                let law = if sorted { Law::NeverFalls } else { Law::Free };
                let function = u32::MAX - ((access.memory.index() as u32 * 32 + ty as u32) * 2 + u32::from(aligned));
                self.trace.theory.symbols.define(Definition::Unknown { function, law, operands: place.clone() }, range)
            }
        };
        self.trace.theory.symbols[symbol].natural = ty.range().into();
        if matches!(memory.space, Space::Global { .. }) {
            self.trace.reads.push((symbol, access.memory, place));
        }
        self.typed(symbol.into(), ty, needs)
    }

    /// The byte offsets within `bytes` at which a `ty` at `offset` may lie, if they are few.
    fn places(&self, offset: &Poly, bytes: i128, ty: Scalar) -> Option<Vec<i128>> {
        let range = self.trace.theory.symbols.range(offset);
        let (low, high, step) =
            (range.low.max(0), range.high.min(bytes - i128::from(ty.size())), offset.content().max(1));
        let first = low.checked_add((offset.constant() - low).rem_euclid(step))?;
        (first <= high && (high - first) / step < MOST_ENTRIES)
            .then(|| (first..=high).step_by(step.min(1 << 40) as usize).collect())
    }

    fn look_up(
        &mut self,
        offset: &Poly,
        needs: Needs,
        bytes: i128,
        ty: Scalar,
        entry: impl Fn(&mut Self, i128) -> Option<Value>,
    ) -> Option<Value> {
        let mut places = self.places(offset, bytes, ty)?;
        let mut value = entry(self, places.pop()?)?;
        for at in places.into_iter().rev() {
            let here = entry(self, at)?;
            value = self.choose(&Formula::at_most(offset, &at.into()).into(), &here, &value);
        }
        match &mut value {
            Value::Number(Number { needs: own, .. }) | Value::Truth(Fact { needs: own, .. }) => *own |= needs,
        }
        Some(value)
    }

    pub(super) fn store(&mut self, statement: &'k Statement, access: &Access, values: &[(Expr, u64)]) {
        self.touch(statement, access, EventKind::Write);
        let cells = self.outline.cells(access.memory);
        if cells.is_empty() {
            return;
        }
        let (address, ty) = (self.address(access), self.outline.slot_type(cells.start));
        let size = i128::from(ty.size());
        let stored: Vec<Value> = values.iter().map(|(value, _)| self.value(value)).collect();
        for ((expr, field), value) in values.iter().zip(stored) {
            let offset = address.offset.plus((*field).into());
            let places = self
                .places(&offset, cells.len() as i128 * size, ty)
                .filter(|places| places.iter().all(|at| at % size == 0));
            let Some(places) = places.filter(|_| expr.ty == ty && address.needs == 0) else {
                self.state.values[cells.clone()].fill(None);
                continue;
            };
            for at in places {
                let slot = cells.start + (at / size) as usize;
                let here = Formula::all([address.guard.formula.clone(), Formula::equal(&offset, &at.into())]);
                let old = self.state.values[slot].as_deref().cloned().unwrap_or_else(|| self.unknown(ty));
                let new = self.choose(&Fact { formula: here, needs: address.guard.needs }, &value, &old);
                self.state.set(slot, new);
            }
        }
    }
}
