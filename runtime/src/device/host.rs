//! The CPU as a device: it runs each launch at once, but reports failures as a GPU does.

use std::alloc::{Layout, alloc_zeroed, dealloc};
use std::sync::{Mutex, PoisonError};

use super::{ALIGNMENT, out_of_memory, warn_unreported};
use crate::launch::{Kernel, Plan, Slots};
use crate::{Failure, Result, cpu};

/// What the largest GPUs give a block.
const MAX_SHARED_BYTES: u64 = 227 * 1024;

#[derive(Default)]
pub(crate) struct Cpu {
    unreported: Mutex<Option<Failure>>,
}

impl Cpu {
    /// # Safety
    /// The slots must be the kernel's, in this device's memory, and `plan` must come from them.
    pub(crate) unsafe fn launch(
        &self,
        kernel: &'static Kernel,
        grid: [u32; 3],
        slots: &Slots,
        plan: &Plan,
    ) -> Result<()> {
        self.report()?;
        kernel.check_shared(plan.dynamic_shared, MAX_SHARED_BYTES)?;
        if kernel.cooperative {
            kernel.check_resident(grid, cpu::max_blocks(kernel))?;
        }
        // SAFETY: the caller's promise.
        if let Err(failure) = unsafe { cpu::run(kernel, grid, slots) } {
            self.unreported.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(failure);
        }
        Ok(())
    }

    pub(crate) fn report(&self) -> Result<()> {
        let failure = self.unreported.lock().unwrap_or_else(PoisonError::into_inner).take();
        failure.map_or(Ok(()), |failure| Err(failure.into()))
    }
}

impl Drop for Cpu {
    fn drop(&mut self) {
        warn_unreported(self.report());
    }
}

/// The allocator clears memory lazily only at its natural alignment, so a larger block is aligned by hand,
/// and its own address is kept just before the aligned one.
fn layout(bytes: usize) -> Option<Layout> {
    Layout::from_size_align(bytes.checked_add(ALIGNMENT)?, align_of::<usize>()).ok()
}

/// Zeroed memory.
pub(super) fn allocate(bytes: usize) -> Result<u64> {
    // SAFETY: the size is not zero.
    let block = layout(bytes).map(|layout| unsafe { alloc_zeroed(layout) }).filter(|block| !block.is_null());
    let block = block.ok_or_else(|| out_of_memory(bytes))?;
    // SAFETY: the block is aligned for a pointer, so the step is at least one pointer and at most `ALIGNMENT`.
    unsafe {
        let start = block.add(ALIGNMENT - block.addr() % ALIGNMENT);
        start.cast::<*mut u8>().sub(1).write(block);
        Ok(start.expose_provenance() as u64)
    }
}

/// # Safety
/// `address` must come from [`allocate`] with `bytes`, and not be used again.
pub(super) unsafe fn free(address: u64, bytes: usize) {
    if let Some(layout) = layout(bytes) {
        // SAFETY: `allocate` put the block's address there.
        unsafe { dealloc(pointer(address).cast::<*mut u8>().sub(1).read(), layout) }
    }
}

pub(super) fn pointer(address: u64) -> *mut u8 {
    std::ptr::with_exposed_provenance_mut(address as usize)
}
