//! The rules for numbers, booleans and addresses. Integers wrap. A rule for floats must hold for
//! NaN, the infinities and both zeros.

use lectern_ir::Cond::{self, Eq, Ne, UGe, ULt};
use lectern_ir::Type::{self, Addr, Bool, I32};
use lectern_ir::{Objects, Opcode, Value, eval};

use super::rules;
use crate::edit::Emitter;

rules! {
    fn rewrite(out, _, inst, ty);

    Add {
        add_zero: x, 0 => x;
        add_add: (Add x [a]), [b] => (Add x {a.wrapping_add(b)});
        add_to_difference: (Sub [a] x), [b] => (Sub {a.wrapping_add(b)} x);
        add_subtrahend: (Sub x y), z if y == z => x;
        add_difference: x, (Sub y z) if x == z => y;
        add_negation: x, (Sub 0 y) => (Sub x y);
    }
    Sub {
        sub_self: x, y if x == y => 0;
        sub_constant: x, [c] => (Add x {c.wrapping_neg()});
        sub_from_constant: [a], (Add x [b]) => (Sub {a.wrapping_sub(b)} x);
        sub_right_addend: (Add x y), z if y == z => x;
        sub_left_addend: (Add x y), z if x == z => y;
        sub_neighbours: (Add x [a]), (Add y [b]) if x == y => {a.wrapping_sub(b)};
        sub_successor: x, (Add y [b]) if x == y => {b.wrapping_neg()};
        sub_upper_bits: x, (And y [c]) if x == y => (And x {!c});
        sub_difference: x, (Sub y z) if x == y => z;
        sub_negation: x, (Sub 0 y) => (Add x y);
    }
    Mul {
        mul_zero: _, 0 => 0;
        mul_one: x, 1 => x;
        mul_minus_one: x, {-1} => (Sub 0 x);
        mul_mul: (Mul x [a]), [b] => (Mul x {a.wrapping_mul(b)});
        mul_shift: x, [c] if is_power_of_two(c) => (Shl x {c.trailing_zeros()});
    }
    Div {
        div_one: x, 1 => x;
        div_minus_one: x, {-1} => (Sub 0 x);
    }
    Rem {
        rem_one: _, [1 | -1] => 0;
    }
    UDiv {
        udiv_shift: x, [c] if is_power_of_two(c) => (Shr x {c.trailing_zeros()});
    }
    URem {
        urem_mask: x, [c] if is_power_of_two(c) => (And x {c - 1});
    }
    CheckedAdd | CheckedSub {
        checked_add_zero: x, 0 => x;
    }
    CheckedMul {
        checked_mul_zero: _, 0 => 0;
        checked_mul_one: x, 1 => x;
    }
    And {
        and_zero: _, 0 => 0;
        and_ones: x, {ones(ty)} => x;
        and_self: x, y if x == y => x;
        and_and: (And x [a]), [b] => (And x {a & b});
    }
    Or {
        or_zero: x, 0 => x;
        or_ones: _, {ones(ty)} => {ones(ty)};
        or_self: x, y if x == y => x;
        or_or: (Or x [a]), [b] => (Or x {a | b});
    }
    Xor {
        xor_zero: x, 0 => x;
        xor_self: x, y if x == y => 0;
        xor_xor: (Xor x [a]), [b] => (Xor x {a ^ b});
        not_cmp: (Cmp<c> x y), 1 => (Cmp<{c.negated()}> x y);
        not_fcmp: (FCmp<c> x y), 1 if matches!(c, Eq | Ne) => (FCmp<{c.negated()}> x y);
    }
    Shl {
        shl_nothing: x, [c] if count(ty, c) == 0 => x;
        shl_shl: (Shl x [a]), [b] if count(ty, a) + count(ty, b) < ty.bits()
            => (Shl x {count(ty, a) + count(ty, b)});
        shl_after_shr: (Shr x [a]), [b] if a == b => (And x {-1i64 << count(ty, a)});
        shl_after_sar: (Sar x [a]), [b] if a == b => (And x {-1i64 << count(ty, a)});
        shl_undoes_sar: (SarExact x a), b if a == b => x;
    }
    SarExact {
        sar_undoes_shl: (Shl x a), b if a == b && has_spare_bits(out, x, a) => x;
    }
    Shr | Sar {
        shr_nothing: x, [c] if count(ty, c) == 0 => x;
    }

    FSub {
        fsub_zero: x, 0 => x;
    }
    FMul {
        fmul_one: x, [c] if eval::float(ty, c) == 1.0 => x;
        fmul_two: x, [c] if eval::float(ty, c) == 2.0 => (FAdd x x);
    }
    FDiv {
        fdiv_power_of_two: x, [c] if has_exact_reciprocal(ty, c)
            => (FMul x {eval::float_bits(ty, eval::float(ty, c).recip())});
    }
    FNeg {
        fneg_fneg: (FNeg x) => x;
    }

    Cmp {
        cmp_self: x, y if x == y => {holds(out, inst, 0, 0)};
        below_zero: _, 0 if matches!(cond(out, inst), ULt | UGe) => {holds(out, inst, 0, 0)};
        cmp_bool: b, [c] if out.ty(b) == Bool => [test(out, inst, b, [1, 0], c)];
        cmp_zext_bool: (Zext b), [c] if out.ty(b) == Bool => [test(out, inst, b, [1, 0], c)];
        cmp_select: (Select b [yes] [no]), [c] => [test(out, inst, b, [yes, no], c)];
        cmp_sexts: (Sext x), (Sext y) => (Cmp<{cond(out, inst)}> x y);
        cmp_sext: (Sext x), [c] if eval::wrap(I32, c) == c => (Cmp<{cond(out, inst)}> x {c});
        difference_is_zero: (Sub x y), 0 if is_equality(out, inst) => (Cmp<{cond(out, inst)}> x y);
        is_multiple: (Rem x [c]), 0 if is_power_of_two(c) && is_equality(out, inst)
            => (Cmp<{cond(out, inst)}> (And x {c - 1}) 0);
        new_is_not_null: (New), 0 => {holds(out, inst, 1, 0)};
        vector_is_not_null: (NewVector), 0 => {holds(out, inst, 1, 0)};
        bytes_are_not_null: (Bytes), 0 => {holds(out, inst, 1, 0)};
    }
    Select {
        select_true: 1, x, _ => x;
        select_false: 0, _, y => y;
        select_same: _, x, y if x == y => x;
        select_not: (Xor b 1), x, y => (Select b y x);
        select_and: b, x, 0 if ty == Bool => (And b x);
        select_or: b, 1, y if ty == Bool => (Or b y);
        select_negation: b, 0, 1 if ty == Bool => (Xor b 1);
        select_bit: b, 1, 0 if ty.is_int() => (Zext b);
        select_inverse_bit: b, 0, 1 if ty.is_int() => [inverse_bit(out, b, ty)];
        select_count: b, (Add x 1), y if x == y => (Add x (Zext b));
    }

    Sext {
        sext_bool: (Zext b) => (Zext b);
    }
    Zext {
        zext_bool: (Zext b) => (Zext b);
    }
    Trunc {
        trunc_sext: (Sext x) => x;
        trunc_zext: (Zext x) if out.ty(x) == I32 => x;
    }
    Sext8 | Sext16 {
        already_extended: x if out.function[x].op == Opcode::Sext8 => x;
    }

    Offset {
        offset_zero: base, 0 if out.ty(base) == Addr => base;
        offset_offset: (Offset base [a]), [b] => (Offset base {a.wrapping_add(b)});
    }
}

fn inverse_bit(out: &mut Emitter, flag: Value, ty: Type) -> Value {
    let inverse = super::build!(out, Bool, (Xor flag 1));
    super::build!(out, ty, (Zext inverse))
}

fn is_power_of_two(bits: i64) -> bool {
    bits > 0 && bits.count_ones() == 1
}

/// Whether an `i64` is narrow enough to lose nothing by a shift to the left.
fn has_spare_bits(out: &Emitter, value: Value, shift: Value) -> bool {
    let spare = match out.function[value].op {
        Opcode::Unbox => Objects::TAG_BITS,
        Opcode::Sext | Opcode::Zext if out.ty(value) == Type::I64 => 31,
        _ => 0,
    };
    out.function.bits_of(shift).is_some_and(|shift| (0..=spare).contains(&shift))
}

fn ones(ty: Type) -> i64 {
    eval::wrap(ty, -1)
}

fn count(ty: Type, bits: i64) -> u32 {
    bits as u32 & (ty.bits() - 1)
}

/// Whether it is a power of two that is well within the normal range of either float type.
fn has_exact_reciprocal(ty: Type, bits: i64) -> bool {
    let value = eval::float(ty, bits).abs();
    value.to_bits() << 12 == 0 && (1e-30..1e30).contains(&value)
}

fn cond(out: &Emitter, comparison: Value) -> Cond {
    out.function[comparison].cond()
}

fn is_equality(out: &Emitter, comparison: Value) -> bool {
    matches!(cond(out, comparison), Eq | Ne)
}

fn holds(out: &Emitter, comparison: Value, left: i64, right: i64) -> bool {
    eval::compare(cond(out, comparison), Type::I64, left, right)
}

/// A comparison of `right` with one of two constants, of which `choice` picks the first if true.
fn test(out: &mut Emitter, comparison: Value, choice: Value, left: [i64; 2], right: i64) -> Value {
    match left.map(|left| holds(out, comparison, left, right)) {
        [true, false] => choice,
        [false, true] => super::build!(out, Bool, (Xor choice 1)),
        [always, _] => out.function.number(Bool, always.into()),
    }
}
