//! The system's allocator, but for its failure, which Rust would turn into an abort.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::{self, Write};
use std::process;

#[global_allocator]
static ALLOCATOR: Checked = Checked;

struct Checked;

// SAFETY: every call goes to `System` unchanged, and so does its result.
unsafe impl GlobalAlloc for Checked {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps this same contract.
        checked(unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        checked(unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as above.
        checked(unsafe { System.realloc(block, layout, size) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) }
    }
}

#[inline]
fn checked(block: *mut u8) -> *mut u8 {
    if block.is_null() { exhausted() } else { block }
}

/// Ends the process, and allocates nothing on the way.
#[cold]
pub(crate) fn exhausted() -> ! {
    // The lock is never given back, so a second thread that fails adds no second message.
    let mut errors = io::stderr().lock();
    let _ = errors.write_all(
        b"error: lectern ran out of memory; raise the limit on memory, or split the program\n",
    );
    process::exit(1)
}
