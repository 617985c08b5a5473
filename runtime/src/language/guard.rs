//! What the attributes write around an item as it was typed, so that rustc checks it and reads it as they do.

use super::needs_thread;

/// The value of a `#[shared]` declaration.
#[track_caller]
pub fn shared<T>() -> T {
    needs_thread("`#[shared]`")
}

/// A value of any type, for code that never runs.
pub fn any<T>() -> T {
    unreachable!("a guard is compiled but never called")
}

/// Stands for the `N`th variable of an item.
#[derive(Clone, Copy)]
pub struct Binding<const N: usize>;

/// Holds of the `N`th binding alone.
#[diagnostic::on_unimplemented(
    message = "[unsupported] this name means two things here, which only macro hygiene tells apart",
    label = "a kernel would take it for the nearest binding of that name",
    note = "rename one of them, in the `macro_rules!` or where it is called"
)]
pub trait IsBinding<const N: usize> {}

impl<const N: usize> IsBinding<N> for Binding<N> {}

/// Compiles only if rustc resolves the name to the binding that the front end does.
pub fn resolves_to<const N: usize>(_: impl IsBinding<N>) {}

/// Holds of `T` alone.
#[diagnostic::on_unimplemented(
    message = "[unsupported] in device code `{T}` must be the number type of that name, but here it is `{Self}`",
    label = "something shadows this name",
    note = "rename what shadows it"
)]
pub trait IsType<T> {}

#[diagnostic::do_not_recommend]
impl<T> IsType<T> for T {}

/// Compiles only if the name of a number type means that type.
pub fn same_type<Found: IsType<Wanted>, Wanted>() {}

/// Expands to its input. A name that it defines may not shadow another one, which makes rustc compare the two.
#[doc(hidden)]
#[macro_export]
macro_rules! __expanded {
    ($($tokens:tt)*) => { $($tokens)* };
}

/// Answers in place of an item that lacks `#[gpu_device]`, and so has no macro of its own.
#[doc(hidden)]
#[macro_export]
macro_rules! __not_a_device_item {
    ([$($next:tt)*] $($rest:tt)*) => { $($next)*! { $($rest)* {} } };
}

/// The receivers with which the guard of a method probes. It settles what they leave unknown.
pub trait Probed: Sized {
    /// Does nothing.
    fn settle(self) {}
}

impl Probed for [u8; 1] {}

macro_rules! probed {
    ($($ty:ty),*) => {$(
        impl Probed for &$ty {}
        impl Probed for &mut $ty {}
    )*};
}
probed!([u8; 1], [u8], bool, u8, u16, u32, u64, usize, i8, i16, i32, i64, isize, f32, f64);

/// The bytes of a struct that belong to no field.
pub struct Padding<const BYTES: usize>;

/// Holds of no padding.
#[diagnostic::on_unimplemented(
    message = "this struct has padding, so it is not plain data",
    note = "order its fields from the largest to the smallest, and fill what is left with a field"
)]
pub trait Absent {}

impl Absent for Padding<0> {}
