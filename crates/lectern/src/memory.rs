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

/// A function's IR is made on one thread and replaced on another. With a heap for each thread, what
/// one frees the other cannot use, and a large build takes half as much memory again.
pub(crate) fn share_one_heap() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it only sets a parameter of the allocator, and no other thread has started.
    unsafe {
        nix::libc::mallopt(nix::libc::M_ARENA_MAX, 1);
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
