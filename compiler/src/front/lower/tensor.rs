//! The operations that `warpproof::tensor` is built on, and the shapes that the hardware allows.

use super::value::Value;
use super::{Lowered, Lowerer};
use crate::front::tree::{self, Head, TensorBuiltin, Ty};
use crate::ir::tensor::{Accumulator, LINE_BYTES, Ring, TensorOp, Tile};
use crate::ir::{Block, Expr, Id, Memory, MemoryId, Scalar, Space, Statement, StatementKind, any_statement};
use std::ops::RangeInclusive;

/// The side of a tile is one of these: 64 halves fill a line of the swizzle, and a copy takes at most 256 lines.
const SIDES: [u64; 4] = [64, 128, 192, 256];
const STAGES: RangeInclusive<u64> = 2..=16;
/// The swizzle repeats after this many bytes.
const BUFFER_ALIGN: u64 = 1024;
/// Two barriers for each stage.
const BARRIER_BYTES: u64 = 16;

fn constant(ty: &Ty) -> u64 {
    if let Head::Const(value) = ty.head { value as u64 } else { 0 }
}

/// Handles count from 1, so that the zeros which stand in for the value of a `panic!` name nothing.
fn handle_of<T>(id: Id<T>) -> Value {
    Value::Scalar(Expr::usize(id.index() as u64 + 1))
}

/// Whether it ends, cannot fail and touches no memory.
fn only_computes(block: &Block) -> bool {
    use StatementKind::*;
    !any_statement(block, &mut |statement| {
        !matches!(statement.kind, Assign { .. } | If { .. } | Scope { .. } | Break(_))
    })
}

impl Lowerer<'_> {
    pub(super) fn tensor(
        &mut self,
        builtin: TensorBuiltin,
        values: &[Value],
        arguments: &[tree::Expr],
    ) -> Lowered<Value> {
        let (op, operands) = match builtin {
            TensorBuiltin::OnCpu => return Ok(Value::Scalar(Expr::boolean(false))),
            TensorBuiltin::NewRing => return self.new_ring(&arguments[0].ty),
            TensorBuiltin::NewAccumulator => {
                return self.new_accumulator(self.known(&values[0], 0)? as u64, self.known(&values[1], 0)? as u64);
            }
            TensorBuiltin::Element => {
                let batch = (2..arguments[0].ty.count()).map(|_| values[0].part(0));
                return Ok(Value::Parts(batch.chain(values[1..].iter().cloned()).collect()));
            }
            TensorBuiltin::Claim => return self.claim(&values[0], &values[1], &values[2]),
            TensorBuiltin::Guard => return self.guard_element(values[0].scalar(Scalar::Bool), &values[1]),
            TensorBuiltin::Fill => {
                let (ring, mut views, mut operands) = (self.handle(&values[0])?, Vec::new(), Vec::new());
                for tile in [values[1].part(0), values[1].part(1)] {
                    let (view, position) = self.position(&tile.part(0), &tile.part(1))?;
                    views.push(view);
                    operands.extend(position);
                }
                let known = std::mem::replace(&mut self.kernel.tensors.rings[ring].views, views.clone());
                if !known.is_empty() && known != views {
                    return self.refuse("the views of a ring change between its steps", "use one view for each tile");
                }
                (TensorOp::Fill(ring), operands)
            }
            TensorBuiltin::Wait => (TensorOp::Wait(self.handle(&values[0])?), Vec::new()),
            TensorBuiltin::Advance => (TensorOp::Advance(self.handle(&values[0])?), Vec::new()),
            TensorBuiltin::Finish => {
                self.in_ring = false;
                (TensorOp::Finish(self.handle(&values[0])?), Vec::new())
            }
            TensorBuiltin::Clear => (TensorOp::Clear(self.handle(&values[0])?), Vec::new()),
            TensorBuiltin::AddProduct => {
                let (to, ring) = (self.handle(&values[0])?, self.handle(&values[1])?);
                (
                    TensorOp::AddProduct { to, ring, tiles: [self.known(&values[2], 0)?, self.known(&values[3], 0)?] },
                    Vec::new(),
                )
            }
            TensorBuiltin::Settle => (TensorOp::Settle(self.handle(&values[0])?), Vec::new()),
            TensorBuiltin::Sum => {
                let (op, sum) = (TensorOp::Sum(self.handle(&values[0])?), self.variable(None, Scalar::F32, false));
                let operands = vec![values[1].scalar(Scalar::Usize)];
                self.emit(StatementKind::Tensor { op, operands, result: Some(sum) });
                return Ok(Value::Scalar(self.kernel.variable(sum)));
            }
            TensorBuiltin::Put => {
                let elements = self.scalars(&values[1], &arguments[1].ty)?.into_iter().map(|(element, _)| element);
                (TensorOp::Put, [values[0].scalar(Scalar::Usize)].into_iter().chain(elements).collect())
            }
            TensorBuiltin::Send => {
                let (view, first) = self.position(&values[0], &values[1])?;
                (TensorOp::Send(self.output(view)), first.into())
            }
        };
        self.emit(StatementKind::Tensor { op, operands, result: None });
        Ok(Value::unit())
    }

    fn handle<T>(&self, value: &Value) -> Lowered<Id<T>> {
        Ok(Id::new(self.known(value, 1)? - 1))
    }

    fn known(&self, value: &Value, least: i128) -> Lowered<usize> {
        match value.scalar(Scalar::Usize).as_integer() {
            Some(number) if number >= least => Ok(number as usize),
            _ => self.refuse(
                "a tile or an accumulator cannot be kept for later or chosen at run time",
                "use a tile within its step, keep each accumulator in its own variable, and put the `if` around the call",
            ),
        }
    }

    /// The view's memory, and an index into it as one of three axes.
    fn position(&self, view: &Value, index: &Value) -> Lowered<(MemoryId, [Expr; 3])> {
        let (memory, layout) = self.view(view)?;
        let axis = |axis| index.part(axis).scalar(Scalar::Usize);
        match layout.shape.len() {
            2 => Ok((memory, [Expr::usize(0), axis(0), axis(1)])),
            3 => Ok((memory, [0, 1, 2].map(axis))),
            rank => self.refuse(
                format!("a view of rank {rank} has no tiles"),
                "pass a matrix, of rank 2, or a batch of matrices, of rank 3",
            ),
        }
    }

    fn claim(&mut self, view: &Value, at: &Value, writes: &Value) -> Lowered<Value> {
        let ((view, position), mut body) = (self.position(view, at)?, Vec::new());
        if !matches!(self.kernel.memories[view].element_size, 2 | 4 | 8) {
            return self.refuse("a stored tile has elements of 2, 4 or 8 bytes", "write others from `for_each`");
        }
        self.within(&mut body, |this| {
            this.emit(StatementKind::Tensor { op: TensorOp::Claim, operands: position.into(), result: None });
            this.call_closure(writes, &[])
        })?;
        let label = self.label();
        self.emit(StatementKind::Scope { label, body });
        Ok(Value::unit())
    }

    /// `if is_inside { finish() }`. An element outside the view is never stored, so mere arithmetic needs no test.
    fn guard_element(&mut self, is_inside: Expr, finish: &Value) -> Lowered<Value> {
        let (is_known, mut guarded) = (is_inside.as_integer().is_some(), Vec::new());
        let mut side = |this: &mut Self, taken| if taken { this.call_closure(finish, &[]) } else { Ok(Value::unit()) };
        let result = self.within(&mut guarded, |this| this.choose(this.at.expr, is_inside, &Ty::unit(), &mut side));
        if let [Statement { kind: StatementKind::If { then, .. }, .. }] = &mut guarded[..]
            && !is_known
            && only_computes(then)
        {
            guarded = std::mem::take(then);
        }
        self.block.extend(guarded);
        result
    }

    /// The number of a view among those that tiles are stored to.
    fn output(&mut self, view: MemoryId) -> usize {
        if self.kernel.tensors.outbox.is_none() {
            // Two pieces of 16 lines for each warp.
            let bytes = u64::from(self.kernel.threads_per_block()) * LINE_BYTES;
            self.kernel.tensors.outbox = Some(self.buffer("stored tiles", bytes));
        }
        let outputs = &mut self.kernel.tensors.outputs;
        outputs.iter().position(|known| *known == view).unwrap_or_else(|| {
            outputs.push(view);
            outputs.len() - 1
        })
    }

    fn buffer(&mut self, name: &str, bytes: u64) -> MemoryId {
        let site = self.site();
        self.kernel.memories.push(Memory {
            name: name.into(),
            site,
            space: Space::Shared,
            len: Expr::usize(bytes),
            inner: Vec::new(),
            element_size: 1,
            align: BUFFER_ALIGN,
            scalar: Some(Scalar::U8),
        })
    }

    fn require_sides(&self, what: &str, rows: u64, columns: u64) -> Lowered<()> {
        if SIDES.contains(&rows) && SIDES.contains(&columns) {
            return Ok(());
        }
        self.refuse(
            format!("{what} cannot have {rows} rows and {columns} columns"),
            "give each side 64, 128, 192 or 256; the matrices themselves can have any shape",
        )
    }

    fn tile(&self, ty: &Ty) -> Lowered<Tile> {
        let [rows, columns, column_major] = [1, 2, 3].map(|position| constant(&ty.arguments[position]));
        self.require_sides("a tile", rows, columns)?;
        match ty.inner().scalar().filter(|element| element.is_half()) {
            Some(element) => Ok(Tile { element, rows, columns, column_major: column_major == 1 }),
            None => self.refuse(format!("a tile cannot hold `{}`", ty.inner()), "use `f16` or `bf16`"),
        }
    }

    fn new_ring(&mut self, ty: &Ty) -> Lowered<Value> {
        let (tiles, stages) =
            ([self.tile(&ty.inner().arguments[0])?, self.tile(&ty.inner().arguments[1])?], ty.count());
        if !STAGES.contains(&stages) {
            return self.refuse(format!("a ring has 2 to 16 stages, not {stages}"), "3 or 4 are usually best");
        }
        if !SIDES.iter().any(|rows| self.kernel.block == [2 * *rows as u32, 1, 1]) {
            return self.refuse(
                "a ring needs a block of 128, 256, 384 or 512 threads along x",
                "give the block two threads for each row of the accumulator",
            );
        }
        if std::mem::replace(&mut self.in_ring, true) {
            return self.refuse("a ring cannot run inside another", "run them one after the other");
        }
        let memory = self.buffer("Ring", stages * (tiles[0].bytes() + tiles[1].bytes() + BARRIER_BYTES));
        let ring = self.kernel.tensors.rings.push(Ring { memory, stages, tiles, views: Vec::new() });
        Ok(handle_of(ring))
    }

    fn new_accumulator(&mut self, rows: u64, columns: u64) -> Lowered<Value> {
        self.require_sides("an accumulator", rows, columns)?;
        if self.kernel.block != [2 * rows as u32, 1, 1] {
            return self.refuse(
                format!("an accumulator of {rows} rows needs two threads for each row"),
                format!("write `block = {}`", 2 * rows),
            );
        }
        // 512 threads have 128 registers each, and need some beside their sums.
        if rows == 256 && columns > 128 {
            return self.refuse(
                format!("{rows} by {columns} sums do not fit the registers of a block"),
                "give it fewer rows or columns: 128 by 256 is usually best",
            );
        }
        let accumulator = self.kernel.tensors.accumulators.push(Accumulator { columns });
        self.emit(StatementKind::Tensor { op: TensorOp::Clear(accumulator), operands: Vec::new(), result: None });
        Ok(handle_of(accumulator))
    }
}
