//! The meaning of the operations on numbers, for everything that computes with them.
//!
//! A number is held as in a constant: an `i32` sign-extended, a float as its bits.

use crate::{Cond, Opcode, Type};

/// Brings bits to the form in which their type is held.
#[inline(always)]
pub fn wrap(ty: Type, bits: i64) -> i64 {
    match ty {
        Type::Bool => bits & 1,
        Type::I32 => (bits as i32).into(),
        Type::F32 => (bits as u32).into(),
        _ => bits,
    }
}

/// An integer's bits, read as unsigned.
#[inline(always)]
pub fn unsigned(ty: Type, bits: i64) -> u64 {
    if ty == Type::I32 { (bits as u32).into() } else { bits as u64 }
}

/// A float of either width, exactly.
#[inline(always)]
pub fn float(ty: Type, bits: i64) -> f64 {
    if ty == Type::F32 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits as u64) }
}

/// The bits of a float rounded to its type. For the operations here, computing an `f32` result in
/// `f64` and rounding again gives the correctly rounded result (Figueroa, 1995).
#[inline(always)]
pub fn float_bits(ty: Type, value: f64) -> i64 {
    if ty == Type::F32 { (value as f32).to_bits().into() } else { value.to_bits() as i64 }
}

/// An operation with a result of type `ty`. None if it fails (a zero divisor, a checked overflow)
/// or is no operation on two numbers.
#[inline(always)]
pub fn binary(op: Opcode, ty: Type, a: i64, b: i64) -> Option<i64> {
    let count = || b as u32 & (ty.bits() - 1);
    let exact = |result: Option<i64>| result.filter(|&result| wrap(ty, result) == result);
    let result = match op {
        Opcode::Add => a.wrapping_add(b),
        Opcode::Sub => a.wrapping_sub(b),
        Opcode::Mul => a.wrapping_mul(b),
        Opcode::MulHigh => ((i128::from(a) * i128::from(b)) >> 64) as i64,
        Opcode::UMulHigh => ((u128::from(a as u64) * u128::from(b as u64)) >> 64) as i64,
        Opcode::Div if b != 0 => a.wrapping_div(b),
        Opcode::Rem if b != 0 => a.wrapping_rem(b),
        Opcode::UDiv => unsigned(ty, a).checked_div(unsigned(ty, b))? as i64,
        Opcode::URem => unsigned(ty, a).checked_rem(unsigned(ty, b))? as i64,
        Opcode::And => a & b,
        Opcode::Or => a | b,
        Opcode::Xor => a ^ b,
        Opcode::Shl => a << count(),
        Opcode::Shr => (unsigned(ty, a) >> count()) as i64,
        Opcode::Sar | Opcode::SarExact => a >> count(),
        Opcode::CheckedAdd => exact(a.checked_add(b))?,
        Opcode::CheckedSub => exact(a.checked_sub(b))?,
        Opcode::CheckedMul => exact(a.checked_mul(b))?,
        Opcode::FAdd => float_bits(ty, float(ty, a) + float(ty, b)),
        Opcode::FSub => float_bits(ty, float(ty, a) - float(ty, b)),
        Opcode::FMul => float_bits(ty, float(ty, a) * float(ty, b)),
        Opcode::FDiv => float_bits(ty, float(ty, a) / float(ty, b)),
        _ => return None,
    };
    Some(wrap(ty, result))
}

/// An operation on one number of type `from`, with a result of type `to`.
#[inline(always)]
pub fn unary(op: Opcode, from: Type, to: Type, a: i64) -> Option<i64> {
    let sign = 1 << (from.bits() - 1);
    let result = match (op, to) {
        (Opcode::FNeg, _) => a ^ sign,
        (Opcode::FAbs, _) => a & !sign,
        (Opcode::FSqrt, _) => float_bits(to, float(from, a).sqrt()),
        (Opcode::Sext | Opcode::Trunc | Opcode::Bitcast, _) => a,
        (Opcode::Zext, _) => unsigned(from, a) as i64,
        (Opcode::Sext8, _) => (a as i8).into(),
        (Opcode::Sext16, _) => (a as i16).into(),
        // Straight to `f32`: a detour through `f64` would round a long integer twice.
        (Opcode::IntToFloat, Type::F32) => (a as f32).to_bits().into(),
        (Opcode::IntToFloat, _) => float_bits(to, a as f64),
        (Opcode::FloatToInt, Type::I32) => (float(from, a) as i32).into(),
        (Opcode::FloatToInt, _) => float(from, a) as i64,
        (Opcode::FloatResize, _) => float_bits(to, float(from, a)),
        _ => return None,
    };
    Some(wrap(to, result))
}

/// A comparison of two operands of type `ty`.
#[inline(always)]
pub fn compare(cond: Cond, ty: Type, a: i64, b: i64) -> bool {
    #[inline(always)]
    fn holds<T: PartialOrd>(cond: Cond, a: T, b: T) -> bool {
        match cond {
            Cond::Eq => a == b,
            Cond::Ne => a != b,
            Cond::Lt | Cond::ULt => a < b,
            Cond::Le | Cond::ULe => a <= b,
            Cond::Gt | Cond::UGt => a > b,
            Cond::Ge | Cond::UGe => a >= b,
        }
    }
    if ty.is_float() {
        holds(cond, float(ty, a), float(ty, b))
    } else if cond.is_unsigned() {
        // Sign extension keeps the unsigned order of two `i32`.
        holds(cond, a as u64, b as u64)
    } else {
        holds(cond, a, b)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edges_of_integer_arithmetic() {
        let least = i64::from(i32::MIN);
        assert_eq!(binary(Opcode::Div, Type::I32, least, -1), Some(least));
        assert_eq!(binary(Opcode::Rem, Type::I64, i64::MIN, -1), Some(0));
        assert_eq!(binary(Opcode::Div, Type::I32, 1, 0), None);
        assert_eq!(binary(Opcode::Shr, Type::I32, -8, 33), Some(2147483644));
        assert_eq!(binary(Opcode::CheckedSub, Type::I32, least, 1), None);
    }

    #[test]
    fn conversions_saturate() {
        let to_int = |x: f64| unary(Opcode::FloatToInt, Type::F64, Type::I32, x.to_bits() as i64);
        assert_eq!([to_int(1e10), to_int(f64::NAN)], [Some(i32::MAX.into()), Some(0)]);
    }
}
