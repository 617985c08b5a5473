//! What stands for a reference in the copy of a kernel that runs on the CPU.
//!
//! Many threads hold the same `&mut [T]` at once, so none of these is a Rust reference. They have no lifetime
//! either: rustc has borrow-checked the kernel as it was typed, and the copy uses each only where that does.

use super::fault::{At, Cause, fail, in_bounds, stop};
use super::sanitizer::{Label, Sanitizer, Use};
use super::thread::Thread;
use std::mem::MaybeUninit;
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64, Ordering::Relaxed};

/// `&T` or `&mut T`.
pub struct Ref<T>(*mut T);

/// `&[T]` or `&mut [T]`.
pub struct Slice<T> {
    start: *mut T,
    len: usize,
}

/// `View<T, R>` or `ViewMut<T, R>`.
pub struct View<T, const R: usize> {
    start: *mut T,
    shape: [usize; R],
    strides: [usize; R],
}

macro_rules! pointers {
    ($([$($generics:tt)*] $ty:ty),*) => {$(
        impl<$($generics)*> Clone for $ty {
            fn clone(&self) -> Self {
                *self
            }
        }
        impl<$($generics)*> Copy for $ty {}
        // SAFETY: its maker has promised that memory which threads share is accessed only atomically.
        unsafe impl<$($generics)*> Send for $ty {}
        // SAFETY: as above.
        unsafe impl<$($generics)*> Sync for $ty {}
    )*};
}
pointers!([T] Ref<T>, [T] Slice<T>, [T, const R: usize] View<T, R>);

/// Runs `$body` with `$cell` and `$word` pointing at each aligned word of a `T` at `$shared` and at `$own`.
macro_rules! for_each_word {
    ($T:ty, $shared:expr, $own:expr, |$cell:ident, $word:ident| $body:expr) => {
        match const { align_of::<$T>() } {
            1 => for_each_word!(AtomicU8, u8, $T, $shared, $own, |$cell, $word| $body),
            2 => for_each_word!(AtomicU16, u16, $T, $shared, $own, |$cell, $word| $body),
            4 => for_each_word!(AtomicU32, u32, $T, $shared, $own, |$cell, $word| $body),
            _ => for_each_word!(AtomicU64, u64, $T, $shared, $own, |$cell, $word| $body),
        }
    };
    ($atomic:ty, $bits:ty, $T:ty, $shared:expr, $own:expr, |$cell:ident, $word:ident| $body:expr) => {{
        let mut index = 0;
        while index < const { size_of::<$T>() / size_of::<$bits>() } {
            let ($cell, $word) = (&*$shared.cast::<$atomic>().add(index), $own.cast::<$bits>().add(index));
            $body;
            index += 1;
        }
    }};
}

impl<T> Ref<T> {
    /// # Safety
    ///
    /// `target` must be aligned and hold a `T` for as long as the result, or anything made from it, is used.
    /// If other threads can reach it, only [`load`](Self::load), [`store`](Self::store) and atomics may access it.
    #[inline(always)]
    pub unsafe fn new(target: *mut T) -> Self {
        Ref(target)
    }

    /// Moves `value` into `room`, and refers to it there.
    ///
    /// # Safety
    ///
    /// `room` must be writable, and is then the `target` of [`new`](Self::new).
    #[inline(always)]
    pub unsafe fn temporary(room: *mut MaybeUninit<T>, value: T) -> Self {
        let result = Ref(room.cast::<T>());
        result.write(value);
        result
    }

    /// Refers to a constant, which `value` computes when it is first needed.
    ///
    /// # Safety
    ///
    /// Nothing may write through the result.
    #[inline(always)]
    pub unsafe fn constant(room: &'static OnceLock<T>, value: impl FnOnce() -> T) -> Self {
        Ref(std::ptr::from_ref(room.get_or_init(value)).cast_mut())
    }

    /// The address, from which that of a field is made.
    #[inline(always)]
    pub fn address(self) -> *mut T {
        self.0
    }

    /// Reads memory that only this thread can reach.
    #[inline(always)]
    pub fn read(self) -> T {
        // SAFETY: by the contract of `new`. No type in a kernel has a destructor that could run twice.
        unsafe { self.0.read() }
    }

    /// Writes memory that only this thread can reach.
    #[inline(always)]
    pub fn write(self, value: T) {
        // SAFETY: by the contract of `new`.
        unsafe { self.0.write(value) }
    }

    /// Reads plain data that other threads may reach. Every such read of a kernel comes here, with its place.
    ///
    /// # Safety
    ///
    /// `T` must have no padding and no invalid bits.
    #[inline(always)]
    pub unsafe fn load(self, thread: &Thread, site: At) -> T {
        if let Some(sanitizer) = thread.sanitizer {
            sanitizer.access(self.0 as usize, size_of::<T>(), Use::Read, site);
        }
        let mut value = MaybeUninit::<T>::uninit();
        // SAFETY: both are aligned for `T`, whose size is a whole number of the words, and all of them are copied.
        unsafe {
            for_each_word!(T, self.0, value.as_mut_ptr(), |cell, word| *word = cell.load(Relaxed));
            value.assume_init()
        }
    }

    /// Writes plain data that other threads may reach. Every such write of a kernel comes here, with its place.
    ///
    /// # Safety
    ///
    /// As for [`load`](Self::load).
    #[inline(always)]
    pub unsafe fn store(self, value: T, thread: &Thread, site: At) {
        if let Some(sanitizer) = thread.sanitizer {
            sanitizer.access(self.0 as usize, size_of::<T>(), Use::Write, site);
        }
        // SAFETY: both are aligned for `T`, whose size is a whole number of the words, none of them padding.
        unsafe { for_each_word!(T, self.0, (&raw const value), |cell, word| cell.store(*word, Relaxed)) }
    }
}

impl<T, const N: usize> Ref<[T; N]> {
    /// The array as a slice.
    #[inline(always)]
    pub fn unsize(self) -> Slice<T> {
        Slice { start: self.0.cast(), len: N }
    }
}

#[allow(clippy::len_without_is_empty, reason = "only generated code calls it")]
impl<T> Slice<T> {
    /// # Safety
    ///
    /// As for [`Ref::new`], for each of `len` elements.
    #[inline(always)]
    pub unsafe fn new(start: *mut T, len: usize) -> Self {
        Slice { start, len }
    }

    pub(super) fn addresses(self) -> Range<usize> {
        self.start.addr()..self.start.addr() + self.len * size_of::<T>()
    }

    /// Tells the sanitizer of a parameter that threads can write.
    pub fn watched(self, sanitizer: Option<&Sanitizer>, label: &'static Label) -> Self {
        if let Some(sanitizer) = sanitizer {
            sanitizer.watch(self.addresses(), label, Vec::new(), false);
        }
        self
    }

    /// The number of elements.
    #[inline(always)]
    pub fn len(self) -> usize {
        self.len
    }

    /// `&self[index]`.
    #[inline(always)]
    pub fn element(self, index: usize, site: At) -> Ref<T> {
        // SAFETY: the element lies within the slice.
        Ref(unsafe { self.start.add(in_bounds(index, self.len, site)) })
    }

    /// `&self[start..end]`.
    #[inline(always)]
    pub fn part(self, start: usize, end: usize, site: At) -> Self {
        if start > end || end > self.len {
            stop(site, Cause::Range { start, end, len: self.len })
        }
        Slice { start: self.start.wrapping_add(start), len: end - start }
    }

    /// The first bytes of the slice as `len` elements of another type.
    ///
    /// # Safety
    ///
    /// Those bytes must be valid for both types.
    #[inline(always)]
    pub unsafe fn reinterpret<B>(self, len: usize, site: At) -> Slice<B> {
        let start = self.start.cast::<B>();
        if !start.is_aligned() || len.saturating_mul(size_of::<B>()) > self.len * size_of::<T>() {
            fail("the slice does not have the alignment or the size of the type that it is cast to", site)
        }
        Slice { start, len }
    }
}

impl<T, const R: usize> View<T, R> {
    /// # Safety
    ///
    /// As for [`Ref::new`], for each element within `shape`.
    pub unsafe fn new(start: *mut T, shape: [usize; R], strides: [usize; R]) -> Self {
        View { start, shape, strides }
    }

    /// Tells the sanitizer of a parameter that threads can write.
    pub fn watched(self, sanitizer: Option<&Sanitizer>, label: &'static Label) -> Self {
        if let Some(sanitizer) = sanitizer {
            sanitizer.watch_view(self.start.addr(), size_of::<T>(), &self.shape, &self.strides, label);
        }
        self
    }

    /// The number of elements along each dimension.
    #[inline(always)]
    pub fn shape(self) -> [usize; R] {
        self.shape
    }

    /// The distance between neighbours along each dimension.
    #[inline(always)]
    pub fn strides(self) -> [usize; R] {
        self.strides
    }

    /// `&self[coordinates]`.
    #[inline(always)]
    pub fn element(self, coordinates: [usize; R], site: At) -> Ref<T> {
        let mut element = self.start;
        for (axis, coordinate) in coordinates.into_iter().enumerate() {
            // A view with no element may have any strides, and fails at the axis that is empty.
            element =
                element.wrapping_add(in_bounds(coordinate, self.shape[axis], site).wrapping_mul(self.strides[axis]));
        }
        Ref(element)
    }
}
