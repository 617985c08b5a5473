//! Queues a kernel.

use std::collections::btree_map::Entry;
use std::sync::atomic::Ordering;

use cudarc::driver::DriverError;

use super::Gpu;
use super::call::{Call, Manner};
use super::mailbox::Mailbox;
use super::module::{Function, Module};
use super::tensor_map::Encoded;
use super::tiles::words_needed;
use crate::Result;
use crate::launch::{Kernel, Plan, Slots};

impl Gpu {
    pub(crate) fn load(&self, kernel: &'static Kernel) -> Result<()> {
        self.enter()?;
        let is_loaded = self.shared().modules.contains_key(&kernel.key());
        // Under the lock, threads that start together load it once.
        if !is_loaded && let Entry::Vacant(entry) = self.exclusive().modules.entry(kernel.key()) {
            entry.insert(Module::load(kernel, &self.properties)?);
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
        loop {
            let resources = self.without_failure()?;
            if let Some(module) = resources.modules.get(&kernel.key()) {
                if kernel.print.is_some() {
                    self.printed.store(true, Ordering::Relaxed);
                }
                // SAFETY: the caller's promise, and the stream is this device's.
                let queued =
                    unsafe { self.describe(module, &resources.mailbox, grid, slots, plan, |call| call.queue(stream)) };
                return queued.or_else(|error| self.check_resident(module, plan, grid).and(Err(error)));
            }
            drop(resources);
            self.load(kernel)?;
        }
    }

    /// Hands `send` the launch in the driver's terms.
    ///
    /// # Safety
    /// As for [`Self::launch`].
    #[inline]
    pub(super) unsafe fn describe(
        &self,
        module: &Module,
        mailbox: &Mailbox,
        grid: [u32; 3],
        slots: &mut Slots,
        plan: &Plan,
        send: impl FnOnce(&Call) -> Result<(), DriverError>,
    ) -> Result<()> {
        let (kernel, context) = (module.kernel, mailbox.context(module.kernel));
        let function = self.planned(module, plan)?;
        let manner = if kernel.cooperative {
            Manner::Cooperative
        } else if function.starts_early {
            Manner::Early { in_pairs: kernel.pairs_blocks && grid[0].is_multiple_of(2) }
        } else {
            Manner::Plain
        };
        let shared = plan.dynamic_shared as u32;
        let sent = if kernel.tensor_maps.is_empty() {
            send(&Call { function, grid, shared, manner, places: slots.with_last(&context) })
        } else {
            // SAFETY: the slots are the kernel's.
            let encode = |map| unsafe { Encoded::new(map, slots, self.has_wgmma()) };
            let maps = Vec::from_iter(kernel.tensor_maps.iter().map(encode));
            let places = Vec::from_iter(slots.with_last(&context).iter().copied().chain(Encoded::parameters(&maps)));
            send(&Call { function, grid, shared, manner, places: &places })
        };
        sent.map_err(|error| kernel.refuse(error.into()))
    }

    /// The entry that the plan picks, if a block can have its shared memory.
    #[inline]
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
