//! The operations that tiles stand for, and their operands. Most become one instruction, or one
//! after a move; `emit` spells them out once registers are known.

use lectern_ir::{Cond, Function, Opcode, Shape, Type, Value};
use lectern_machine::{Capture, Constant, Operand, RegSet, Selector, Tie, Traits};

use crate::asm::{Mnemonic, Size};
use crate::registers::{RAX, RDX};
use crate::tiles::{Symbol, X64, is_immediate};

/// How a tile's operation follows from the instruction at its root.
#[derive(Clone, Copy)]
pub(crate) enum Action {
    Binary,
    Unary,
    ReadByte,
    Lea,
    Negate,
    MinMax,
    Test,
    JumpTable,
    Store,
    Update,
    Lanes,
    Special,
}

/// How the flags are set, from the next two operands.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Test {
    /// `cmp`, `test` or `ucomis`.
    pub mnemonic: Mnemonic,
    pub size: Size,
    pub cond: Cond,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum X64Op {
    /// Integer or float arithmetic in two-address form.
    Binary(Mnemonic, Size),
    /// The same, then a failure on overflow.
    Checked(Mnemonic, Size),
    Shift(Mnemonic, Size),
    Negate(Size),
    Divide {
        is_signed: bool,
        wants_remainder: bool,
        size: Size,
    },
    MultiplyHigh(Mnemonic),
    /// One instruction from the operand to the result.
    Unary(Mnemonic, Size),
    /// The same, for one that would otherwise wait for the old upper half of its result.
    Partial(Mnemonic, Size),
    /// Flips or clears a float's sign.
    Sign(Mnemonic, Size),
    FloatToInt {
        from: Size,
        to: Size,
    },
    /// One instruction from the second operand to the first.
    Store(Mnemonic, Size),
    Set(Test),
    Select(Test),
    Branch(Test),
    Check(Test),
    /// The value, then the cases.
    JumpTable(Size),
    /// With the length of a vector.
    Allocate(Shape, u32),
    Barrier,
    Caught,
    /// One of the IR's operations on lanes, with the shape of a lane.
    Lanes(Opcode, Shape),
}

impl X64Op {
    /// The latencies are those of recent AMD and Intel cores, roughly.
    pub(crate) fn traits(self) -> Traits {
        use {Mnemonic::*, X64Op::*};
        let latency = match self {
            Divide { .. } | Binary(FDiv, _) | Partial(FSqrt, _) => 13,
            Partial(..) | FloatToInt { .. } | MultiplyHigh(_) => 4,
            Binary(Imul | FAdd | FSub | FMul, _) | Checked(Imul, _) => 3,
            Lanes(Opcode::LanesDiv | Opcode::LanesSqrt, _) => 13,
            Lanes(Opcode::LanesMul, _) | Lanes(_, Shape::F32 | Shape::F64) => 3,
            X64Op::Set(_) | Select(_) => 2,
            _ => 1,
        };
        let tie = match self {
            Binary(Sub, _) | Checked(Sub, _) | Shift(..) | Negate(_) | Sign(..) => Tie::First,
            Binary(..) | Checked(..) | Select(_) | Unary(Mov, _) => Tie::Any,
            _ => Tie::None,
        };
        let fixed = match self {
            Divide { wants_remainder: false, .. } => Some((RAX, RAX)),
            Divide { .. } | MultiplyHigh(_) => Some((RDX, RAX)),
            _ => None,
        };
        let clobbers = if fixed.is_some() { RegSet::of(&[RAX, RDX]) } else { RegSet::EMPTY };
        Traits { latency, tie, clobbers, fixed, collects: matches!(self, Allocate(..)) }
    }
}

/// An address is an [`Operand::Form`] with these bits and its shift, then its displacement and the
/// registers that it has.
pub(crate) const HAS_BASE: u32 = 4;
pub(crate) const HAS_INDEX: u32 = 8;

pub(crate) fn build(
    selector: &mut Selector<X64>,
    action: Action,
    root: Value,
    captures: &[Capture<X64>],
) -> X64Op {
    let (function, inst) = (selector.function, &selector.function[root]);
    push_operands(selector, captures);
    let size = size_of(inst.ty);
    match (action, inst.op) {
        (Action::Binary, op) => binary(op, size),
        (Action::Unary, Opcode::Read) => X64Op::Unary(access(inst.handle()).0, size),
        (Action::Unary, op) => unary(op, function[inst.args[0]].ty, inst.ty),
        (Action::Lanes, op) => X64Op::Lanes(op, inst.handle()),
        (Action::Lea, _) => X64Op::Unary(Mnemonic::Lea, size),
        (Action::Negate, _) => X64Op::Negate(size),
        (Action::MinMax, _) if function[inst.args[0]].cond() == Cond::Lt => {
            X64Op::Binary(Mnemonic::FMin, size)
        }
        (Action::ReadByte, _) => X64Op::Unary(Mnemonic::Movzb, Size::B),
        (Action::MinMax, _) => X64Op::Binary(Mnemonic::FMax, size),
        (Action::Test, Opcode::Branch) => X64Op::Branch(test(function, captures)),
        (Action::Test, Opcode::Check) => X64Op::Check(test(function, captures)),
        (Action::Test, Opcode::Select) => X64Op::Select(test(function, captures)),
        (Action::Test, _) => X64Op::Set(test(function, captures)),
        (Action::JumpTable, _) => {
            inst.args[1..]
                .iter()
                .for_each(|&case| selector.push(Operand::Const(Constant::Int(function[case].imm))));
            X64Op::JumpTable(size_of(function[inst.args[0]].ty))
        }
        (Action::Store | Action::Update, _) => {
            let (stored, (_, size)) = (&function[inst.args[1]], access(inst.handle()));
            let mnemonic = match (action, stored.op) {
                (Action::Update, Opcode::Add) => Mnemonic::Add,
                (Action::Update, _) => Mnemonic::Sub,
                _ if stored.ty.is_float() => Mnemonic::FMov,
                _ => Mnemonic::Mov,
            };
            X64Op::Store(mnemonic, size)
        }
        (Action::Special, Opcode::Allocate) => {
            let length = inst.args.first().and_then(|&length| function.bits_of(length));
            X64Op::Allocate(inst.handle(), length.unwrap_or(0) as u32)
        }
        (Action::Special, Opcode::Barrier) => {
            if let Some(&value) = inst.args.get(1) {
                let value = selector.reg(value);
                selector.push(value);
            }
            X64Op::Barrier
        }
        (Action::Special, _) => X64Op::Caught,
    }
}

fn size_of(ty: Type) -> Size {
    if ty.bits() == 64 { Size::Q } else { Size::L }
}

/// The instruction that reads a shape, and the shape's size.
fn access(shape: Shape) -> (Mnemonic, Size) {
    match shape {
        Shape::BOOL | Shape::U8 => (Mnemonic::Movzb, Size::B),
        Shape::I8 => (Mnemonic::Movsb, Size::B),
        Shape::U16 => (Mnemonic::Movzw, Size::W),
        Shape::I16 => (Mnemonic::Movsw, Size::W),
        Shape::I32 => (Mnemonic::Mov, Size::L),
        Shape::F32 => (Mnemonic::FMov, Size::L),
        Shape::F64 => (Mnemonic::FMov, Size::Q),
        _ => (Mnemonic::Mov, Size::Q),
    }
}

fn binary(op: Opcode, size: Size) -> X64Op {
    use {Mnemonic as M, X64Op::*};
    match op {
        Opcode::Add => Binary(M::Add, size),
        Opcode::Sub => Binary(M::Sub, size),
        Opcode::Mul => Binary(M::Imul, size),
        Opcode::And => Binary(M::And, size),
        Opcode::Or => Binary(M::Or, size),
        Opcode::Xor => Binary(M::Xor, size),
        Opcode::FAdd => Binary(M::FAdd, size),
        Opcode::FSub => Binary(M::FSub, size),
        Opcode::FMul => Binary(M::FMul, size),
        Opcode::FDiv => Binary(M::FDiv, size),
        Opcode::CheckedAdd => Checked(M::Add, size),
        Opcode::CheckedSub => Checked(M::Sub, size),
        Opcode::CheckedMul => Checked(M::Imul, size),
        Opcode::Shl => Shift(M::Shl, size),
        Opcode::Shr => Shift(M::Shr, size),
        Opcode::Sar | Opcode::SarExact => Shift(M::Sar, size),
        Opcode::MulHigh => MultiplyHigh(M::ImulWide),
        Opcode::UMulHigh => MultiplyHigh(M::MulWide),
        _ => Divide {
            is_signed: matches!(op, Opcode::Div | Opcode::Rem),
            wants_remainder: matches!(op, Opcode::Rem | Opcode::URem),
            size,
        },
    }
}

fn unary(op: Opcode, from: Type, to: Type) -> X64Op {
    use {Mnemonic as M, X64Op::*};
    let size = size_of(from);
    match op {
        Opcode::Sext => Unary(M::Movsl, Size::Q),
        Opcode::Sext8 => Unary(M::Movsb, size),
        Opcode::Sext16 => Unary(M::Movsw, size),
        Opcode::Bitcast => Unary(M::MovBits, size),
        Opcode::IntToFloat if to == Type::F32 => Partial(M::IntToF32, size),
        Opcode::IntToFloat => Partial(M::IntToF64, size),
        Opcode::FloatResize => Partial(M::FResize, size),
        Opcode::FSqrt => Partial(M::FSqrt, size),
        Opcode::FloatToInt => FloatToInt { from: size, to: size_of(to) },
        Opcode::FNeg => Sign(M::FXor, size),
        Opcode::FAbs => Sign(M::FAnd, size),
        _ => Unary(M::Mov, Size::L),
    }
}

/// The captures start with the condition, and the next one tells its kind.
fn test(function: &Function, captures: &[Capture<X64>]) -> Test {
    let (compare, (kind, first)) = (&function[captures[0].1], captures[1]);
    let size = size_of(function[first].ty);
    let (mnemonic, size, cond) = match (kind, compare.op) {
        (Symbol::Flag, _) => (Mnemonic::Cmp, size, Cond::Ne),
        (Symbol::FlagInMemory, _) => (Mnemonic::Cmp, Size::B, Cond::Ne),
        (Symbol::Signs, _) => (Mnemonic::VTest, Size::L, Cond::Ne),
        (Symbol::Masked, _) => (Mnemonic::Test, size, compare.cond()),
        (_, Opcode::FCmp) => (Mnemonic::FCmp, size, compare.cond()),
        _ => (Mnemonic::Cmp, size, compare.cond()),
    };
    Test { mnemonic, size, cond }
}

fn push_operands(selector: &mut Selector<X64>, mut captures: &[Capture<X64>]) {
    use Symbol::*;
    let zero = Operand::Const(Constant::Int(0));
    while let [(symbol, value), rest @ ..] = captures {
        captures = match symbol {
            Address | Origin | Base | Index => push_address(selector, captures),
            FlagInMemory => {
                let rest = push_address(selector, rest);
                selector.push(zero);
                rest
            }
            _ => rest,
        };
        let operand = match symbol {
            RegOrImm if is_immediate(&selector.function[*value]) => selector.any(*value),
            Reg | RegOrImm | Masked | Signs => selector.reg(*value),
            Any | Imm | Flag => selector.any(*value),
            _ => continue,
        };
        selector.push(operand);
        match symbol {
            Flag => selector.push(zero),
            Signs => selector.push(operand),
            _ => {}
        }
    }
}

/// Gathers the parts of the address that the captures start with, and gives the rest of them.
fn push_address<'c>(
    selector: &mut Selector<X64>,
    captures: &'c [Capture<X64>],
) -> &'c [Capture<X64>] {
    let (mut form, mut distance, mut fixed, mut registers, mut taken) = (0, 0, None, [None; 2], 0);
    for &(symbol, value) in captures {
        let has_origin = fixed.is_some() || registers[0].is_some();
        match symbol {
            Symbol::Address | Symbol::Origin if !has_origin => {}
            Symbol::Scaled => {}
            Symbol::Base => (registers[0], form) = (Some(selector.reg(value)), form | HAS_BASE),
            Symbol::Index => (registers[1], form) = (Some(selector.reg(value)), form | HAS_INDEX),
            Symbol::Shift => form |= selector.function[value].imm as u32,
            Symbol::Displacement => distance += selector.function[value].imm,
            Symbol::Static => fixed = selector.constant(value),
            _ => break,
        }
        taken += 1;
    }
    selector.push(Operand::Form(form));
    selector.push(Operand::Const(match fixed {
        Some(Constant::Address { op, index, .. }) => {
            Constant::Address { op, index, offset: distance as i32 }
        }
        _ => Constant::Int(distance),
    }));
    registers.into_iter().flatten().for_each(|register| selector.push(register));
    &captures[taken..]
}
