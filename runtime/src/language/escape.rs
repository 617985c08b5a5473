//! What an author may claim, in `unsafe`, where the checks cannot prove it.

/// Gives the prover a fact. The CPU device tests it, and fails the launch where it is false.
///
/// # Safety
///
/// `condition` must be true. On a GPU the checks that it made needless are gone.
#[track_caller]
pub unsafe fn assume(condition: bool) {
    assert!(condition, "the condition of `assume` is false");
}

/// Returns `value`, which the checks then take to be the same in every thread of the block.
///
/// # Safety
///
/// It must be the same. Otherwise a barrier that depends on it may hang a GPU or let threads race.
pub unsafe fn assume_uniform<T>(value: T) -> T {
    value
}

/// Runs PTX on a GPU, and `body` on the CPU.
///
/// `operands` and the result are each a scalar or a tuple of scalars. In `template`, `%0` and on name the results
/// and then the operands.
///
/// ```
/// # use warpproof::inline_ptx;
/// let (a, b) = (1u32 << 31, 6u32);
/// // SAFETY: the instruction touches no memory and computes what the closure does.
/// let high = unsafe { inline_ptx("mul.hi.u32 %0, %1, %2;", (a, b), |(a, b)| ((a as u64 * b as u64) >> 32) as u32) };
/// assert_eq!(high, 3);
/// ```
///
/// # Safety
///
/// The PTX must compute what `body` does, from its operands alone: it must not touch memory, jump out, or wait for
/// other threads.
pub unsafe fn inline_ptx<A, R>(template: &'static str, operands: A, body: impl FnOnce(A) -> R) -> R {
    let _ = template;
    body(operands)
}
