//! x86-64 instructions as data: their operands, and the lines of a function's assembly.

mod assemble;
mod encode;
mod mnemonics;
#[cfg(test)]
mod oracle;
mod print;

use lectern_ir::{Cond, Opcode, Pos};
use lectern_machine::Reg;

pub(crate) use assemble::{Assembled, Assembler, FUNCTION_ALIGNMENT};
pub(crate) use mnemonics::Mnemonic;
use mnemonics::{Avx, Form};
pub(crate) use print::{lines, link_name, listing, register};

/// A place in one function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Label(pub u32);

/// An address that is known only once the program is linked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Link {
    /// What a constant of the IR names.
    Ir(Opcode, u32),
    Label(Label),
    Runtime(Runtime),
    /// The area for arguments that find no register.
    Overflow,
}

/// What generated code uses of the run-time image, besides the host primitives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Runtime {
    Start,
    Refill,
    Remember,
    Raise,
    HeapLimit,
    StackLimit,
    Exception,
}

impl Runtime {
    /// In order. The image's symbols are these after `lectern_`.
    pub(crate) const NAMES: [&str; 7] =
        ["start", "refill", "remember", "raise", "heap_limit", "stack_limit", "exception"];
}

/// `link + displacement + base + (index << shift)`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Mem {
    pub base: Option<Reg>,
    pub index: Option<Reg>,
    pub shift: u8,
    pub displacement: i32,
    pub link: Option<Link>,
}

impl Mem {
    pub(crate) fn at(base: Reg, displacement: i32) -> Mem {
        Mem { base: Some(base), displacement, ..Mem::default() }
    }

    pub(crate) fn of(link: Link) -> Mem {
        Mem { link: Some(link), ..Mem::default() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Arg {
    None,
    Reg(Reg),
    Mem(Mem),
    Imm(i64),
    /// An address plus a displacement, as an immediate or as the target of a call or jump.
    Address(Link, i32),
}

impl Arg {
    pub(crate) fn mentions(self, reg: Reg) -> bool {
        match self {
            Arg::Reg(own) => own == reg,
            Arg::Mem(mem) => mem.base == Some(reg) || mem.index == Some(reg),
            _ => false,
        }
    }
}

impl From<Reg> for Arg {
    fn from(reg: Reg) -> Arg {
        Arg::Reg(reg)
    }
}

impl From<Mem> for Arg {
    fn from(mem: Mem) -> Arg {
        Arg::Mem(mem)
    }
}

impl From<i64> for Arg {
    fn from(value: i64) -> Arg {
        Arg::Imm(value)
    }
}

/// 8, 16, 32 or 64 bits. For floats, `L` is single and `Q` is double precision.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Size {
    B,
    W,
    L,
    Q,
}

/// A condition on the flags, by its number in the encoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Cc(u8);

impl Cc {
    pub(crate) const OVERFLOW: Cc = Cc(0);
    pub(crate) const CARRY: Cc = Cc(2);
    pub(crate) const PARITY: Cc = Cc(10);

    pub(crate) fn of(cond: Cond) -> Cc {
        Cc([4, 5, 12, 14, 15, 13, 2, 6, 7, 3][cond as usize])
    }

    pub(crate) fn negated(self) -> Cc {
        Cc(self.0 ^ 1)
    }

    fn name(self) -> &'static str {
        ["o", "no", "b", "ae", "e", "ne", "be", "a", "s", "ns", "p", "np", "l", "ge", "le", "g"]
            [self.0 as usize]
    }
}

/// One instruction, with the destination first.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Asm {
    pub mnemonic: Mnemonic,
    pub size: Size,
    /// For `set` and `cmov`.
    pub cc: Cc,
    pub args: [Arg; 3],
}

impl Asm {
    pub(crate) fn new<const N: usize>(mnemonic: Mnemonic, size: Size, given: [Arg; N]) -> Asm {
        let args = std::array::from_fn(|index| given.get(index).copied().unwrap_or(Arg::None));
        Asm { mnemonic, size, cc: Cc::OVERFLOW, args }
    }
}

/// A line of a function's assembly.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Item {
    Inst(Asm),
    Label(Label),
    /// To a label, always or on a condition. The assembler chooses its length.
    Jump(Option<Cc>, Label),
    /// Pads to a multiple of this many bytes.
    Align(u8),
    Bits(i64),
    /// A jump table's entry.
    Entry(Label),
    /// Follows a call from this position, which a backtrace may pass.
    Called(Pos),
    /// The code that follows comes from this line of this file.
    Line {
        file: u32,
        line: u32,
    },
}
