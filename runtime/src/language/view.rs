//! Parameters whose structure the launcher has checked, so that the prover may rely on it.
#![allow(unused_variables, reason = "the parameters are named for the documentation")]

use super::needs_thread;
use std::marker::PhantomData;
use std::ops::{Index, IndexMut, Range};

/// A read-only array of `R` dimensions with any strides, indexed as `view[[row, column]]`.
///
/// Each coordinate is checked against the shape. A kernel takes it by value.
#[derive(Clone, Copy, Debug)]
pub struct View<'a, T, const R: usize>(PhantomData<&'a [T]>);

/// A [`View`] that can be written. The launcher has checked that different coordinates are different elements.
#[derive(Debug)]
pub struct ViewMut<'a, T, const R: usize>(PhantomData<&'a mut [T]>);

macro_rules! views {
    ($($view:ident)*) => {$(
        impl<T, const R: usize> $view<'_, T, R> {
            /// The number of elements along each dimension.
            pub fn shape(&self) -> [usize; R] {
                needs_thread("a view")
            }

            /// The distance in elements between neighbours along each dimension.
            pub fn strides(&self) -> [usize; R] {
                needs_thread("a view")
            }
        }

        impl<T, const R: usize> Index<[usize; R]> for $view<'_, T, R> {
            type Output = T;

            fn index(&self, coordinates: [usize; R]) -> &T {
                needs_thread("a view")
            }
        }
    )*};
}
views!(View ViewMut);

impl<T, const R: usize> IndexMut<[usize; R]> for ViewMut<'_, T, R> {
    fn index_mut(&mut self, coordinates: [usize; R]) -> &mut T {
        needs_thread("a view")
    }
}

/// Offsets that never decrease, such as the row starts of a sparse matrix. `T` is `u32`, `u64` or `usize`.
///
/// The prover knows that different [`range`](Self::range)s do not overlap, so each may have its own writer.
#[derive(Clone, Copy, Debug)]
pub struct Offsets<'a, T = u32>(PhantomData<&'a [T]>);

impl<T> Offsets<'_, T> {
    /// The number of ranges: one less than that of the offsets.
    pub fn len(&self) -> usize {
        needs_thread("`Offsets`")
    }

    /// Whether there is no range.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// From the offset at `index` up to the next one.
    pub fn range(&self, index: usize) -> Range<usize> {
        needs_thread("`Offsets`")
    }

    /// The last offset, which no range passes.
    pub fn total(&self) -> usize {
        needs_thread("`Offsets`")
    }
}
