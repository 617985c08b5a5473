//! A GPU as a device: one stream, its loaded kernels and its mailbox. Only driver calls of CUDA 12.0 are used.

mod call;
mod driver;
mod graph;
mod launch;
mod mailbox;
mod memory;
mod module;
mod spare;
mod tensor_map;
mod tiles;

use std::collections::BTreeMap;
use std::fmt;
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};
use std::thread::{self, ThreadId};

use cudarc::driver::sys::{CUdevice_attribute, CUstream, CUstreamCaptureStatus};
use cudarc::driver::{CudaContext, CudaStream, result};
pub(crate) use driver::count;
pub(crate) use graph::Executable;
use mailbox::Mailbox;
use module::Module;

use crate::device::warn_unreported;
use crate::{Error, Result};

const LEAST_ARCHITECTURE: u32 = 75;
/// The only architecture whose code has `wgmma` and copies through tensor maps.
const HOPPER: u32 = 90;
/// What a device on an application's own stream keeps of its dropped buffers.
const GUEST_SPARE_BYTES: usize = 64 << 20;
/// `CU_STREAM_PER_THREAD`.
const PER_THREAD_STREAM: usize = 2;

pub(crate) struct Gpu {
    /// Launches share the lock. Emptying the mailbox excludes them, or a new failure could be lost.
    resources: ManuallyDrop<RwLock<Resources>>,
    /// Whether a kernel that prints was launched since the mailbox was last emptied.
    printed: AtomicBool,
    spare: spare::Spare,
    tiles: Mutex<tiles::Table>,
    stream: Arc<CudaStream>,
    /// For the per-thread stream, the thread whose stream is meant.
    owner: Option<ThreadId>,
    properties: Properties,
}

struct Resources {
    /// By the kernel's key.
    modules: BTreeMap<u64, Module>,
    mailbox: Mailbox,
}

struct Properties {
    name: String,
    /// Such as 90 for sm_90.
    architecture: u32,
    multiprocessors: usize,
    /// Of one block, in bytes.
    max_shared: u64,
    /// CUDA's own switch for trying PTX is on. The driver never sees both kinds of our code, so it cannot choose.
    wants_ptx: bool,
}

impl Properties {
    fn of(context: &CudaContext) -> Result<Self> {
        use CUdevice_attribute::*;
        let (major, minor) = context.compute_capability()?;
        Ok(Self {
            name: context.name()?,
            architecture: (major * 10 + minor) as u32,
            multiprocessors: context.attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)? as usize,
            max_shared: context.attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)? as u64,
            wants_ptx: std::env::var_os("CUDA_FORCE_PTX_JIT").is_some_and(|value| value == "1"),
        })
    }
}

impl Gpu {
    pub fn open(ordinal: usize) -> Result<Self> {
        let count = count()?;
        if ordinal >= count {
            return Err(Error::unavailable(format!(
                "there is no GPU number {ordinal}: CUDA shows {count}; `cargo warpproof doctor` says more, \
                 and `Device::best()` uses the CPU where there is no GPU"
            )));
        }
        let context = CudaContext::new(ordinal)?;
        memory::keep_freed_memory(&context)?;
        // cudarc would wait for the whole context, which breaks any capture that another thread is making.
        // SAFETY: that wait is for the slices of this `CudaContext`, which has none yet.
        let stream = unsafe {
            context.disable_event_tracking();
            let stream = context.new_stream();
            context.enable_event_tracking();
            stream?
        };
        let mut gpu = Self::new(stream)?;
        gpu.spare = spare::Spare::new(context.total_mem()? / 32);
        Ok(gpu)
    }

    pub fn new(stream: Arc<CudaStream>) -> Result<Self> {
        stream.context().bind_to_thread()?;
        let properties = Properties::of(stream.context())?;
        let Properties { name, architecture, .. } = &properties;
        if *architecture < LEAST_ARCHITECTURE {
            return Err(Error::unavailable(format!(
                "{name} is sm_{architecture}, and warpproof needs sm_{LEAST_ARCHITECTURE} or newer; \
                 use another GPU or `Device::cpu()`"
            )));
        }
        let resources = RwLock::new(Resources { modules: BTreeMap::new(), mailbox: Mailbox::new(stream.cu_stream())? });
        let owner = (stream.cu_stream().addr() == PER_THREAD_STREAM).then(|| thread::current().id());
        Ok(Self {
            resources: ManuallyDrop::new(resources),
            printed: AtomicBool::new(false),
            spare: spare::Spare::new(GUEST_SPARE_BYTES),
            tiles: Mutex::default(),
            stream,
            owner,
            properties,
        })
    }

    pub fn stream(&self) -> &Arc<CudaStream> {
        &self.stream
    }

    pub fn multiprocessors(&self) -> usize {
        self.properties.multiprocessors
    }

    pub fn architecture(&self) -> u32 {
        self.properties.architecture
    }

    pub fn has_wgmma(&self) -> bool {
        self.properties.architecture == HOPPER && !self.properties.wants_ptx
    }

    /// Makes the context current on this thread, and gives the stream.
    #[inline]
    fn enter(&self) -> Result<CUstream> {
        if self.owner.is_some_and(|owner| owner != thread::current().id()) {
            let message = "this device is another thread's per-thread stream; make one for each thread";
            return Err(Error::invalid(message.to_owned()));
        }
        if result::ctx::get_current()? != Some(self.stream.context().cu_ctx()) {
            driver::bind(self.stream.context())?;
        }
        // SAFETY: the stream is alive and its context current.
        let capture = unsafe { result::stream::is_capturing(self.stream.cu_stream()) }?;
        if capture != CUstreamCaptureStatus::CU_STREAM_CAPTURE_STATUS_NONE {
            let message = "the stream is being captured into a graph that would not keep its buffers alive; \
                           use `Device::capture`";
            return Err(Error::invalid(message.to_owned()));
        }
        Ok(self.stream.cu_stream())
    }

    fn shared(&self) -> RwLockReadGuard<'_, Resources> {
        self.resources.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn exclusive(&self) -> RwLockWriteGuard<'_, Resources> {
        self.resources.write().unwrap_or_else(PoisonError::into_inner)
    }

    /// The stream, if this thread may use it.
    pub fn own_stream(&self) -> Result<&CudaStream> {
        self.enter().map(|_| &*self.stream)
    }

    /// Returns a failed check that has been recorded. The guard keeps the mailbox from being emptied.
    #[inline]
    fn without_failure(&self) -> Result<RwLockReadGuard<'_, Resources>> {
        loop {
            let resources = self.shared();
            if !resources.mailbox.has_failure() {
                return Ok(resources);
            }
            drop(resources);
            self.report()?;
        }
    }

    /// Waits only if a check has failed.
    pub fn report_failure(&self) -> Result<()> {
        self.without_failure().map(drop)
    }

    /// Waits, but leaves the mailbox alone.
    pub fn wait(&self) -> Result<()> {
        // SAFETY: the stream is alive and its context current.
        unsafe { result::stream::synchronize(self.enter()?) }?;
        // An earlier error that cudarc had nobody to return to.
        Ok(self.stream.context().check_err()?)
    }

    pub fn synchronize(&self) -> Result<()> {
        self.wait()?;
        let failed = self.shared().mailbox.has_failure();
        if failed || self.printed.load(Ordering::Relaxed) { self.report() } else { Ok(()) }
    }

    /// Shows the prints and returns the failed check.
    #[cold]
    fn report(&self) -> Result<()> {
        let stream = self.enter()?;
        let Resources { modules, mailbox } = &mut *self.exclusive();
        self.printed.store(false, Ordering::Relaxed);
        let kernel = |key| modules.get(&key).map(|module| module.kernel);
        // SAFETY: this device's launches are all on its stream.
        let (printed, failure) = unsafe { mailbox.empty(stream, kernel) }?;
        print!("{printed}");
        failure.map_or(Ok(()), |failure| Err(failure.into()))
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        // Any thread may drop the device, and only the context reaches another thread's stream.
        if self.owner.take().is_some_and(|owner| owner != thread::current().id()) {
            let _ = driver::bind(self.stream.context()).and_then(|()| result::ctx::synchronize());
        }
        // A stream that is being captured cannot be waited for, so all that its launches may use is leaked.
        if self.wait().or_else(|_| self.wait()).is_err() {
            return;
        }
        warn_unreported(self.synchronize());
        let table = std::mem::take(self.tiles.get_mut().unwrap_or_else(PoisonError::into_inner));
        // SAFETY: no launch runs or follows, and the wait has made the context current.
        unsafe {
            self.free_table(table);
            self.spare.release(|address| self.free(address));
            ManuallyDrop::drop(&mut self.resources);
        }
    }
}

impl fmt::Display for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} (sm_{})", self.properties.name, self.properties.architecture)
    }
}
