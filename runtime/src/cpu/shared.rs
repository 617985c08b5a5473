//! The shared memory of a block.

use super::fault::{At, fail};
use super::pointer::Slice;
use std::alloc::{Layout, alloc_zeroed, dealloc};
use std::cell::RefCell;

/// One allocation for each `#[shared]` declaration, made when a thread first meets it and reused by later blocks.
#[derive(Default)]
pub(super) struct SharedMemory(RefCell<Vec<Option<Allocation>>>);

struct Allocation {
    start: *mut u8,
    layout: Layout,
}

impl SharedMemory {
    /// The elements of the declaration numbered `index`.
    ///
    /// # Safety
    ///
    /// `T` must be plain data and the same for each call with this `index`. The result must not outlive the block.
    pub unsafe fn declare<T>(&self, index: usize, len: usize, site: At) -> Slice<T> {
        // One more byte, since an allocation cannot be empty.
        let layout = Layout::array::<T>(len).and_then(|array| array.extend_packed(Layout::new::<u8>()));
        let Some(start) = layout.ok().and_then(|layout| self.allocation(index, layout)) else {
            fail("there is not enough memory for this shared array", site)
        };
        // SAFETY: the allocation holds `len` elements, and any bits are valid plain data.
        unsafe { Slice::new(start.cast(), len) }
    }

    fn allocation(&self, index: usize, layout: Layout) -> Option<*mut u8> {
        let mut allocations = self.0.borrow_mut();
        if allocations.len() <= index {
            allocations.resize_with(index + 1, || None);
        }
        if allocations[index].is_none() {
            // SAFETY: the layout is not empty.
            let start = unsafe { alloc_zeroed(layout) };
            allocations[index] = (!start.is_null()).then(|| Allocation { start, layout });
        }
        allocations[index].as_ref().filter(|allocation| allocation.layout == layout).map(|allocation| allocation.start)
    }

    /// Zeroes it for the next block.
    pub fn clear(&mut self) {
        for allocation in self.0.get_mut().iter().flatten() {
            // SAFETY: these are the bytes that were allocated, and no thread of the last block is left.
            unsafe { allocation.start.write_bytes(0, allocation.layout.size()) }
        }
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        // SAFETY: it was allocated with this layout.
        unsafe { dealloc(self.start, self.layout) }
    }
}
