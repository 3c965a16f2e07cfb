//! The tree patterns of x86-64.
//!
//! An `i32` or a `bool` always has the rest of its register zero, as 32-bit instructions leave it.
//! So extending with zeros is free, and an index can go straight into an address.

use lectern_ir::{self as ir, Cond, Flags, Function, Opcode, Shape, Value};
use lectern_machine::{Capture, Selector, Target, Tile, Traits, tiles};

use crate::operations::{Action, X64Op};
use Symbol::*;

pub(crate) struct X64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Symbol {
    // Sets of subtiles.
    Address,
    Origin,
    Scaled,
    /// A read of a whole register's worth.
    Load,
    LoadLanes,
    Condition,
    // Leaves that are operands.
    Reg,
    /// A register, a slot or a constant.
    Any,
    Imm,
    RegOrImm,
    // Leaves that are parts of an address.
    Base,
    Index,
    Shift,
    Displacement,
    Static,
    // Leaves that give no operand.
    Zero,
    Same,
    // Leaves that tell which kind of condition it is.
    Masked,
    Flag,
    FlagInMemory,
    Signs,
}

impl Target for X64 {
    type Op = X64Op;
    type Symbol = Symbol;
    type Action = Action;

    #[rustfmt::skip]
    fn tiles(op: Opcode) -> &'static [Tile<X64>] {
        use Action::*;
        match op {
            Opcode::Add => tiles! {
                lea_scaled_displaced: (_ (Add Base (Shl Index Shift)) Displacement), cost 1 => Lea;
                lea_shifted:          (_ (Shl Index Shift) Displacement),           cost 1 => Lea;
                lea_scaled:           (_ Base (Shl Index Shift)),                   cost 1 => Lea;
                add_load:             (_ Any Load),                                 cost 2 => Binary;
                add:                  (_ Any Any),                                  cost 1 => Binary;
            },
            Opcode::Sub => tiles! {
                sub_load:  (_ Any Load), cost 2 => Binary;
                negate:    (_ Zero Any), cost 1 => Negate;
                sub:       (_ Any Any),  cost 1 => Binary;
            },
            Opcode::And => tiles! {
                read_low_byte: (_ (Read Address)) if masks_a_byte, cost 1 => ReadByte;
                and_load:      (_ Any Load),                       cost 2 => Binary;
                and:           (_ Any Any),                        cost 1 => Binary;
            },
            Opcode::Mul | Opcode::Or | Opcode::Xor
            | Opcode::CheckedAdd | Opcode::CheckedSub | Opcode::CheckedMul
            | Opcode::FAdd | Opcode::FSub | Opcode::FMul | Opcode::FDiv => tiles! {
                binary_load: (_ Any Load), cost 2 => Binary;
                binary:      (_ Any Any),  cost 1 => Binary;
            },
            Opcode::Shl | Opcode::Shr | Opcode::Sar | Opcode::SarExact => tiles! {
                shift: (_ Any RegOrImm), cost 1 => Binary;
            },
            Opcode::Div | Opcode::Rem | Opcode::UDiv | Opcode::URem => tiles! {
                divide: (_ Any Any), cost 12 => Binary;
            },
            Opcode::MulHigh | Opcode::UMulHigh => tiles! {
                multiply_high: (_ Any Reg), cost 4 => Binary;
            },
            Opcode::Sext | Opcode::FloatResize | Opcode::IntToFloat => tiles! {
                convert_load: (_ Load), cost 2 => Unary;
                convert:      (_ Reg),  cost 1 => Unary;
            },
            Opcode::Zext | Opcode::Trunc | Opcode::Sext8 | Opcode::Sext16 | Opcode::Bitcast
            | Opcode::FloatToInt | Opcode::FNeg | Opcode::FAbs | Opcode::FSqrt => tiles! {
                unary: (_ Reg), cost 1 => Unary;
            },
            Opcode::Cmp | Opcode::FCmp => tiles! { set: Condition, cost 3 => Test; },
            Opcode::Select => tiles! {
                min_max: (_ (FCmp Reg Reg)) if is_min_or_max, cost 2 => MinMax;
                select:  (_ Condition Any Any),               cost 3 => Test;
            },
            Opcode::Branch | Opcode::Check => tiles! { compare_and_jump: (_ Condition), cost 1 => Test; },
            Opcode::Switch => tiles! { jump_table: (_ Any), cost 4 => JumpTable; },
            Opcode::Offset => tiles! {
                lea_displaced: (_ Address Displacement), cost 1 => Lea;
                lea_indexed:   (_ Origin Scaled),        cost 1 => Lea;
            },
            Opcode::Read => tiles! { read: (_ Address), cost 1 => Unary; },
            Opcode::Write => tiles! {
                add_to_memory: (_ Address (Add (Read Same) RegOrImm)) if updates, cost 2 => Update;
                sub_in_memory: (_ Address (Sub (Read Same) RegOrImm)) if updates, cost 2 => Update;
                write:         (_ Address RegOrImm),                              cost 1 => Store;
            },
            Opcode::Barrier => tiles! { barrier: (_ Address), cost 1 => Special; },
            Opcode::Allocate | Opcode::Caught => tiles! { special: (_), cost 1 => Special; },
            Opcode::Splat => tiles! {
                splat_load: (_ Load), cost 1 => Lanes;
                splat:      (_ Any),  cost 2 => Lanes;
            },
            Opcode::LaneNumbers | Opcode::EndLanes => tiles! { lanes_special: (_), cost 1 => Lanes; },
            Opcode::AnyLane => tiles! { set_any_lane: Condition, cost 3 => Test; },
            Opcode::ReadLanes => tiles! {
                read_masked: (_ Address Reg) if has_mask, cost 1 => Lanes;
                read_lanes:  (_ Address),                 cost 1 => Lanes;
            },
            Opcode::WriteLanes => tiles! {
                write_masked: (_ Address Reg Reg) if has_mask, cost 1 => Lanes;
                write_lanes:  (_ Address Reg),                 cost 1 => Lanes;
            },
            Opcode::FirstLane | Opcode::LanesSqrt | Opcode::SwapLanes | Opcode::SwapHalves
            | Opcode::WidenLanes | Opcode::NarrowLanes | Opcode::LanesToFloat => tiles! {
                lanes_unary: (_ Reg), cost 1 => Lanes;
            },
            Opcode::JoinHalves => tiles! { join_halves: (_ Reg Reg), cost 1 => Lanes; },
            op if op.typing() == ir::Typing::Lanes => tiles! {
                lanes_load: (_ Reg LoadLanes), cost 2 => Lanes;
                lanes:      (_ Reg Reg),       cost 1 => Lanes;
            },
            _ => &[],
        }
    }

    #[rustfmt::skip]
    fn subtiles(symbol: Symbol) -> &'static [Tile<X64>] {
        match symbol {
            Address => tiles! {
                displaced: (Offset Address Displacement), cost 0;
                indexed:   (Offset Origin Scaled),        cost 0;
                plain:     Origin,                        cost 0;
            },
            Origin => tiles! {
                field:     (Offset Origin Displacement), cost 0;
                symbol:    Static,                       cost 0;
                register:  Base,                         cost 1;
            },
            Scaled => tiles! {
                shifted:   (Shl Index Shift), cost 0;
                unshifted: Index,             cost 0;
            },
            Load => tiles! { load: (Read Address) if is_whole_register, cost 1; },
            LoadLanes => tiles! { load_lanes: (ReadLanes Address) if fills_lanes, cost 1; },
            Condition => tiles! {
                test_mask:          (Cmp (And Masked RegOrImm) Zero) if is_equality, cost 1;
                compare_memory:     (Cmp Load RegOrImm),                             cost 2;
                compare_with_load:  (Cmp Reg Load),                                  cost 2;
                compare_immediate:  (Cmp Any Imm),                                   cost 1;
                compare:            (Cmp Reg Any),                                   cost 1;
                test_signs:         (AnyLane Signs),                                 cost 1;
                compare_floats:     (FCmp Reg Reg),                                  cost 2;
                test_flag_in_memory: (Read FlagInMemory),                            cost 2;
                test_flag:          Flag,                                            cost 1;
            },
            FlagInMemory => tiles! { flag_address: Address, cost 0; },
            _ => &[],
        }
    }

    fn leaf_matches(leaf: Symbol, function: &Function, value: Value) -> bool {
        let bits = function.bits_of(value);
        match leaf {
            Imm => is_immediate(&function[value]),
            Shift => bits.is_some_and(|count| (0..=3).contains(&count)),
            // Even a whole chain of these, added to any address, stays within 32 bits.
            Displacement => bits.is_some_and(|distance| distance.unsigned_abs() < 1 << 24),
            Static => bits.is_none() && function[value].op.has(Flags::CONSTANT),
            Zero => bits == Some(0),
            _ => true,
        }
    }

    fn is_free_conversion(function: &Function, value: Value) -> bool {
        match &function[value] {
            ir::Inst { op: Opcode::Zext, .. } => true,
            ir::Inst { op: Opcode::Trunc, args, .. } => has_no_upper_half(function, args[0]),
            ir::Inst { op: Opcode::Bitcast, ty, args, .. } => {
                !ty.is_float() && !function[args[0]].ty.is_float()
            }
            _ => false,
        }
    }

    fn build(
        selector: &mut Selector<X64>,
        action: Action,
        root: Value,
        captures: &[Capture<X64>],
    ) -> X64Op {
        crate::operations::build(selector, action, root, captures)
    }

    fn traits(op: X64Op) -> Traits {
        op.traits()
    }

    fn name(op: X64Op) -> String {
        crate::watch::name(op)
    }
}

/// Whether an instruction can hold this constant itself.
pub(crate) fn is_immediate(constant: &ir::Inst) -> bool {
    match constant.op {
        Opcode::Const => !constant.ty.is_float() && i32::try_from(constant.imm).is_ok(),
        op => op.has(Flags::CONSTANT) && op != Opcode::Local,
    }
}

fn has_no_upper_half(function: &Function, wide: Value) -> bool {
    let ir::Inst { op, args, .. } = &function[wide];
    match op {
        Opcode::Shr => function.bits_of(args[1]).is_some_and(|count| count & 32 != 0),
        Opcode::And => function.bits_of(args[1]).is_some_and(|mask| u32::try_from(mask).is_ok()),
        Opcode::UMulHigh => function[args[0]].op == Opcode::Zext,
        _ => false,
    }
}

fn is_whole_register(function: &Function, read: Value) -> bool {
    !matches!(
        function[read].handle(),
        Shape::BOOL | Shape::I8 | Shape::U8 | Shape::I16 | Shape::U16
    )
}

fn has_mask(function: &Function, access: Value) -> bool {
    function[access].args.len() == if function[access].op == Opcode::ReadLanes { 2 } else { 3 }
}

fn fills_lanes(function: &Function, read: Value) -> bool {
    is_whole_register(function, read) && !has_mask(function, read)
}

fn is_equality(function: &Function, compare: Value) -> bool {
    matches!(function[compare].cond(), Cond::Eq | Cond::Ne)
}

/// A signed byte that is read and then masked is an unsigned one.
fn masks_a_byte(function: &Function, and: Value) -> bool {
    let (read, mask) = (&function[function[and].args[0]], function[and].args[1]);
    read.op == Opcode::Read
        && read.handle::<Shape>() == Shape::I8
        && function.bits_of(mask) == Some(0xff)
}

/// Whether a write puts back what was read from the same address, changed.
fn updates(function: &Function, write: Value) -> bool {
    let (address, changed) = (function[write].args[0], &function[function[write].args[1]]);
    let is_read = |&arg: &Value| function[arg].op == Opcode::Read;
    let is_same =
        |&arg: &Value| function[arg].args[0] == address && function[arg].imm == function[write].imm;
    // Either operand may match as the read, so no other read may be among them.
    changed.args.iter().take(2).filter(|arg| is_read(arg)).all(is_same)
}

/// `a < b ? a : b` is exactly what `minsd` does, even with a NaN.
fn is_min_or_max(function: &Function, select: Value) -> bool {
    let (test, arms) = (&function[function[select].args[0]], &function[select].args[1..]);
    test.op == Opcode::FCmp && matches!(test.cond(), Cond::Lt | Cond::Gt) && test.args[..] == *arms
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_operation_is_covered_and_tiles_are_in_order() {
        let sets = [Address, Origin, Scaled, Load, Condition];
        let takes_all = |leaf| matches!(leaf, Reg | Any | RegOrImm | Base | Index | Flag);
        assert_eq!(lectern_machine::audit_tiles::<X64>(&sets, takes_all), Ok(()));
    }
}
