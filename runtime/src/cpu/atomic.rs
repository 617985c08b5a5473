//! Atomics. The copy of a kernel declares an `Atomic<T>` as the unsigned integer of its size, for the alignment.

use super::fault::At;
use super::pointer::Ref;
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

            /// `load`.
            #[inline(always)]
            pub unsafe fn atomic_load<T>(self, order: Ordering, _: At) -> T {
                // SAFETY: `T` is plain data.
                unsafe { transmute(self.cell().load(order)) }
            }

            /// `store`.
            #[inline(always)]
            pub unsafe fn atomic_store<T: Copy>(self, value: T, order: Ordering, _: At) {
                // SAFETY: `T` is plain data.
                self.cell().store(unsafe { transmute(value) }, order)
            }

            /// Writes `new` if the cell has the bits of `expected`, and returns what it held.
            #[inline(always)]
            pub unsafe fn atomic_compare_exchange<T: Copy>(self, expected: T, new: T, order: Ordering, _: At) -> T {
                // SAFETY: `T` is plain data.
                unsafe {
                    let (Ok(old) | Err(old)) =
                        self.cell().compare_exchange(transmute(expected), transmute(new), order, for_reading(order));
                    transmute(old)
                }
            }

            /// Replaces the cell by `combine(cell, operand)`, and returns what it held.
            #[inline(always)]
            pub unsafe fn atomic_update<T: Copy>(self, operand: T, order: Ordering, combine: fn(T, T) -> T, _: At) -> T {
                // SAFETY: `T` is plain data.
                unsafe {
                    transmute(self.cell().update(order, for_reading(order), |old| transmute(combine(transmute(old), operand))))
                }
            }
        }
    )*};
}
atomics!(u8: AtomicU8, u16: AtomicU16, u32: AtomicU32, u64: AtomicU64);
