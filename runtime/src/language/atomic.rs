//! Cells that many threads may write at once.
#![allow(unused_variables, reason = "the parameters are named for the documentation")]

use super::needs_thread;
use super::scalar::Scalar;
use bytemuck::Pod;
use std::cell::UnsafeCell;
use std::ops::{BitAnd, BitOr, BitXor};
use std::sync::atomic::Ordering;

/// A cell of global or shared memory that threads may access at once. `T` is plain data of 1, 2, 4 or 8 bytes.
///
/// A parameter `&[Atomic<T>]` takes an exclusive borrow of an ordinary buffer of `T`. A relaxed [`store`](Self::store)
/// costs what a plain store costs, which makes it the way to scatter through loaded indices.
#[derive(Debug)]
#[repr(transparent)]
pub struct Atomic<T>(UnsafeCell<T>);

impl<T: Pod> Atomic<T> {
    /// Reads the cell.
    pub fn load(&self, order: Ordering) -> T {
        needs_thread("`Atomic`")
    }

    /// Writes the cell.
    pub fn store(&self, value: T, order: Ordering) {
        needs_thread("`Atomic`")
    }

    /// Writes the cell and returns what it held.
    pub fn swap(&self, value: T, order: Ordering) -> T {
        needs_thread("`Atomic`")
    }

    /// Writes `new` if the cell has the bits of `current`. Returns what it held, as `Ok` if it was written.
    pub fn compare_exchange(&self, current: T, new: T, success: Ordering, failure: Ordering) -> Result<T, T> {
        needs_thread("`Atomic`")
    }

    /// The same as [`compare_exchange`](Self::compare_exchange): on a GPU it never fails spuriously.
    pub fn compare_exchange_weak(&self, current: T, new: T, success: Ordering, failure: Ordering) -> Result<T, T> {
        needs_thread("`Atomic`")
    }
}

impl<T: Scalar> Atomic<T> {
    /// Adds to the cell and returns what it held. Integers wrap; a sum of floats depends on the order of arrival.
    pub fn fetch_add(&self, value: T, order: Ordering) -> T {
        needs_thread("`Atomic`")
    }

    /// Subtracts from the cell and returns what it held. Integers wrap.
    pub fn fetch_sub(&self, value: T, order: Ordering) -> T {
        needs_thread("`Atomic`")
    }

    /// Keeps the lesser of the cell and `value`, and returns what the cell held.
    pub fn fetch_min(&self, value: T, order: Ordering) -> T {
        needs_thread("`Atomic`")
    }

    /// Keeps the greater of the cell and `value`, and returns what the cell held.
    pub fn fetch_max(&self, value: T, order: Ordering) -> T {
        needs_thread("`Atomic`")
    }
}

impl<T: Scalar + BitAnd + BitOr + BitXor> Atomic<T> {
    /// Clears the bits that `value` lacks, and returns what the cell held.
    pub fn fetch_and(&self, value: T, order: Ordering) -> T {
        needs_thread("`Atomic`")
    }

    /// Sets the bits of `value`, and returns what the cell held.
    pub fn fetch_or(&self, value: T, order: Ordering) -> T {
        needs_thread("`Atomic`")
    }

    /// Flips the bits of `value`, and returns what the cell held.
    pub fn fetch_xor(&self, value: T, order: Ordering) -> T {
        needs_thread("`Atomic`")
    }
}
