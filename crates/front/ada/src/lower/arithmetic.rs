//! Arithmetic and numeric conversions. Integer operations carry intervals along, and are checked
//! only where the result might not fit.

use lectern_ir::{Cond, Failure, Opcode, Type, Value};

use super::Lowerer;
use super::checks::Cause;
use super::scalars::{Scalar, limits};
use crate::ast::Op;
use crate::typed::TypeId;

/// Up to this, a constant exponent becomes multiplications.
const LARGEST_UNROLLED_EXPONENT: i64 = 4;

/// The least and greatest results of `add`, `sub` or `mul`.
fn extremes(op: Opcode, left: Scalar, right: Scalar) -> (i128, i128) {
    let [a, b, c, d] = [left.low, left.high, right.low, right.high].map(i128::from);
    match op {
        Opcode::Add => (a + c, b + d),
        Opcode::Sub => (a - d, b - c),
        _ => [a * d, b * c, b * d]
            .into_iter()
            .fold((a * c, a * c), |(low, high), x| (low.min(x), high.max(x))),
    }
}

fn fits((low, high): (i128, i128), ty: Type) -> bool {
    i128::from(limits(ty).0) <= low && high <= i128::from(limits(ty).1)
}

impl Lowerer<'_> {
    /// `add`, `sub` or `mul` that wraps, for bounds and offsets.
    pub(super) fn wrapping(&mut self, op: Opcode, left: Scalar, right: Scalar) -> Scalar {
        let (left, right) = self.unify(left, right);
        let (range, ty) = (extremes(op, left, right), self.b.type_of(left.value));
        let neutral = Some(i64::from(op == Opcode::Mul));
        let value = match fits(range, ty) {
            true if range.0 == range.1 => self.b.int(ty, range.0 as i64),
            _ if right.constant() == neutral => return left,
            _ if left.constant() == neutral && op != Opcode::Sub => return right,
            _ => self.b.binary(op, left.value, right.value),
        };
        if fits(range, ty) {
            Scalar::between(value, range.0 as i64, range.1 as i64)
        } else {
            self.unknown(value)
        }
    }

    pub(super) fn plus(&mut self, scalar: Scalar, constant: i64) -> Scalar {
        let constant = self.int(Type::I32, constant);
        self.wrapping(Opcode::Add, scalar, constant)
    }

    /// `add`, `sub` or `mul` that raises on overflow.
    pub(super) fn checked(
        &mut self,
        op: Opcode,
        left: Scalar,
        right: Scalar,
        cause: Cause,
    ) -> Scalar {
        let (left, right) = self.unify(left, right);
        let (range, ty) = (extremes(op, left, right), self.b.type_of(left.value));
        if fits(range, ty) {
            return self.wrapping(op, left, right);
        }
        let op = match op {
            Opcode::Add => Opcode::CheckedAdd,
            Opcode::Sub => Opcode::CheckedSub,
            _ => Opcode::CheckedMul,
        };
        let failure = Failure { function: self.raise, args: &[self.occurrence(cause)] };
        let value = self.b.checked(op, left.value, right.value, failure);
        let clamp = |end: i128| end.clamp(limits(ty).0.into(), limits(ty).1.into()) as i64;
        Scalar::between(value, clamp(range.0), clamp(range.1))
    }

    /// A universal integer is only as wide as it needs to be.
    fn overflowing(&mut self, op: Opcode, left: Scalar, right: Scalar, ty: TypeId) -> Scalar {
        let is_narrow =
            ty != TypeId::UNIVERSAL_INTEGER || fits(extremes(op, left, right), Type::I32);
        let left = if is_narrow { left } else { self.resize(left, Type::I64) };
        self.checked(op, left, right, Cause::Overflow)
    }

    /// The lesser (`Lt`) or greater (`Gt`) of two values.
    pub(super) fn extreme(&mut self, cond: Cond, left: Scalar, right: Scalar) -> Scalar {
        let ty = self.b.type_of(left.value);
        let (left, right) = if ty == Type::Bool { (left, right) } else { self.unify(left, right) };
        let mut is_left = self.compare(cond, left, right);
        if ty.is_float() {
            let is_nan = self.b.compare(Cond::Ne, right.value, right.value);
            is_left = self.b.binary(Opcode::Or, is_left, is_nan);
        }
        let pick = if cond == Cond::Lt { i64::min } else { i64::max };
        Scalar::between(
            self.choose(is_left, left, right).value,
            pick(left.low, right.low),
            pick(left.high, right.high),
        )
    }

    pub(super) fn choose(&mut self, condition: Value, yes: Scalar, no: Scalar) -> Scalar {
        match self.b.body().bits_of(condition) {
            Some(0) => no,
            Some(_) => yes,
            None => {
                let is_same = yes.value == no.value;
                let value =
                    if is_same { yes.value } else { self.select(condition, yes.value, no.value) };
                Scalar::between(value, yes.low.min(no.low), yes.high.max(no.high))
            }
        }
    }

    pub(super) fn unary(&mut self, op: Op, operand: Scalar, ty: TypeId) -> Scalar {
        let own = self.b.type_of(operand.value);
        let value = match (op, own.is_float()) {
            (Op::Not, _) => self.b.not(operand.value),
            (Op::Minus, true) => self.b.op(Opcode::FNeg, own, &[operand.value]),
            (Op::Abs, true) => self.b.op(Opcode::FAbs, own, &[operand.value]),
            (Op::Minus | Op::Abs, false) if op == Op::Minus || operand.low < 0 => {
                let zero = self.int(own, 0);
                let negated = self.overflowing(Opcode::Sub, zero, operand, ty);
                if op == Op::Minus {
                    return negated;
                }
                let magnitude = self.extreme(Cond::Gt, operand, negated);
                return Scalar { low: magnitude.low.max(0), ..magnitude };
            }
            _ => return operand,
        };
        self.unknown(value)
    }

    /// Any binary operator on scalars but a comparison or a short circuit.
    pub(super) fn arithmetic(&mut self, op: Op, left: Scalar, right: Scalar, ty: TypeId) -> Scalar {
        let opcode = match (op, self.types.is_float(ty)) {
            (Op::Min, _) => return self.extreme(Cond::Lt, left, right),
            (Op::Max, _) => return self.extreme(Cond::Gt, left, right),
            (Op::Power, _) => return self.power(left, right, ty),
            (Op::And, _) => Opcode::And,
            (Op::Or, _) => Opcode::Or,
            (Op::Xor, _) => Opcode::Xor,
            (Op::Plus, true) => Opcode::FAdd,
            (Op::Minus, true) => Opcode::FSub,
            (Op::Times, true) => Opcode::FMul,
            (_, true) => Opcode::FDiv,
            (Op::Plus, false) => return self.overflowing(Opcode::Add, left, right, ty),
            (Op::Minus, false) => return self.overflowing(Opcode::Sub, left, right, ty),
            (Op::Times, false) => return self.overflowing(Opcode::Mul, left, right, ty),
            (_, false) => return self.divide(op, left, right),
        };
        let value = self.b.binary(opcode, left.value, right.value);
        self.unknown(value)
    }

    /// `/`, `rem` or `mod`.
    fn divide(&mut self, op: Op, left: Scalar, right: Scalar) -> Scalar {
        let (left, right) = self.unify(left, right);
        let ty = self.b.type_of(left.value);
        let zero = self.int(ty, 0);
        self.check_order(Cond::Ne, right, zero, Cause::Division);
        let is_natural = left.low >= 0 && right.low >= 0;
        if op == Op::Divide {
            let (least, minus_one) = (self.int(ty, limits(ty).0), self.int(ty, -1));
            let is_safe = match self.compare(Cond::Ne, right, minus_one) {
                sure if self.b.body().bits_of(sure) == Some(1) => sure,
                is_other => {
                    let has_opposite = self.compare(Cond::Ne, left, least);
                    self.combine(Opcode::Or, is_other, has_opposite)
                }
            };
            self.check(is_safe, Cause::Overflow);
            let opcode = if is_natural { Opcode::UDiv } else { Opcode::Div };
            let value = self.b.binary(opcode, left.value, right.value);
            let divisor = right.low.max(1);
            return match right.low >= 0 {
                true => {
                    Scalar::between(value, left.low.min(0) / divisor, left.high.max(0) / divisor)
                }
                false => self.unknown(value),
            };
        }
        let largest =
            right.high.max(right.low.saturating_neg()).max(1) - i64::from(right.low > i64::MIN);
        if op == Op::Mod
            && right.constant().is_some_and(|divisor| divisor > 0 && divisor.count_ones() == 1)
        {
            let mask = self.b.int(ty, largest);
            return Scalar::between(self.b.binary(Opcode::And, left.value, mask), 0, largest);
        }
        if op == Op::Mod && right.low >= 0 && !is_natural {
            return Scalar::between(self.modulo(left.value, right.value), 0, largest);
        }
        let opcode = if is_natural { Opcode::URem } else { Opcode::Rem };
        let rest = self.b.binary(opcode, left.value, right.value);
        if op == Op::Rem || is_natural {
            return Scalar::between(
                rest,
                left.low.min(0).max(-largest),
                left.high.max(0).min(largest),
            );
        }
        // A remainder of the other sign than the divisor is one divisor short.
        let signs = self.b.binary(Opcode::Xor, rest, right.value);
        let differ = self.b.compare(Cond::Lt, signs, zero.value);
        let is_inexact = self.b.compare(Cond::Ne, rest, zero.value);
        let is_short = self.b.binary(Opcode::And, differ, is_inexact);
        let adjusted = self.b.binary(Opcode::Add, rest, right.value);
        Scalar::between(self.select(is_short, adjusted, rest), -largest, largest)
    }

    /// `mod` by a positive divisor. The dividend is seldom negative, and a branch on that is
    /// quicker than correcting a signed remainder.
    fn modulo(&mut self, dividend: Value, divisor: Value) -> Value {
        let ty = self.b.type_of(dividend);
        let (negative, meeting) = (self.b.new_block(), self.b.meeting(ty));
        let is_natural = self.b.compare_with_zero(Cond::Ge, dividend);
        self.b.continue_if(is_natural, negative);
        let rest = self.b.binary(Opcode::URem, dividend, divisor);
        self.b.go_to(meeting, rest);
        // For x < 0, x mod d = d - 1 - (-1 - x) mod d.
        self.b.switch_to(negative);
        let minus_one = self.b.int(ty, -1);
        let mirrored = self.b.binary(Opcode::Xor, dividend, minus_one);
        let rest = self.b.binary(Opcode::URem, mirrored, divisor);
        let largest = self.b.binary(Opcode::Add, divisor, minus_one);
        let rest = self.b.binary(Opcode::Sub, largest, rest);
        self.b.go_to(meeting, rest);
        self.b.arrive(meeting)
    }

    fn power(&mut self, base: Scalar, exponent: Scalar, ty: TypeId) -> Scalar {
        match exponent.constant() {
            Some(1) => return base,
            Some(count @ 2..=LARGEST_UNROLLED_EXPONENT) => {
                let square = self.arithmetic(Op::Times, base, base, ty);
                let rest = [None, Some(base), Some(square)][count as usize - 2];
                return rest.map_or(square, |rest| self.arithmetic(Op::Times, square, rest, ty));
            }
            _ => {}
        }
        let own = self.position_type(ty);
        if own.is_float() {
            let wide = self.resize_float(base, Type::F64);
            let result = self.b.call_routine("ada_power_float", &[wide.value, exponent.value]);
            return self.resize_float(self.unknown(result), own);
        }
        let zero = self.int(Type::I32, 0);
        self.check_order(Cond::Ge, exponent, zero, Cause::Range);
        let (wide, limit) = (self.resize(base, Type::I64), self.b.int(Type::I64, limits(own).1));
        let overflow = self.occurrence(Cause::Overflow);
        let result =
            self.b.call_routine("ada_power", &[wide.value, exponent.value, limit, overflow]);
        self.resize(self.unknown(result), own)
    }

    /// Floats of one sign are ordered as their bits are, so the next one up is one step away.
    pub(super) fn adjacent(&mut self, step: Op, operand: Scalar) -> Scalar {
        let ty = self.b.type_of(operand.value);
        let (integer, zero) =
            (if ty == Type::F32 { Type::I32 } else { Type::I64 }, self.b.int(ty, 0));
        let mirrored = self.unary(step, operand, TypeId::FLOAT);
        // Adding zero turns a negative zero into a positive one.
        let value = self.b.binary(Opcode::FAdd, mirrored.value, zero);
        let (is_negative, up, down) = (
            self.b.compare(Cond::Lt, value, zero),
            self.b.int(integer, 1),
            self.b.int(integer, -1),
        );
        let (bits, change) =
            (self.b.op(Opcode::Bitcast, integer, &[value]), self.select(is_negative, down, up));
        let bits = self.b.binary(Opcode::Add, bits, change);
        let next = self.b.op(Opcode::Bitcast, ty, &[bits]);
        self.unary(step, self.unknown(next), TypeId::FLOAT)
    }

    pub(super) fn resize_float(&mut self, scalar: Scalar, to: Type) -> Scalar {
        if self.b.type_of(scalar.value) == to {
            return scalar;
        }
        let value = self.b.op(Opcode::FloatResize, to, &[scalar.value]);
        self.unknown(value)
    }

    /// Converts between scalar types, and checks the target subtype.
    pub(super) fn convert(&mut self, scalar: Scalar, to: TypeId) -> Scalar {
        let (from, wanted) = (self.b.type_of(scalar.value), self.position_type(to));
        let converted = match (from.is_float(), wanted.is_float()) {
            _ if to == TypeId::UNIVERSAL_INTEGER => return self.position(scalar),
            (true, true) => self.resize_float(scalar, wanted),
            (false, true) => {
                let value = self.b.op(Opcode::IntToFloat, wanted, &[scalar.value]);
                self.unknown(value)
            }
            (true, false) => self.round(scalar),
            (false, false) => scalar,
        };
        self.constrain(converted, to)
    }

    /// To the nearest `i64`, with halves going away from zero. Adding the float just below one
    /// half keeps the sum from rounding up a value that is itself just below one half.
    fn round(&mut self, scalar: Scalar) -> Scalar {
        let (value, ty) = (scalar.value, self.b.type_of(scalar.value));
        let half = if ty == Type::F32 { 0.5f32.next_down().into() } else { 0.5f64.next_down() };
        let [up, down, zero, limit] =
            [half, -half, 0.0, -(i64::MIN as f64)].map(|number| self.float(ty, number));
        let magnitude = self.b.op(Opcode::FAbs, ty, &[value]);
        let is_small = self.b.compare(Cond::Lt, magnitude, limit);
        self.check(is_small, Cause::Range);
        let is_negative = self.b.compare(Cond::Lt, value, zero);
        let nudge = self.select(is_negative, down, up);
        let sum = self.b.binary(Opcode::FAdd, value, nudge);
        let whole = self.b.op(Opcode::FloatToInt, Type::I64, &[sum]);
        self.unknown(whole)
    }
}
