//! The one error type.

use std::fmt;

use crate::Failure;

/// The result of anything that warpproof does at run time.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong. Its text names the cause and, where there is one, the fix.
#[derive(Clone)]
pub struct Error(Box<(ErrorKind, String)>);

/// The kinds of [`Error`], for a program that handles some of them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A thread failed a run-time check, or the launcher saw that one would.
    FailedCheck(Failure),
    /// The arguments or the grid break a condition of the kernel. Nothing ran.
    Contract,
    /// A kernel with `sync_grid()` was given more blocks than can be resident. Nothing ran.
    TooManyBlocks {
        /// The most blocks that this launch can have.
        largest: usize,
    },
    /// A range, shape, grid or buffer cannot be used as it was given.
    InvalidArgument,
    /// The device has too little memory left.
    OutOfMemory,
    /// The GPU, its driver, or code for it is missing, or the GPU is too small for the kernel.
    Unavailable,
    /// The CUDA driver failed.
    Driver {
        /// Its `CUresult`.
        code: u32,
    },
}

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: String) -> Self {
        Self(Box::new((kind, message)))
    }

    /// An [`ErrorKind::InvalidArgument`], for code that tests arguments of its own before it launches kernels.
    pub fn invalid(message: String) -> Self {
        Self::new(ErrorKind::InvalidArgument, message)
    }

    pub(crate) fn unavailable(message: String) -> Self {
        Self::new(ErrorKind::Unavailable, message)
    }

    /// Puts what was being done in front of the text.
    pub(crate) fn during(mut self, task: fmt::Arguments) -> Self {
        self.0.1 = format!("{task}: {}", self.0.1);
        self
    }

    /// What kind of error this is.
    pub fn kind(&self) -> &ErrorKind {
        &self.0.0
    }

    /// The failed check, if that is what this is.
    pub fn failure(&self) -> Option<&Failure> {
        match self.kind() {
            ErrorKind::FailedCheck(failure) => Some(failure),
            _ => None,
        }
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        let message = failure.to_string();
        Self::new(ErrorKind::FailedCheck(failure), message)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0.1)
    }
}

// `main` and `unwrap` show an error through `Debug`.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
