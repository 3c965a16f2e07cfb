//! Arithmetic on fixnums, on flonums, and on numbers that may be either.

use lectern_ir::{Cond, Failure, Opcode, Type, Value};

use super::control::Goal;
use super::values::{SCALE, Val, representation};
use super::{Helper, Lowerer};
use crate::kinds::{Kinds, Sort};
use crate::primitives::{Operator, Prim};

const OVERFLOW: &str = "the exact result does not fit a fixnum";
const FRACTION: &str = "the exact result is not an integer; use an inexact operand or `quotient`";
const ZERO_DIVISOR: &str = "division by zero";

/// Every integer up to this size is a flonum too.
const EXACT_FLONUMS: u64 = 1 << 53;

/// Whether operands may be two fixnums, and may also be not.
pub(super) fn is_generic(operands: [Kinds; 2]) -> bool {
    operands.iter().all(|kinds| kinds.meets(Kinds::FIXNUM))
        && operands.iter().any(|kinds| kinds.meets(Kinds::FLONUM))
}

impl Lowerer<'_, '_> {
    /// Arithmetic or a comparison, with its checks.
    pub(super) fn numeric(&mut self, prim: Prim, operands: [Val; 2], kinds: Kinds) -> Val {
        if is_generic(operands.map(|operand| operand.kinds)) {
            return self.joined(kinds, |this, goal| this.generic(prim, operands, kinds, goal));
        }
        if operands.iter().any(|operand| operand.kinds.meets(Kinds::FLONUM)) {
            return Val { ir: self.on_flonums(prim, operands), kinds };
        }
        let operands = operands.map(|operand| self.demand(operand, Sort::Number));
        Val { ir: self.on_fixnums(prim, operands), kinds }
    }

    /// Does the case of two fixnums in line, and calls a function for the rest.
    pub(super) fn generic(&mut self, prim: Prim, operands: [Val; 2], kinds: Kinds, goal: Goal) {
        let ty = representation(kinds);
        let signature = (&[Type::I64, Type::Any, Type::Any][..], ty);
        let function =
            self.helper(Helper::Generic(prim), "on flonums", signature, |this, params| {
                this.frame.given_site = Some(params[0]);
                let ir = this.on_flonums(
                    prim,
                    [1, 2].map(|index| Val { ir: params[index], kinds: Kinds::ALL }),
                );
                this.deliver(Val { ir, kinds }, Goal::Return);
            });
        let slow = self.b.new_block();
        for operand in operands.into_iter().filter(|operand| operand.kinds != Kinds::FIXNUM) {
            let (is_fixnum, next) = (self.has_kind(operand, Kinds::FIXNUM), self.b.new_block());
            self.b.branch(is_fixnum, next, slow);
            self.b.switch_to(next);
        }
        let ir = self.on_fixnums(prim, operands);
        self.deliver(Val { ir, kinds: kinds & !Kinds::FLONUM }, goal);
        self.b.switch_to(slow);
        let args = [
            self.site(),
            self.convert(operands[0], Type::Any),
            self.convert(operands[1], Type::Any),
        ];
        let ir = self.b.call(function, &args);
        self.deliver(Val { ir, kinds }, goal);
    }

    /// The operands must be fixnums.
    pub(super) fn on_fixnums(&mut self, prim: Prim, operands: [Val; 2]) -> Value {
        let [left, right] =
            operands.map(|operand| self.convert(operand.narrowed(Kinds::FIXNUM), Type::I64));
        match prim {
            Prim::Compare(cond) => self.b.compare(cond, left, right),
            Prim::Arithmetic(Operator::Add) => self.checked(Opcode::CheckedAdd, left, right),
            Prim::Arithmetic(Operator::Subtract) => self.checked(Opcode::CheckedSub, left, right),
            Prim::Arithmetic(Operator::Multiply) => {
                let is_constant = self.b.body().bits_of(left).is_some();
                let (scaled, factor) = if is_constant { (right, left) } else { (left, right) };
                let factor = self.unscaled(factor, Type::I64);
                self.checked(Opcode::CheckedMul, scaled, factor)
            }
            _ => self.division(prim, left, right),
        }
    }

    fn checked(&mut self, op: Opcode, left: Value, right: Value) -> Value {
        if self.frame.is_trusted {
            let plain = match op {
                Opcode::CheckedAdd => Opcode::Add,
                Opcode::CheckedSub => Opcode::Sub,
                _ => Opcode::Mul,
            };
            return self.b.binary(plain, left, right);
        }
        let (function, args) = (self.failure(OVERFLOW), &[self.site()]);
        self.b.checked(op, left, right, Failure { function, args })
    }

    fn division(&mut self, prim: Prim, left: Value, right: Value) -> Value {
        let zero = self.fixnum(0);
        let positive = self.b.body().bits_of(right).filter(|&divisor| divisor > 0);
        if positive.is_none() {
            let is_valid = self.b.compare(Cond::Ne, right, zero);
            self.check(is_valid, ZERO_DIVISOR);
        }
        if let (Prim::Modulo, Some(divisor)) = (prim, positive)
            && divisor.count_ones() == 1
        {
            let mask = self.b.int(Type::I64, divisor - (1 << SCALE));
            return self.b.binary(Opcode::And, left, mask);
        }
        if prim != Prim::Quotient {
            let remainder = self.b.binary(Opcode::Rem, left, right);
            match prim {
                Prim::Remainder => return remainder,
                Prim::Modulo => {
                    return self.with_sign_of_divisor(remainder, right, positive.is_some());
                }
                _ => {
                    let is_whole = self.b.compare(Cond::Eq, remainder, zero);
                    self.check(is_whole, FRACTION);
                }
            }
        }
        let (quotient, one) = (self.b.binary(Opcode::Div, left, right), self.fixnum(1));
        // Only the least fixnum over -1 overflows.
        if positive.is_some() {
            self.scaled(quotient)
        } else {
            self.checked(Opcode::CheckedMul, quotient, one)
        }
    }

    fn with_sign_of_divisor(
        &mut self,
        remainder: Value,
        divisor: Value,
        is_positive: bool,
    ) -> Value {
        let zero = self.fixnum(0);
        let is_opposed = if is_positive {
            self.b.compare(Cond::Lt, remainder, zero)
        } else {
            let signs = self.b.binary(Opcode::Xor, remainder, divisor);
            let (differ, is_inexact) =
                (self.b.compare(Cond::Lt, signs, zero), self.b.compare(Cond::Ne, remainder, zero));
            self.b.binary(Opcode::And, differ, is_inexact)
        };
        let moved = self.b.binary(Opcode::Add, remainder, divisor);
        self.b.op(Opcode::Select, Type::I64, &[is_opposed, moved, remainder])
    }

    fn on_flonums(&mut self, prim: Prim, operands: [Val; 2]) -> Value {
        let [left, right] = operands.map(|operand| self.inexact(operand));
        let op = match prim {
            Prim::Compare(cond) => return self.compare_exactly(cond, operands, [left, right]),
            Prim::Arithmetic(Operator::Add) => Opcode::FAdd,
            Prim::Arithmetic(Operator::Subtract) => Opcode::FSub,
            Prim::Arithmetic(Operator::Multiply) => Opcode::FMul,
            _ => Opcode::FDiv,
        };
        if op == Opcode::FDiv && operands[1].kinds.meets(Kinds::FIXNUM) {
            let zero = Val { ir: self.fixnum(0), kinds: Kinds::FIXNUM };
            let is_zero = self.same(operands[1], zero, false);
            let is_valid = self.b.not(is_zero);
            self.check(is_valid, ZERO_DIVISOR);
        }
        self.b.binary(op, left, right)
    }

    /// A large fixnum may round to the flonum that it is compared with. Then both are integers.
    fn compare_exactly(&mut self, cond: Cond, operands: [Val; 2], rounded: [Value; 2]) -> Value {
        let compare = |this: &mut Self| this.b.compare(cond, rounded[0], rounded[1]);
        let is_small = |operand: &Val| {
            let bits = self.b.body().bits_of(operand.ir).filter(|_| operand.kinds == Kinds::FIXNUM);
            bits.is_some_and(|bits| (bits >> SCALE).unsigned_abs() <= EXACT_FLONUMS)
        };
        if operands.iter().all(|operand| !operand.kinds.meets(Kinds::FIXNUM) || is_small(operand)) {
            return compare(self);
        }
        let differ = self.b.compare(Cond::Ne, rounded[0], rounded[1]);
        self.choose(differ, Type::Bool, compare, |this| {
            let [left, right] = [0, 1].map(|index| {
                let exact = |this: &mut Self, fixnum| this.unscaled(fixnum, Type::I64);
                let whole =
                    |this: &mut Self| this.b.op(Opcode::FloatToInt, Type::I64, &[rounded[index]]);
                this.by_exactness(operands[index], Type::I64, exact, whole)
            });
            this.b.compare(cond, left, right)
        })
    }

    /// Takes one way for a fixnum, and the other for anything else.
    fn by_exactness(
        &mut self,
        number: Val,
        ty: Type,
        exact: impl FnOnce(&mut Self, Value) -> Value,
        other: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let exact = |this: &mut Self| {
            let fixnum = this.convert(number.narrowed(Kinds::FIXNUM), Type::I64);
            exact(this, fixnum)
        };
        match number.kinds {
            Kinds::FIXNUM => exact(self),
            kinds if !kinds.meets(Kinds::FIXNUM) => other(self),
            _ => {
                let is_fixnum = self.has_kind(number, Kinds::FIXNUM);
                self.choose(is_fixnum, ty, exact, other)
            }
        }
    }

    /// Checks that a value is a number, and gives it as an `f64`.
    pub(super) fn inexact(&mut self, number: Val) -> Value {
        let convert = |this: &mut Self, fixnum| {
            let integer = this.unscaled(fixnum, Type::I64);
            this.b.op(Opcode::IntToFloat, Type::F64, &[integer])
        };
        self.by_exactness(number, Type::F64, convert, |this| {
            let other = number.narrowed(!Kinds::FIXNUM);
            if !other.kinds.is_within(Kinds::FLONUM) {
                let is_flonum = this.has_kind(other, Kinds::FLONUM);
                this.check_sort(is_flonum, other, Sort::Number);
            }
            this.convert(other.narrowed(Kinds::FLONUM), Type::F64)
        })
    }
}
