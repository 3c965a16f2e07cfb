//! The run-time image. It has one thread and no libc, and lays out its own address space:
//!
//! ```text
//! 0x400000  this image       0x1000000  the program's code, tables and globals
//! below 32 GiB  the stack    33 GiB  stack arrays      64 and 128 GiB  the old generation
//! 256 GiB  large objects     1 TiB  the nursery
//! ```
//!
//! Nearly all of it works on raw addresses that generated code vouches for. [`system::word`] and
//! [`system::table`] are the two doors to that memory.

#![no_std]
#![no_main]
#![warn(clippy::undocumented_unsafe_blocks)]

#[expect(dead_code, reason = "only the back end writes tables")]
#[path = "../src/abi.rs"]
mod abi;
mod backtrace;
mod heap;
mod io;
mod layout;
mod maths;
mod stack;
mod stubs;
mod system;

use abi::Program;
use system::{Global, MIB};

static PROGRAM: Global<usize> = Global::new(0);

fn program() -> &'static Program {
    system::table(*PROGRAM.get())
}

/// Prepares everything, and gives the top of the program's stack.
extern "sysv64" fn start(descriptor: usize, process_stack: usize) -> usize {
    *PROGRAM.get() = descriptor;
    io::start(process_stack);
    let program = program();
    if program.needs_v3 != 0 && !has_v3() {
        io::fail("this program needs an x86-64-v3 processor; build it again with `--cpu x86-64`");
    }
    let (globals, size) = (program.globals as usize, program.globals_size as usize);
    if system::map(globals, size.max(1)).is_none() {
        io::fail("there is not enough memory for the program's globals");
    }
    if size >= 4 * MIB {
        system::prefer_huge_pages(globals, size);
    }
    stack::map()
}

/// Every processor with AVX2 and BMI2 has the rest of the level too.
fn has_v3() -> bool {
    use core::arch::x86_64::{__cpuid, __cpuid_count};
    const AVX2_AND_BMI2: u32 = 1 << 5 | 1 << 8;
    __cpuid_count(7, 0).ebx & AVX2_AND_BMI2 == AVX2_AND_BMI2 && __cpuid(0).eax >= 7
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    io::fault("the run-time library broke one of its own rules")
}
