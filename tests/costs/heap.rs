//! Counts allocations by thread, since tests run side by side.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

#[derive(Clone, Copy, Default)]
pub(super) struct Usage {
    pub(super) allocations: usize,
    pub(super) peak_bytes: isize,
    live_bytes: isize,
}

thread_local!(static USAGE: Cell<Usage> = Cell::default());

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn record(allocations: usize, bytes: isize) {
    USAGE.with(|usage| {
        let old = usage.get();
        let live_bytes = old.live_bytes + bytes;
        let peak_bytes = old.peak_bytes.max(live_bytes);
        usage.set(Usage { allocations: old.allocations + allocations, peak_bytes, live_bytes });
    });
}

// SAFETY: the system's allocator does the work. The provided `realloc` and `alloc_zeroed` call these two.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        record(1, layout.size() as isize);
        // SAFETY: the contract is the caller's.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        record(0, -(layout.size() as isize));
        // SAFETY: the contract is the caller's.
        unsafe { System.dealloc(block, layout) }
    }
}

pub(super) fn used_by(work: impl FnOnce()) -> Usage {
    USAGE.take();
    work();
    USAGE.get()
}
