//! The register bytecode, and the tables that go with it.
//!
//! A register holds a number as `eval` does. A reference or a place is an address in the low 32
//! bits; a slice adds its length in the high 32. An `any` integer is `8n + 1`, and a function is
//! its index plus one.

use std::ops::Range;

use cranelift_entity::{EntityRef, SecondaryMap};
use lectern_ir::{FuncId, Type};
use rustc_hash::FxHashMap;

/// An index into the running function's window on the register stack. A callee's window starts at
/// the registers in which its caller puts the arguments.
pub(crate) type Reg = u32;

/// An index into [`Program::ops`].
pub(crate) type Pc = u32;

#[derive(Clone, Copy)]
pub(crate) struct Op {
    pub code: Code,
    /// For the codes that are not specialised: an `Opcode` or `Cond`, then one or two [`NUMBERS`].
    pub detail: [u8; 3],
    pub a: u32,
    pub b: u32,
    pub c: u32,
    pub d: u32,
}

pub(crate) const NUMBERS: [Type; 5] = [Type::I64, Type::I32, Type::F64, Type::F32, Type::Bool];

/// In the comments `a` to `d` are the registers that the fields name, and `#a` to `#d` the fields
/// themselves. A result always goes to `a`, and a jump always to `#d`.
#[rustfmt::skip]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Code {
    /// `a = b`.
    Move,
    /// `a` is `#b` in the low half and `#c` in the high.
    Const,
    /// `a` is the address `#b` below the top of the locals.
    Local,
    /// `a = if b { c } else { d }`.
    Select,

    // `a = b OP c`.
    Add32, Sub32, Mul32, Div32, Rem32, Shl32, Shr32, Sar32,
    Add64, Sub64, Mul64, Div64, Rem64, Shl64, Shr64, Sar64,
    And, Or, Xor,
    FAdd32, FSub32, FMul32, FDiv32, FAdd64, FSub64, FMul64, FDiv64,
    Binary, Compare,
    // The same, or a jump on overflow.
    CheckedAdd32, CheckedSub32, CheckedMul32, CheckedAdd64, CheckedSub64, CheckedMul64,
    // `a = b + #c`.
    AddImm32, AddImm64,
    // `a = OP b`.
    Unary, Trunc, BoxInt, UnboxInt, IsInt,

    // `a` from or to the address `b + #c`.
    LoadI8, LoadU8, LoadI16, LoadU16, LoadI32, LoadU32, Load64,
    Store8, Store16, Store32, Store64,
    // `a` from or to the address `b + c * #d`.
    GetI8, GetU8, GetI16, GetU16, GetI32, GetU32, Get64,
    Put8, Put16, Put32, Put64,
    /// `a = b + c * #d`.
    Element,
    /// `a` is the slice of `c` elements at `b`.
    Slice,
    SliceLength,
    /// Copies `c` elements of `#d` bytes from `b` to `a`.
    Copy,
    /// Zeroes `c` elements of `#d` bytes at `a`.
    Clear,
    /// `a` is an object of class `#b` and `#d` bytes.
    New,
    /// `a` is an object of class `#b` and `c` elements of `#d` bytes.
    NewVector,
    /// `a` is a slice of `c` elements of `#d` bytes.
    StackArray,
    StackMark,
    StackRelease,
    /// `a` is the entry for the class of `b` in class table `#c`; 0 if `b` is no object.
    ByClass,

    /// Counts a block against [`Program::steps_left`].
    Step,
    Jump,
    // Jump if `a COND b`.
    JumpEq, JumpNe, JumpLt, JumpLe, JumpULt, JumpULe,
    // Jump if `a COND #b`.
    JumpEqImm, JumpNeImm, JumpLtImm, JumpGeImm, JumpULtImm, JumpUGeImm,
    // Jump if the truth of `a COND b` is `#c`.
    JumpFloat32, JumpFloat64,
    /// Looks `a` up in switch `#b`.
    Switch,
    /// Calls function `#b`, or `b`, with its window at `#c`; the result goes to `a`.
    Call, CallValue,
    /// The same in place of this frame, with `#d` arguments.
    TailCall, TailCallValue,
    Return,
    Raise,
    Caught,
    /// Runs host primitive `#b` on the first registers.
    Host,
    /// Stops with fault `#b` of [`Program::faults`].
    Fault,
}

/// All that has been translated so far.
#[derive(Default)]
pub(crate) struct Program {
    pub ops: Vec<Op>,
    /// None if blocks are not counted.
    pub steps_left: Option<u64>,
    /// The function and source line of each op.
    pub origins: Vec<(FuncId, u32)>,
    /// By the function's index.
    pub entries: Vec<Entry>,
    /// In order of their ops.
    pub sites: Vec<Site>,
    /// The registers of a function that may hold addresses, and the positions at which they do.
    pub roots: SecondaryMap<FuncId, Vec<(Reg, Range<u32>)>>,
    pub switches: Vec<Switch>,
    /// Indexed by class number: a method's functions, or whether a class test holds.
    pub class_tables: Vec<Vec<u32>>,
    pub class_table_of: FxHashMap<(lectern_ir::Opcode, i64), u32>,
    pub faults: Vec<crate::Fault>,
}

impl Program {
    /// The site of the op before `next`, which calls, allocates or raises.
    pub(crate) fn site_before(&self, next: Pc) -> Option<&Site> {
        let index = self.sites.binary_search_by_key(&next, |site| site.pc + 1).ok()?;
        Some(&self.sites[index])
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub pc: Pc,
    /// The size of its window.
    pub registers: u32,
    /// The bytes of the locals that are not in registers.
    pub locals: u32,
}

impl Entry {
    /// It never fits on the stack, so the one test in a call also finds what needs translating.
    pub(crate) const UNTRANSLATED: Entry = Entry { pc: Pc::MAX, registers: u32::MAX, locals: 0 };
}

/// An op at which the collector or an exception may find a frame.
pub(crate) struct Site {
    pub pc: Pc,
    /// In the terms of [`Program::roots`].
    pub position: u32,
    pub handler: Option<Pc>,
}

pub(crate) struct Switch {
    /// Sorted.
    pub cases: Vec<(i64, Pc)>,
    pub default: Pc,
}

impl Switch {
    #[inline]
    pub(crate) fn target(&self, value: i64) -> Pc {
        let first = self.cases.first().map_or(0, |&(case, _)| case);
        match self.cases.get(value.wrapping_sub(first) as usize) {
            // Cases are usually consecutive.
            Some(&(case, target)) if case == value => target,
            _ => (self.cases.binary_search_by_key(&value, |&(case, _)| case))
                .map_or(self.default, |index| self.cases[index].1),
        }
    }
}

pub(crate) fn function_value(function: FuncId) -> u32 {
    function.index() as u32 + 1
}

pub(crate) fn slice(address: u32, length: u32) -> i64 {
    (u64::from(length) << 32 | u64::from(address)) as i64
}

pub(crate) fn slice_length(slice: i64) -> i64 {
    slice >> 32
}
