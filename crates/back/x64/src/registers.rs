//! The registers and the calling convention.
//!
//! The first six integer arguments and the callee-saved registers are System V's, so that the
//! run-time image can be plain Rust. The stack is not kept aligned, and takes no arguments.

use lectern_machine::{Reg, RegSet, Registers};

pub(crate) const RAX: Reg = Reg(0);
pub(crate) const RCX: Reg = Reg(1);
pub(crate) const RDX: Reg = Reg(2);
const RBX: Reg = Reg(3);
pub(crate) const RSP: Reg = Reg(4);
pub(crate) const RBP: Reg = Reg(5);
const RSI: Reg = Reg(6);
pub(crate) const RDI: Reg = Reg(7);
/// Never allocated, so that any instruction's expansion can use it.
pub(crate) const SCRATCH: Reg = Reg(11);
pub(crate) const FLOAT_SCRATCH: Reg = xmm(15);
/// The next free byte of the nursery, in a program that allocates.
pub(crate) const HEAP: Reg = Reg(15);

/// A narrowed file keeps both kinds of register, so both stand early here.
const GENERAL: [Reg; 14] =
    [RAX, RCX, RBX, RDX, RSI, RBP, RDI, Reg(8), Reg(12), Reg(9), Reg(13), Reg(10), Reg(14), HEAP];
const INT_ARGUMENTS: &[Reg] = &[RDI, RSI, RDX, RCX, Reg(8), Reg(9), Reg(10)];
const FLOAT_ARGUMENTS: &[Reg] = &[xmm(0), xmm(1), xmm(2), xmm(3), xmm(4), xmm(5), xmm(6), xmm(7)];

pub(crate) const fn xmm(number: u8) -> Reg {
    Reg(16 + number)
}

pub(crate) fn is_float(reg: Reg) -> bool {
    reg.0 >= 16
}

pub(crate) fn scratch_like(reg: Reg) -> Reg {
    if is_float(reg) { FLOAT_SCRATCH } else { SCRATCH }
}

pub(crate) fn file(limit: Option<usize>, allocates: bool) -> Registers {
    let reserved = if allocates { HEAP.into() } else { RegSet::EMPTY };
    let limit = limit.unwrap_or(usize::MAX);
    let general = GENERAL.into_iter().filter(|&reg| !reserved.contains(reg)).take(limit);
    Registers {
        allocatable: [general.collect(), (0..15).map(xmm).take(limit).collect()],
        callee_saved: RegSet::of(&[RBX, RBP, Reg(12), Reg(13), Reg(14), HEAP]) - reserved,
        arguments: [INT_ARGUMENTS, FLOAT_ARGUMENTS],
        result: [RAX, xmm(0)],
    }
}
