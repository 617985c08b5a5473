//! A graph's commands as a CUDA graph.

use std::ptr::null_mut;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use cudarc::driver::CudaContext;
use cudarc::driver::sys::CUmemorytype::CU_MEMORYTYPE_DEVICE;
use cudarc::driver::sys::{self, CUgraph, CUgraphExec, CUgraphNode};

use super::call::Call;
use super::tiles::words_needed;
use super::{Gpu, driver};
use crate::Result;
use crate::graph::Command;

pub(crate) struct Executable {
    handle: CUgraphExec,
    prints: bool,
    /// For each launch that takes tiles, the words that it needs.
    tile_words: Vec<u64>,
    context: Arc<CudaContext>,
}

// SAFETY: any one thread at a time may use the handle, and only `Graph::replay(&mut self)` does.
unsafe impl Send for Executable {}
// SAFETY: as above.
unsafe impl Sync for Executable {}

impl Drop for Executable {
    fn drop(&mut self) {
        // SAFETY: it owns the handle. The driver lets a replay that is running finish.
        let _ = driver::bind(&self.context).map(|()| unsafe { sys::cuGraphExecDestroy(self.handle) });
    }
}

impl Gpu {
    /// Builds it node by node. While any stream is being captured, no thread can wait for the whole context, as
    /// cudarc does for a new stream.
    ///
    /// # Safety
    /// The commands must have been recorded on this device.
    pub(crate) unsafe fn instantiate(&self, commands: &[Command]) -> Result<Executable> {
        self.enter()?;
        let kernels = || commands.iter().filter_map(Command::kernel);
        kernels().try_for_each(|kernel| self.load(kernel))?;
        let (mut graph, mut handle) = (null_mut(), null_mut());
        // SAFETY: the caller's promise. The executable does not need the graph that it was made from.
        unsafe {
            sys::cuGraphCreate(&mut graph, 0).result()?;
            let made = commands
                .iter()
                .try_fold(None, |last, command| self.add(graph, last.as_slice(), command).map(Some))
                .and_then(|_| Ok(sys::cuGraphInstantiateWithFlags(&mut handle, graph, 0).result()?));
            sys::cuGraphDestroy(graph);
            made?;
        }
        let prints = kernels().any(|kernel| kernel.print.is_some());
        let tile_words = commands.iter().filter_map(|command| match command {
            Command::Launch { kernel, grid, .. } => words_needed(kernel, *grid),
            _ => None,
        });
        Ok(Executable { handle, prints, tile_words: tile_words.collect(), context: self.stream.context().clone() })
    }

    /// # Safety
    /// As for [`Self::instantiate`], with the kernel loaded. The nodes that it comes `after` must be of `graph`.
    unsafe fn add(&self, graph: CUgraph, after: &[CUgraphNode], command: &Command) -> Result<CUgraphNode> {
        let (mut node, context) = (null_mut(), self.stream.context().cu_ctx());
        // SAFETY: the caller's promise.
        unsafe {
            match *command {
                Command::Clear { address, bytes } => {
                    let clear = clear(address, bytes);
                    sys::cuGraphAddMemsetNode(&mut node, graph, after.as_ptr(), after.len(), &clear, context)
                        .result()?
                }
                Command::Copy { to, from, bytes } => {
                    let copy = copy(to, from, bytes);
                    sys::cuGraphAddMemcpyNode(&mut node, graph, after.as_ptr(), after.len(), &copy, context).result()?
                }
                Command::Launch { kernel, grid, ref slots, ref plan } => {
                    let resources = self.shared();
                    let module = &resources.modules[&kernel.key()];
                    self.check_resident(module, plan, grid)?;
                    let add = |call: &Call| call.add(graph, after, &mut node);
                    slots.with(|slots| self.describe(module, &resources.mailbox, grid, slots, plan, add))?
                }
            }
        }
        Ok(node)
    }

    /// # Safety
    /// The executable must be this device's, and its memory alive.
    pub(crate) unsafe fn replay(&self, executable: &Executable) -> Result<()> {
        let stream = self.enter()?;
        if let Some(words) = executable.tile_words.iter().max() {
            self.reserve_tiles(*words, executable.tile_words.len() as u64)?;
        }
        let _resources = self.without_failure()?;
        self.printed.fetch_or(executable.prints, Ordering::Relaxed);
        // SAFETY: the caller's promise.
        Ok(unsafe { sys::cuGraphLaunch(executable.handle, stream) }.result()?)
    }
}

fn clear(address: u64, bytes: usize) -> sys::CUDA_MEMSET_NODE_PARAMS {
    sys::CUDA_MEMSET_NODE_PARAMS { dst: address, pitch: 0, value: 0, elementSize: 1, width: bytes, height: 1 }
}

/// One row, without a pitch, since those end at 2 GiB.
fn copy(to: u64, from: u64, bytes: usize) -> sys::CUDA_MEMCPY3D {
    sys::CUDA_MEMCPY3D {
        srcXInBytes: 0,
        srcY: 0,
        srcZ: 0,
        srcLOD: 0,
        srcMemoryType: CU_MEMORYTYPE_DEVICE,
        srcHost: null_mut(),
        srcDevice: from,
        srcArray: null_mut(),
        reserved0: null_mut(),
        srcPitch: 0,
        srcHeight: 0,
        dstXInBytes: 0,
        dstY: 0,
        dstZ: 0,
        dstLOD: 0,
        dstMemoryType: CU_MEMORYTYPE_DEVICE,
        dstHost: null_mut(),
        dstDevice: to,
        dstArray: null_mut(),
        reserved1: null_mut(),
        dstPitch: 0,
        dstHeight: 0,
        WidthInBytes: bytes,
        Height: 1,
        Depth: 1,
    }
}
