//! Operations on each row of a matrix. `x` and `out` are whole rows of `width` elements. Halves compute in `f32`.

mod held;
mod step;
mod streamed;

use held::held_rows;
use step::{LEAST_BLOCK, Operation};
use streamed::streamed_rows;
use warpproof::prelude::*;
use warpproof::{Error, Grid, Instances, Result};

use crate::Number;

/// The elements of a row: `f32`, `f64`, `f16` or `bf16`.
pub trait Real: Number {
    #[doc(hidden)]
    fn launch(device: &Device, job: Job<Self>, x: &dyn Readable<Self>, out: &mut dyn Writable<Self>) -> Result<()>;
}

#[doc(hidden)]
pub struct Job<'a, T> {
    operation: Operation,
    width: usize,
    weight: Option<&'a dyn Readable<T>>,
    bias: Option<&'a dyn Readable<T>>,
    epsilon: f64,
}

impl<T> Job<'_, T> {
    fn new(operation: Operation, width: usize) -> Self {
        Self { operation, width, weight: None, bias: None, epsilon: 0.0 }
    }

    /// How many rows there are, if all lengths agree.
    fn rows(&self, x: usize, out: usize) -> Result<usize> {
        let width = self.width;
        if x != out || !x.is_multiple_of(width) {
            let message =
                format!("the input has {x} elements and the output {out}; both must be the same rows of {width}");
            return Err(Error::invalid(message));
        }
        match [self.weight, self.bias].into_iter().flatten().find(|own| own.len() != width) {
            Some(own) => Err(Error::invalid(format!("a weight or bias of {} does not fit rows of {width}", own.len()))),
            None => Ok(x / width.max(1)),
        }
    }
}

fn grid(rows: usize, group: usize) -> Grid<1> {
    blocks(rows.div_ceil(LEAST_BLOCK.div_ceil(group)))
}

fn stream<T: Number>(device: &Device, job: Job<T>, x: &dyn Readable<T>, out: &mut dyn Writable<T>) -> Result<()>
where
    streamed_rows: Instances<T>,
{
    let (rows, Job { operation, width, weight, bias, epsilon }) = (job.rows(x.len(), out.len())?, job);
    let group = match width {
        ..=128 => 4,
        129..=2048 => 128,
        _ => 1024,
    };
    let (grid, epsilon) = (grid(rows, group), Scalar::from_f64(epsilon));
    streamed_rows::launch_with(group, device, grid, operation, x, out, rows, width, weight, bias, epsilon)
}

fn hold_or_stream<T: Number>(device: &Device, job: Job<T>, x: &dyn Readable<T>, out: &mut dyn Writable<T>) -> Result<()>
where
    streamed_rows: Instances<T>,
    held_rows: Instances<T, (usize, usize)>,
{
    let holds = |(group, quads): &(usize, usize)| {
        job.width.is_multiple_of(4) && (group * quads + 1..=group * quads * 4).contains(&job.width)
    };
    let Some(shape) = held_rows::instances::<T>().into_iter().find(holds) else { return stream(device, job, x, out) };
    let (rows, Job { operation, width, weight, bias, epsilon }) = (job.rows(x.len(), out.len())?, job);
    let (grid, epsilon) = (grid(rows, shape.0), Scalar::from_f64(epsilon));
    held_rows::launch_with(shape, device, grid, operation, x, out, rows, width, weight, bias, epsilon)
}

macro_rules! reals {
    ($($real:ty: $launch:ident),+) => {$(
        impl Real for $real {
            fn launch(device: &Device, job: Job<Self>, x: &dyn Readable<Self>, out: &mut dyn Writable<Self>) -> Result<()> {
                $launch(device, job, x, out)
            }
        }
    )+};
}

reals!(f32: hold_or_stream, f16: hold_or_stream, bf16: hold_or_stream, f64: stream);

/// Subtracts each row's mean.
pub fn centre<T: Real>(device: &Device, x: &dyn Readable<T>, out: &mut dyn Writable<T>, width: usize) -> Result<()> {
    T::launch(device, Job::new(Operation::Centre, width), x, out)
}

/// `exp(x)` over the row's sum of those, without overflow. Negative infinity masks an element.
pub fn softmax<T: Real>(device: &Device, x: &dyn Readable<T>, out: &mut dyn Writable<T>, width: usize) -> Result<()> {
    T::launch(device, Job::new(Operation::Softmax, width), x, out)
}

/// `(x - mean) / sqrt(variance + epsilon) * weight + bias`. The variance is the mean square about the mean.
pub fn layer_norm<T: Real>(
    device: &Device,
    x: &dyn Readable<T>,
    out: &mut dyn Writable<T>,
    width: usize,
    weight: Option<&dyn Readable<T>>,
    bias: Option<&dyn Readable<T>>,
    epsilon: f64,
) -> Result<()> {
    T::launch(device, Job { operation: Operation::LayerNorm, width, weight, bias, epsilon }, x, out)
}

/// `x / sqrt(mean square + epsilon) * weight`.
pub fn rms_norm<T: Real>(
    device: &Device,
    x: &dyn Readable<T>,
    out: &mut dyn Writable<T>,
    width: usize,
    weight: Option<&dyn Readable<T>>,
    epsilon: f64,
) -> Result<()> {
    T::launch(device, Job { weight, epsilon, ..Job::new(Operation::RmsNorm, width) }, x, out)
}
