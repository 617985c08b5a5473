//! The memory through which kernels report a failed check and print. The layouts are those of the CUDA C.

use std::sync::atomic::{AtomicU32, Ordering};

use cudarc::driver::result;
use cudarc::driver::sys::{self, CUstream};

use crate::launch::{CheckKind, Kernel};
use crate::{Failure, Fault, Result};

/// 4 MiB. A print takes two words, and one for each scalar.
const LOG_WORDS: usize = 1 << 19;

/// The last parameter of every entry.
#[repr(C)]
pub(super) struct Context {
    state: u64,
    key: u64,
}

/// In the GPU's memory.
#[repr(C)]
#[derive(Clone, Copy, Default)]
struct State {
    failed: u32,
    grid_arrived: u32,
    grid_generation: u32,
    padding: u32,
    ticket: u64,
    log_cursor: u64,
    record: u64,
    log: u64,
    log_capacity: u64,
}

#[repr(C)]
struct Record {
    /// Set last.
    ready: AtomicU32,
    check: u32,
    key: u64,
    block: [u32; 3],
    thread: [u32; 3],
    values: [u64; 3],
}

/// In the host's memory, where the GPU writes too.
#[repr(C)]
struct Mapped {
    record: Record,
    log: [u64; LOG_WORDS],
}

/// To be made and dropped while its context is current, and dropped when no launch runs.
pub(super) struct Mailbox {
    mapped: *mut Mapped,
    state: u64,
    fresh: State,
}

// SAFETY: it owns its memory, and `&Mailbox` reads only an atomic of it.
unsafe impl Send for Mailbox {}
// SAFETY: as above.
unsafe impl Sync for Mailbox {}

impl Mailbox {
    pub fn new(stream: CUstream) -> Result<Self> {
        // SAFETY: the context is current, zeros are a `Mapped`, and no kernel knows this memory yet.
        unsafe {
            let mapped = result::malloc_host(size_of::<Mapped>(), sys::CU_MEMHOSTALLOC_DEVICEMAP)?.cast::<Mapped>();
            mapped.write_bytes(0, 1);
            let mut mailbox = Self { mapped, state: 0, fresh: State::default() };
            mailbox.state = result::malloc_sync(size_of::<State>() + size_of::<super::tiles::Header>())?;
            sys::cuMemHostGetDevicePointer_v2(&mut mailbox.fresh.record, mapped.cast(), 0).result()?;
            mailbox.fresh.log = mailbox.fresh.record + std::mem::offset_of!(Mapped, log) as u64;
            mailbox.fresh.log_capacity = LOG_WORDS as u64;
            mailbox.reset(stream)?;
            Ok(mailbox)
        }
    }

    pub fn context(&self, kernel: &'static Kernel) -> Context {
        Context { state: self.state, key: kernel.key() }
    }

    /// The address of the [`Header`](super::tiles::Header), which a failed check leaves as it should be.
    pub fn tiles(&self) -> u64 {
        self.state + size_of::<State>() as u64
    }

    pub fn has_failure(&self) -> bool {
        // SAFETY: the record lives as long as `self`, and this field is atomic on both sides.
        unsafe { (*self.mapped).record.ready.load(Ordering::Acquire) != 0 }
    }

    /// Waits for the stream, takes what was printed and the failed check, and starts afresh.
    ///
    /// # Safety
    /// All launches that use the mailbox must be on `stream`, whose context must be current.
    pub unsafe fn empty(
        &mut self,
        stream: CUstream,
        kernel: impl Fn(u64) -> Option<&'static Kernel>,
    ) -> Result<(String, Option<Failure>)> {
        let mut state = [State::default()];
        // SAFETY: after the wait no kernel runs, and `&mut self` keeps new ones from being launched.
        let Mapped { record, log } = unsafe {
            result::memcpy_dtoh_async(&mut state, self.state, stream)?;
            result::stream::synchronize(stream)?;
            &mut *self.mapped
        };
        let printed = take_prints(log, state[0].log_cursor, &kernel);
        let failed = record.ready.swap(0, Ordering::Relaxed) != 0;
        let failure = failed.then(|| record.failure(kernel(record.key)));
        // SAFETY: as above.
        unsafe { self.reset(stream) }?;
        Ok((printed, failure))
    }

    /// # Safety
    /// `stream` must be alive and its context current.
    unsafe fn reset(&mut self, stream: CUstream) -> Result<()> {
        // SAFETY: the state is as large as `fresh`, which outlives the wait.
        unsafe {
            result::memcpy_htod_async(self.state, std::slice::from_ref(&self.fresh), stream)?;
            Ok(result::stream::synchronize(stream)?)
        }
    }
}

impl Drop for Mailbox {
    fn drop(&mut self) {
        // SAFETY: it owns both, and no kernel runs. There is no state if `new` has failed to allocate it.
        unsafe {
            let _ = (self.state != 0).then(|| result::free_sync(self.state));
            let _ = result::free_host(self.mapped.cast());
        }
    }
}

impl Record {
    fn failure(&self, kernel: Option<&'static Kernel>) -> Failure {
        let check = kernel.and_then(|kernel| kernel.checks.iter().find(|check| check.id == self.check));
        let [first, second, third] = self.values;
        let fault = match check.map(|check| &check.kind) {
            Some(CheckKind::Index(name)) => Fault::Index { name, index: first, len: second },
            Some(CheckKind::Range(name)) => Fault::Range { name, start: first, end: second, len: third },
            Some(CheckKind::Holds(message)) => Fault::Message((*message).to_owned()),
            None => Fault::Message("the record of the failed check was overwritten".to_owned()),
        };
        let (file, line) = check.map_or(("?", 0), |check| (check.file, check.line));
        let kernel = kernel.map_or("?", |kernel| kernel.name);
        Failure { kernel, file: file.to_owned(), line, block: self.block, thread: self.thread, fault }
    }
}

/// Formats the log and clears it, so that a key of zero always marks a print that did not fit.
fn take_prints(log: &mut [u64], reserved: u64, kernel: impl Fn(u64) -> Option<&'static Kernel>) -> String {
    let used = reserved.min(log.len() as u64) as usize;
    let (mut text, mut rest) = (String::new(), &log[..used]);
    while let [key, header, tail @ ..] = rest
        && let Some(print) = kernel(*key).and_then(|kernel| kernel.print)
        && let Some((values, tail)) = tail.split_at_checked((header >> 32) as usize)
    {
        text += &print(*header as u32, values);
        rest = tail;
    }
    let dropped = reserved - (used - rest.len()) as u64;
    if dropped > 0 {
        let (dropped, capacity) = (dropped * 8, size_of_val(log));
        text += &format!("warpproof: {dropped} bytes of prints were dropped: the log holds {capacity} between waits\n");
    }
    log[..used].fill(0);
    text
}
