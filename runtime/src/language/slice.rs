//! Casts of slices, and loads and stores of several elements at once.

use bytemuck::Pod;

/// A slice of plain data as a slice of other plain data.
///
/// It is a failed check, and on the host a panic, unless the slice is aligned for `B` and is a whole number of them.
#[track_caller]
pub fn cast_slice<A: Pod, B: Pod>(slice: &[A]) -> &[B] {
    bytemuck::cast_slice(slice)
}

/// [`cast_slice`] for an exclusive borrow.
#[track_caller]
pub fn cast_slice_mut<A: Pod, B: Pod>(slice: &mut [A]) -> &mut [B] {
    bytemuck::cast_slice_mut(slice)
}

/// Loads and stores of `N` neighbouring elements. On a GPU they become accesses of up to 128 bits where the address
/// is aligned for that, and are right where it is not.
///
/// ```
/// use warpproof::Wide;
///
/// let mut data = [1, 2, 3, 4, 5];
/// let [a, b] = data.load::<2>(0);
/// data.store(3, [b, a]);
/// assert_eq!(data, [1, 2, 3, 2, 1]);
/// ```
pub trait Wide<T> {
    /// The elements `start..start + N`, with one check of the bounds.
    fn load<const N: usize>(&self, start: usize) -> [T; N];

    /// Writes the elements `start..start + N`, with one check of the bounds.
    fn store<const N: usize>(&mut self, start: usize, values: [T; N]);
}

impl<T: Copy> Wide<T> for [T] {
    #[track_caller]
    fn load<const N: usize>(&self, start: usize) -> [T; N] {
        let elements = &self[start..][..N];
        std::array::from_fn(|index| elements[index])
    }

    #[track_caller]
    fn store<const N: usize>(&mut self, start: usize, values: [T; N]) {
        self[start..][..N].copy_from_slice(&values);
    }
}
