//! Arithmetic on fixnums, and on flonums.

use lectern_ir::{Cond, Failure, Opcode, Type, Value};

use super::Lowerer;
use super::values::{SCALE, Val};
use crate::kinds::{Kinds, Sort};
use crate::primitives::{Division, Operator, Prim};

const OVERFLOW: &str = "the exact result does not fit a fixnum";
const FRACTION: &str = "the exact result is not an integer; use an inexact operand or `quotient`";
const ZERO_DIVISOR: &str = "division by zero";

/// Every integer up to this size is a flonum too.
const EXACT_FLONUMS: u64 = 1 << 53;

impl Lowerer<'_, '_> {
    /// Arithmetic or a comparison that is not generic, with its checks.
    pub(super) fn numeric(&mut self, prim: Prim, operands: [Val; 2]) -> Value {
        if operands.iter().any(|operand| operand.kinds.meets(Kinds::FLONUM)) {
            return self.on_flonums(prim, operands);
        }
        let operands = operands.map(|operand| self.demand(operand, prim.demands(0)));
        self.on_fixnums(prim, operands)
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
        if let (Prim::Division(Division::Modulo), Some(divisor)) = (prim, positive)
            && divisor.count_ones() == 1
        {
            let mask = self.b.int(Type::I64, divisor - (1 << SCALE));
            return self.b.binary(Opcode::And, left, mask);
        }
        if prim != Prim::Division(Division::Quotient) {
            let remainder = self.b.binary(Opcode::Rem, left, right);
            match prim {
                Prim::Division(Division::Remainder) => return remainder,
                Prim::Division(Division::Modulo) => {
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

    /// The operands must not both be fixnums.
    pub(super) fn on_flonums(&mut self, prim: Prim, operands: [Val; 2]) -> Value {
        let [left, right] = operands.map(|operand| self.inexact(operand, prim.demands(0)));
        let op = match prim {
            Prim::Division(division) => return self.inexact_division(division, left, right),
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

    fn inexact_division(&mut self, division: Division, left: Value, right: Value) -> Value {
        let zero = self.b.f64(0.0);
        let is_valid = self.b.compare(Cond::Ne, right, zero);
        self.check(is_valid, ZERO_DIVISOR);
        let routine = self.b.module.decls.routine(match division {
            Division::Quotient => "f64_quotient",
            Division::Remainder => "f64_remainder",
            Division::Modulo => "f64_modulo",
        });
        self.b.call(routine, &[left, right])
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

    /// Checks that a value is a number, or an integer, and gives it as an `f64`.
    pub(super) fn inexact(&mut self, number: Val, sort: Sort) -> Value {
        let convert = |this: &mut Self, fixnum| {
            let integer = this.unscaled(fixnum, Type::I64);
            this.b.op(Opcode::IntToFloat, Type::F64, &[integer])
        };
        self.by_exactness(number, Type::F64, convert, |this| {
            let other = number.narrowed(!Kinds::FIXNUM);
            if !other.kinds.is_within(Kinds::FLONUM) {
                let is_flonum = this.has_kind(other, Kinds::FLONUM);
                this.check_sort(is_flonum, other, sort);
            }
            let flonum = this.convert(other.narrowed(Kinds::FLONUM), Type::F64);
            if sort == Sort::Integer {
                let routine = this.b.module.decls.routine("f64_is_whole");
                let is_whole = this.b.call(routine, &[flonum]);
                this.check_sort(is_whole, other, sort);
            }
            flonum
        })
    }
}
