//! As much of the kernel language as the programs use, in the plainest terms: a thread is a thread of the system.

use crate::{BLOCK, Row};
pub use half::{bf16, f16};
use std::any::Any;
use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::{Add, Index, IndexMut, Mul, Neg, Sub};
use std::sync::atomic::{AtomicPtr, Ordering};
use std::sync::{Arc, Barrier, Mutex};

#[derive(Default)]
struct Block {
    index: usize,
    grid: usize,
    /// By width and number.
    groups: Mutex<HashMap<(usize, usize), Arc<Barrier>>>,
    offers: Mutex<HashMap<usize, Box<dyn Any + Send>>>,
    shared: Mutex<HashMap<&'static str, Box<dyn Any + Send>>>,
}

thread_local!(static HERE: RefCell<(usize, Arc<Block>)> = RefCell::default());

fn here() -> (usize, Arc<Block>) {
    HERE.with_borrow(Clone::clone)
}

pub(crate) fn run_block(index: usize, grid: usize, together: bool, body: &(impl Fn(usize) -> Row + Sync)) -> Vec<Row> {
    let block = Arc::new(Block { index, grid, ..Block::default() });
    let run = &|thread| {
        HERE.set((thread, block.clone()));
        body(index * BLOCK + thread)
    };
    if !together {
        return (0..BLOCK).map(run).collect();
    }
    std::thread::scope(|scope| {
        let threads: Vec<_> = (0..BLOCK).map(|thread| scope.spawn(move || run(thread))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

/// Waits for the group of `width` threads, and gives what each has brought.
fn meet<T: Copy + Send + 'static>(width: usize, value: T) -> Vec<T> {
    let (thread, block) = here();
    let new = || Arc::new(Barrier::new(width));
    let barrier = block.groups.lock().unwrap().entry((width, thread / width)).or_insert_with(new).clone();
    block.offers.lock().unwrap().insert(thread, Box::new(value));
    barrier.wait();
    let (first, offers) = (thread - thread % width, block.offers.lock().unwrap());
    let values = (first..first + width).map(|other| *offers[&other].downcast_ref().unwrap()).collect();
    drop(offers);
    barrier.wait();
    values
}

pub struct Dim {
    pub x: usize,
}

pub struct Lanes<const W: usize>;

pub fn tile<const W: usize>() -> Lanes<W> {
    Lanes
}

macro_rules! functions {
    ($($name:ident($($parameter:ident: $ty:ty)?) -> $result:ty = $value:expr;)*) => {
        $(pub fn $name($($parameter: $ty)?) -> $result { $value })*
    };
}

functions! {
    thread_idx() -> Dim = Dim { x: here().0 };
    block_idx() -> Dim = Dim { x: here().1.index };
    grid_dim() -> Dim = Dim { x: here().1.grid };
    global_idx() -> Dim = Dim { x: block_idx().x * BLOCK + thread_idx().x };
    lane_idx() -> usize = thread_idx().x % 32;
    warp_idx() -> usize = thread_idx().x / 32;
    grid_stride(n: usize) -> impl Iterator<Item = usize> = (global_idx().x..n).step_by(grid_dim().x * BLOCK);
    block_stride(n: usize) -> impl Iterator<Item = usize> = (thread_idx().x..n).step_by(BLOCK);
    sync_threads() -> Vec<()> = meet(BLOCK, ());
    sync_threads_count(p: bool) -> usize = meet(BLOCK, p).into_iter().filter(|p| *p).count();
    sync_threads_or(p: bool) -> bool = sync_threads_count(p) > 0;
    sync_threads_and(p: bool) -> bool = sync_threads_count(p) == BLOCK;
    ballot(p: bool) -> u32 = tile::<32>().ballot(p);
    warp_any(p: bool) -> bool = tile::<32>().any(p);
    warp_all(p: bool) -> bool = tile::<32>().all(p);
}

impl<const W: usize> Lanes<W> {
    pub fn ballot(self, p: bool) -> u32 {
        meet(W, p).into_iter().enumerate().map(|(lane, p)| u32::from(p) << lane).sum()
    }

    pub fn any(self, p: bool) -> bool {
        self.ballot(p) != 0
    }

    pub fn all(self, p: bool) -> bool {
        !self.any(!p)
    }
}

macro_rules! shuffles {
    ($($name:ident: $source:expr;)*) => {$(
        impl<const W: usize> Lanes<W> {
            pub fn $name<T: Copy + Send + 'static>(self, value: T, by: usize) -> T {
                let source: fn(usize, usize) -> Option<usize> = $source;
                let values = meet(W, value);
                source(thread_idx().x % W, by).and_then(|lane| values.get(lane).copied()).unwrap_or(value)
            }
        }

        pub fn $name<T: Copy + Send + 'static>(value: T, by: usize) -> T {
            tile::<32>().$name(value, by)
        }
    )*};
}

shuffles! {
    shuffle: |_, lane| Some(lane);
    shuffle_up: usize::checked_sub;
    shuffle_down: usize::checked_add;
    shuffle_xor: |lane, mask| Some(lane ^ mask);
}

/// What a `#[shared] let` is replaced by.
macro_rules! shared {
    ($name:ident: [$element:ty; 64]) => {
        let mut $name = Shared::<$element>::named(stringify!($name));
    };
}
pub(crate) use shared;

pub struct Shared<T>(*mut T);

impl<T: Copy + Default + Send + 'static> Shared<T> {
    pub fn named(name: &'static str) -> Self {
        let new = || {
            let mut cells = vec![T::default(); BLOCK];
            Box::new((AtomicPtr::new(cells.as_mut_ptr()), cells)) as Box<dyn Any + Send>
        };
        let block = here().1;
        let mut all = block.shared.lock().unwrap();
        let (first, _) = all.entry(name).or_insert_with(new).downcast_ref::<(AtomicPtr<T>, Vec<T>)>().unwrap();
        Self(first.load(Ordering::Relaxed))
    }
}

impl<T> Index<usize> for Shared<T> {
    type Output = T;

    fn index(&self, index: usize) -> &T {
        assert!(index < BLOCK);
        // SAFETY: the cell lives as long as the block, and the generator puts barriers between reads and writes.
        unsafe { &*self.0.add(index) }
    }
}

impl<T> IndexMut<usize> for Shared<T> {
    fn index_mut(&mut self, index: usize) -> &mut T {
        assert!(index < BLOCK);
        // SAFETY: as above, and it gives each thread a cell of its own to write.
        unsafe { &mut *self.0.add(index) }
    }
}

#[derive(Clone, Copy)]
pub struct Pair<T>(T, T);
#[allow(non_camel_case_types)]
pub type f16x2 = Pair<f16>;
#[allow(non_camel_case_types)]
pub type bf16x2 = Pair<bf16>;

impl<T: Copy> Pair<T> {
    pub fn new(low: T, high: T) -> Self {
        Self(low, high)
    }

    pub fn splat(value: T) -> Self {
        Self(value, value)
    }

    pub fn low(self) -> T {
        self.0
    }

    pub fn high(self) -> T {
        self.1
    }
}

macro_rules! on_both_halves {
    ($($operator:ident::$method:ident($($other:ident)?)),*) => {$(
        impl<T: $operator<Output = T>> $operator for Pair<T> {
            type Output = Self;

            fn $method(self $(, $other: Self)?) -> Self {
                Self(self.0.$method($($other.0)?), self.1.$method($($other.1)?))
            }
        }
    )*};
}

on_both_halves!(Add::add(other), Sub::sub(other), Mul::mul(other), Neg::neg());
