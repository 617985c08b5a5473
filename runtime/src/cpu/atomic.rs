//! Atomics. The copy of a kernel declares an `Atomic<T>` as the unsigned integer of its size, for the alignment.

use super::fault::At;
use super::pointer::Ref;
use super::sanitizer::Use;
use super::thread::Thread;
use std::mem::transmute_copy;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64, Ordering};

/// The bits of plain data as other plain data.
///
/// # Safety
///
/// `A` must have no padding, and its bits must be a valid `B`.
#[inline(always)]
pub unsafe fn transmute<A: Copy, B>(value: A) -> B {
    assert!(size_of::<A>() == size_of::<B>());
    // SAFETY: the sizes are equal, and the caller answers for the bits.
    unsafe { transmute_copy(&value) }
}

/// The part of an ordering that a read can have.
fn for_reading(order: Ordering) -> Ordering {
    match order {
        Relaxed | Release => Relaxed,
        Acquire | AcqRel => Acquire,
        _ => SeqCst,
    }
}

macro_rules! atomics {
    ($($bits:ty: $atomic:ty),*) => {$(
        /// Each takes a `T` that is plain data of the cell's size, which is what makes it unsafe.
        #[allow(clippy::missing_safety_doc)]
        impl Ref<$bits> {
            #[inline(always)]
            fn cell<'a>(self) -> &'a $atomic {
                // SAFETY: by the contract of `Ref::new`, it is aligned and only ever accessed atomically.
                unsafe { <$atomic>::from_ptr(self.address()) }
            }

            #[inline(always)]
            fn report(self, thread: &Thread, usage: Use, order: Ordering, site: At) {
                if let Some(sanitizer) = thread.sanitizer {
                    let address = self.address().addr();
                    sanitizer.atomic(thread, address..address + size_of::<$bits>(), usage, order, site);
                }
            }

            /// `load`.
            #[inline(always)]
            pub unsafe fn atomic_load<T>(self, order: Ordering, thread: &Thread, site: At) -> T {
                let bits = self.cell().load(order);
                self.report(thread, Use::Read, order, site);
                // SAFETY: `T` is plain data.
                unsafe { transmute(bits) }
            }

            /// `store`.
            #[inline(always)]
            pub unsafe fn atomic_store<T: Copy>(self, value: T, order: Ordering, thread: &Thread, site: At) {
                // SAFETY: `T` is plain data.
                self.cell().store(unsafe { transmute(value) }, order);
                self.report(thread, Use::Write, order, site);
            }

            /// Writes `new` if the cell has the bits of `expected`, and returns what it held.
            #[inline(always)]
            pub unsafe fn atomic_compare_exchange<T: Copy>(self, expected: T, new: T, order: Ordering, thread: &Thread, site: At) -> T {
                // SAFETY: `T` is plain data.
                unsafe {
                    let outcome = self.cell().compare_exchange(transmute(expected), transmute(new), order, for_reading(order));
                    self.report(thread, if outcome.is_ok() { Use::Update } else { Use::Read }, order, site);
                    let (Ok(old) | Err(old)) = outcome;
                    transmute(old)
                }
            }

            /// Replaces the cell by `combine(cell, operand)`, and returns what it held.
            #[inline(always)]
            pub unsafe fn atomic_update<T: Copy>(self, operand: T, order: Ordering, combine: fn(T, T) -> T, thread: &Thread, site: At) -> T {
                // SAFETY: `T` is plain data.
                unsafe {
                    let old = self.cell().update(order, for_reading(order), |old| transmute(combine(transmute(old), operand)));
                    self.report(thread, Use::Update, order, site);
                    transmute(old)
                }
            }
        }
    )*};
}
atomics!(u8: AtomicU8, u16: AtomicU16, u32: AtomicU32, u64: AtomicU64);
