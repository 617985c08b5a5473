//! Queues a kernel.

use std::borrow::Cow;
use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::atomic::Ordering;

use cudarc::driver::sys::{self, CUresult, CUstream};

use super::module::{Function, Module};
use super::tensor_map::Encoded;
use super::tiles::words_needed;
use super::{Gpu, Resources};
use crate::Result;
use crate::launch::{Kernel, Plan, Slots};

impl Gpu {
    pub(crate) fn load(&self, kernel: &'static Kernel) -> Result<()> {
        self.enter()?;
        if !self.shared().modules.contains_key(&kernel.key()) {
            let module = Module::load(kernel, &self.properties)?;
            self.exclusive().modules.entry(kernel.key()).or_insert(module);
        }
        Ok(())
    }

    pub(crate) fn max_blocks(&self, kernel: &'static Kernel) -> Result<usize> {
        self.load(kernel)?;
        let module = &self.shared().modules[&kernel.key()];
        module.functions.iter().try_fold(usize::MAX, |least, &function| {
            let dynamic_shared = kernel.least_shared.saturating_sub(function.static_shared);
            Ok(least.min(module.resident_blocks(function, dynamic_shared, &self.properties)?))
        })
    }

    /// # Safety
    /// The slots must be the kernel's, in this device's memory, and `plan` must come from them.
    pub(crate) unsafe fn launch(
        &self,
        kernel: &'static Kernel,
        grid: [u32; 3],
        slots: &mut Slots,
        plan: &Plan,
    ) -> Result<()> {
        let stream = self.enter()?;
        words_needed(kernel, grid).map_or(Ok(()), |words| self.reserve_tiles(words, 1))?;
        let mut resources = self.without_failure()?;
        if !resources.modules.contains_key(&kernel.key()) {
            drop(resources);
            self.load(kernel)?;
            resources = self.without_failure()?;
        }
        if kernel.print.is_some() {
            self.printed.store(true, Ordering::Relaxed);
        }
        // SAFETY: the caller's promise.
        unsafe { self.queue(&resources, kernel, grid, slots, plan, stream) }
    }

    /// # Safety
    /// As for [`Self::launch`]. The kernel must be loaded, and what `stream` gets must run on this device's.
    pub(super) unsafe fn queue(
        &self,
        resources: &Resources,
        kernel: &'static Kernel,
        grid: [u32; 3],
        slots: &mut Slots,
        plan: &Plan,
        stream: CUstream,
    ) -> Result<()> {
        let module = &resources.modules[&kernel.key()];
        let Function { handle: function, block, .. } = self.planned(module, plan)?;
        let context = resources.mailbox.context(kernel);
        // SAFETY: the slots are the kernel's.
        let encode = |map| unsafe { Encoded::new(map, slots, self.properties.architecture) };
        let maps: Vec<_> = kernel.tensor_maps.iter().map(encode).collect();
        let mut places = Cow::from(slots.with_last(&context));
        maps.iter().for_each(|map| places.to_mut().extend(map.parameters()));
        let parameters = places.as_ptr().cast_mut().cast();
        let ([x, y, z], [tx, ty, tz], shared) = (grid, block, plan.dynamic_shared as u32);
        // SAFETY: the caller's promise. The driver copies the parameters before it returns.
        let status = unsafe {
            match kernel.cooperative {
                true => sys::cuLaunchCooperativeKernel(function, x, y, z, tx, ty, tz, shared, stream, parameters),
                false if kernel.pairs_blocks && block != kernel.block && x.is_multiple_of(2) => {
                    launch_in_pairs(function, grid, block, shared, stream, parameters)
                }
                false => sys::cuLaunchKernel(function, x, y, z, tx, ty, tz, shared, stream, parameters, null_mut()),
            }
        };
        if status != CUresult::CUDA_SUCCESS {
            self.check_resident(module, plan, grid)?;
        }
        status.result().map_err(|error| kernel.refuse(error.into()))
    }

    /// The entry that the plan picks, if a block can have its shared memory.
    fn planned(&self, module: &Module, plan: &Plan) -> Result<Function> {
        let function = module.functions[plan.entry];
        let shared = plan.dynamic_shared.saturating_add(function.static_shared);
        module.kernel.check_shared(shared, self.properties.max_shared).map(|()| function)
    }

    pub(super) fn check_resident(&self, module: &Module, plan: &Plan, grid: [u32; 3]) -> Result<()> {
        if !module.kernel.cooperative {
            return Ok(());
        }
        let largest = module.resident_blocks(self.planned(module, plan)?, plan.dynamic_shared, &self.properties)?;
        module.kernel.check_resident(grid, largest)
    }
}

/// Launches clusters of two blocks along x.
///
/// # Safety
/// As for `cuLaunchKernel`, on sm_90.
unsafe fn launch_in_pairs(
    function: sys::CUfunction,
    grid: [u32; 3],
    block: [u32; 3],
    shared: u32,
    stream: CUstream,
    parameters: *mut *mut c_void,
) -> CUresult {
    let mut value = sys::CUlaunchAttributeValue { pad: [0; 64] };
    (value.clusterDim.x, value.clusterDim.y, value.clusterDim.z) = (2, 1, 1);
    let id = sys::CUlaunchAttributeID::CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION;
    let mut cluster = sys::CUlaunchAttribute { id, pad: [0; 4], value };
    let config = sys::CUlaunchConfig {
        gridDimX: grid[0],
        gridDimY: grid[1],
        gridDimZ: grid[2],
        blockDimX: block[0],
        blockDimY: block[1],
        blockDimZ: block[2],
        sharedMemBytes: shared,
        hStream: stream,
        attrs: &mut cluster,
        numAttrs: 1,
    };
    // SAFETY: the caller's promise, and the configuration lives until the call returns.
    unsafe { sys::cuLaunchKernelEx(&config, function, parameters, null_mut()) }
}
