//! x86-64 instructions as data, with one table that the encoder and the printer both read.

mod assemble;
mod encode;
#[cfg(test)]
mod oracle;
mod print;

use lectern_ir::{Cond, Opcode};
use lectern_machine::Reg;

pub(crate) use assemble::{Assembled, Assembler, FUNCTION_ALIGNMENT};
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

/// The families of encodings. The number is the opcode, or its extension in the ModRM byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Form {
    /// Register or memory, with a register, memory or an immediate.
    Arithmetic(u8),
    Move,
    Test,
    /// A register and a register or memory; or those and an immediate.
    Multiply,
    /// A register from a register or memory of the given size, or if none of the same size.
    Load(&'static [u8], Option<Size>),
    /// One register or memory.
    Unary(u8),
    /// By an immediate or by `cl`.
    Shift(u8),
    /// BMI2's, by any register; the number is the implied prefix.
    FreeShift(u8),
    BitTest,
    Set,
    ConditionalMove,
    Stack(u8),
    /// The opcode for a direct target, and the extension for an indirect one.
    Transfer(u8, u8),
    /// No operands; one name for each of the sizes `L` and `Q`.
    Bare(&'static [u8], &'static str),
    /// A scalar float from a float or memory. With three operands, it is AVX's form.
    Scalar(u8),
    /// `movss` and `movsd`, to or from memory.
    ScalarMove,
    /// The same as `Scalar`, but with the prefixes of packed operations.
    Packed(u8),
    /// `cmpeqss` and `cmpeqsd`.
    ScalarEqual,
    /// Between a float, whose size the prefix gives, and an integer of the instruction's size.
    Convert(u8, u8),
    /// `movd` and `movq`, between a general register or memory and a float register.
    BitMove,
}

macro_rules! mnemonics {
    ($($mnemonic:ident $name:literal $form:expr;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Mnemonic { $($mnemonic),* }

        impl Mnemonic {
            #[cfg(test)]
            const ALL: &[Mnemonic] = &[$(Mnemonic::$mnemonic),*];

            /// The stem of its name, and its encoding.
            fn row(self) -> (&'static str, Form) {
                use Form::*;
                const ROWS: &[(&str, Form)] = &[$(($name, $form)),*];
                ROWS[self as usize]
            }
        }
    };
}

mnemonics! {
    Add        "add"        Arithmetic(0);
    Or         "or"         Arithmetic(1);
    And        "and"        Arithmetic(4);
    Sub        "sub"        Arithmetic(5);
    Xor        "xor"        Arithmetic(6);
    Cmp        "cmp"        Arithmetic(7);
    Mov        "mov"        Move;
    Test       "test"       Form::Test;
    Imul       "imul"       Multiply;
    Lea        "lea"        Load(&[0x8D], None);
    Movzb      "movzb"      Load(&[0x0F, 0xB6], Some(Size::B));
    Movzw      "movzw"      Load(&[0x0F, 0xB7], Some(Size::W));
    Movsb      "movsb"      Load(&[0x0F, 0xBE], Some(Size::B));
    Movsw      "movsw"      Load(&[0x0F, 0xBF], Some(Size::W));
    Movsl      "movsl"      Load(&[0x63], Some(Size::L));
    Not        "not"        Unary(2);
    Neg        "neg"        Unary(3);
    MulWide    "mul"        Unary(4);
    ImulWide   "imul"       Unary(5);
    Div        "div"        Unary(6);
    Idiv       "idiv"       Unary(7);
    Shl        "shl"        Shift(4);
    Shr        "shr"        Shift(5);
    Sar        "sar"        Shift(7);
    Shlx       "shlx"       FreeShift(1);
    Sarx       "sarx"       FreeShift(2);
    Shrx       "shrx"       FreeShift(3);
    Bt         "bt"         BitTest;
    Set        "set"        Form::Set;
    Cmov       "cmov"       ConditionalMove;
    Push       "push"       Stack(0x50);
    Pop        "pop"        Stack(0x58);
    Call       "call"       Transfer(0xE8, 2);
    Jmp        "jmp"        Transfer(0xE9, 4);
    Ret        "ret"        Bare(&[0xC3], "");
    Trap       "ud2"        Bare(&[0x0F, 0x0B], "");
    ExtendSign "cltd"       Bare(&[0x99], "cqto");
    FAdd       "adds"       Scalar(0x58);
    FMul       "muls"       Scalar(0x59);
    FSub       "subs"       Scalar(0x5C);
    FMin       "mins"       Scalar(0x5D);
    FDiv       "divs"       Scalar(0x5E);
    FMax       "maxs"       Scalar(0x5F);
    FSqrt      "sqrts"      Scalar(0x51);
    FResize    "cvts"       Scalar(0x5A);
    FMov       "movs"       ScalarMove;
    FCopy      "movap"      Packed(0x28);
    FAnd       "andp"       Packed(0x54);
    FXor       "xorp"       Packed(0x57);
    FCmp       "ucomis"     Packed(0x2E);
    FEqual     "cmpeqs"     ScalarEqual;
    IntToF32   "cvtsi2ss"   Convert(0xF3, 0x2A);
    IntToF64   "cvtsi2sd"   Convert(0xF2, 0x2A);
    F32ToInt   "cvttss2si"  Convert(0xF3, 0x2C);
    F64ToInt   "cvttsd2si"  Convert(0xF2, 0x2C);
    MovBits    "mov"        BitMove;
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
    /// The code that follows comes from this line of this file.
    Line {
        file: u32,
        line: u32,
    },
}
