//! Queues a kernel.

use std::ptr::null_mut;
use std::sync::atomic::Ordering;

use cudarc::driver::sys::{self, CUresult, CUstream};

use super::module::{Function, Module};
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
        let function = self.planned(module, plan)?.handle;
        let context = resources.mailbox.context(kernel);
        let parameters = slots.with_last(&context);
        let ([x, y, z], [tx, ty, tz], shared) = (grid, kernel.block, plan.dynamic_shared as u32);
        // SAFETY: the caller's promise. The driver copies the parameters before it returns.
        let status = unsafe {
            match kernel.cooperative {
                true => sys::cuLaunchCooperativeKernel(function, x, y, z, tx, ty, tz, shared, stream, parameters),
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
