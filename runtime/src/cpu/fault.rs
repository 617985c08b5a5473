//! How a thread stops at a failed check: it unwinds, with the place in the kernel's source.

use std::any::Any;
use std::cell::Cell;
use std::panic::resume_unwind;

/// A place in the source of a kernel.
#[derive(Debug)]
pub struct Site {
    /// The file, as rustc names it.
    pub file: &'static str,
    /// Counted from 1.
    pub line: u32,
    /// The array or slice that is indexed there, as written.
    pub name: &'static str,
}

/// Sites are told apart by their address.
pub type At = &'static Site;

/// What went wrong in a thread.
#[derive(Debug)]
pub(crate) enum Cause {
    Index {
        index: usize,
        len: usize,
    },
    Range {
        start: usize,
        end: usize,
        len: usize,
    },
    Message(String),
    /// By the sanitizer.
    Found(crate::Fault),
}

#[derive(Debug)]
pub(crate) struct Fault {
    /// `None` for a panic that passed no [`Mark`].
    pub site: Option<At>,
    pub cause: Cause,
}

thread_local! {
    /// The innermost mark that the current panic has passed.
    static PANIC_SITE: Cell<Option<At>> = const { Cell::new(None) };
}

impl Fault {
    pub fn at(site: At, message: impl Into<String>) -> Fault {
        Fault { site: Some(site), cause: Cause::Message(message.into()) }
    }

    /// Reads what `catch_unwind` has caught on this thread.
    pub fn caught(payload: Box<dyn Any + Send>) -> Fault {
        let site = PANIC_SITE.take();
        payload.downcast::<Fault>().map_or_else(
            |panic| {
                let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
                Fault { site, cause: Cause::Message(text.unwrap_or("the thread panicked").into()) }
            },
            |fault| *fault,
        )
    }
}

/// Skips the panic hook, since the failure is reported as an `Err`.
#[cold]
#[inline(never)]
pub(super) fn stop(site: At, cause: Cause) -> ! {
    resume_unwind(Box::new(Fault { site: Some(site), cause }))
}

/// Fails a check.
#[cold]
#[inline(never)]
pub fn fail(message: &str, site: At) -> ! {
    stop(site, Cause::Message(message.into()))
}

/// Returns `index` if it is below `len`.
#[inline(always)]
pub fn in_bounds(index: usize, len: usize, site: At) -> usize {
    if index >= len {
        stop(site, Cause::Index { index, len })
    }
    index
}

/// Gives a place to the panics of Rust's own operations: `Mark(site).past(a + b)`. It costs nothing unless one occurs.
pub struct Mark(pub At);

impl Mark {
    /// Returns `result`, which was computed without a panic.
    #[inline(always)]
    pub fn past<T>(self, result: T) -> T {
        std::mem::forget(self);
        result
    }
}

impl Drop for Mark {
    #[cold]
    fn drop(&mut self) {
        // A `break` or `return` inside an operand drops it too.
        if std::thread::panicking() {
            PANIC_SITE.set(PANIC_SITE.get().or(Some(self.0)));
        }
    }
}
