//! Arithmetic, comparisons and conversions, where x86 differs from the IR or wants fixed registers.

use lectern_ir::Cond;
use lectern_machine::Reg;

use super::Emission;
use super::moves::Source;
use crate::Cpu;
use crate::asm::Mnemonic::{self, *};
use crate::asm::{Arg, Cc, Mem, Size};
use crate::operations::Test;
use crate::registers::{FLOAT_SCRATCH, RAX, RCX, RDX, SCRATCH, is_float, scratch_like};

impl Emission<'_> {
    /// Prefers the forms that take three operands, and so need no move.
    pub(super) fn binary(&mut self, mnemonic: Mnemonic, size: Size, to: Reg, a: Source, b: Source) {
        let Source::At(Arg::Reg(first)) = a else {
            return self.two_address(mnemonic, size, to, a, b);
        };
        if is_float(to) && self.program.options.cpu == Cpu::V3 {
            let b = self.operand(b, size);
            return self.emit(mnemonic, size, [to.into(), first.into(), b]);
        }
        let small =
            |value: i64| if size == Size::L { Some(value as i32) } else { value.try_into().ok() };
        let sum = match (mnemonic, b) {
            (Add, Source::At(Arg::Imm(value))) if to != first => {
                small(value).map(|value| Mem::at(first, value))
            }
            (Add, Source::At(Arg::Reg(second))) if to != first && to != second => {
                Some(Mem { index: Some(second), ..Mem::at(first, 0) })
            }
            (Imul, Source::At(Arg::Imm(factor @ (3 | 5 | 9)))) => {
                Some(Mem { index: Some(first), shift: factor.ilog2() as u8, ..Mem::at(first, 0) })
            }
            _ => None,
        };
        match sum {
            Some(sum) => self.emit(Lea, size, [to.into(), sum.into()]),
            None => self.two_address(mnemonic, size, to, a, b),
        }
    }

    /// Leaves the flags as the operation sets them.
    pub(super) fn two_address(
        &mut self,
        mnemonic: Mnemonic,
        size: Size,
        to: Reg,
        mut a: Source,
        mut b: Source,
    ) {
        let commutes = !matches!(mnemonic, Sub | FSub | FDiv | FMin | FMax);
        if commutes
            && (b == to.into()
                || matches!(a, Source::At(Arg::Imm(_))) && !matches!(b, Source::At(Arg::Mem(_))))
        {
            (a, b) = (b, a);
        }
        // Memory whose address the result's register is part of goes there first.
        if let (Source::At(Arg::Reg(first)), Source::At(memory @ Arg::Mem(_))) = (a, b)
            && commutes
            && !is_float(to)
            && first != to
            && memory.mentions(to)
        {
            self.emit(Mov, size, [to.into(), memory]);
            return self.emit(mnemonic, size, [to.into(), first.into()]);
        }
        let b = self.operand(b, size);
        if mnemonic == Imul && matches!(b, Arg::Imm(_)) {
            let a = self.register_or_memory(a);
            return self.emit(Imul, size, [to.into(), a, b]);
        }
        // The result's register may hold the second operand, or part of its address.
        let work = if a != to.into() && b.mentions(to) { scratch_like(to) } else { to };
        self.transfer(work.into(), a);
        self.emit(mnemonic, size, [work.into(), b]);
        self.transfer(to.into(), work.into());
    }

    pub(super) fn shift(
        &mut self,
        mnemonic: Mnemonic,
        size: Size,
        to: Reg,
        a: Source,
        count: Source,
    ) {
        match (count.arg(), a) {
            (Arg::Imm(shift @ 1..=3), Source::At(Arg::Reg(from)))
                if mnemonic == Shl && from != to =>
            {
                let doubled = Mem { index: Some(from), ..Mem::at(from, 0) };
                let scaled = if shift == 1 {
                    doubled
                } else {
                    Mem { base: None, shift: shift as u8, ..doubled }
                };
                self.emit(Lea, size, [to.into(), scaled.into()]);
            }
            (Arg::Imm(count), _) => {
                self.transfer(to.into(), a);
                self.emit(mnemonic, size, [to.into(), (count & 63).into()]);
            }
            (count, _) if self.program.options.cpu == Cpu::V3 => {
                let mnemonic = match mnemonic {
                    Shl => Shlx,
                    Shr => Shrx,
                    _ => Sarx,
                };
                let a = self.register_or_memory(a);
                self.emit(mnemonic, size, [to.into(), a, count]);
            }
            // The count must be in `cl`, so `rcx` steps aside for a moment.
            _ => {
                let work = self.in_scratch(a);
                self.emit(MovBits, Size::Q, [FLOAT_SCRATCH.into(), RCX.into()]);
                self.transfer(RCX.into(), count);
                self.emit(mnemonic, size, [work, RCX.into()]);
                self.emit(MovBits, Size::Q, [RCX.into(), FLOAT_SCRATCH.into()]);
                self.transfer(to.into(), SCRATCH.into());
            }
        }
    }

    /// Leaves the quotient in `rax` and the remainder in `rdx`.
    pub(super) fn divide(
        &mut self,
        is_signed: bool,
        size: Size,
        dividend: Source,
        divisor: Source,
    ) {
        let by = match divisor {
            Source::At(Arg::Reg(RAX | RDX)) => self.in_scratch(divisor),
            _ => self.register_or_memory(divisor),
        };
        self.transfer(RAX.into(), dividend);
        if !is_signed {
            self.emit(Xor, Size::L, [RDX.into(), RDX.into()]);
            return self.emit(Div, size, [by]);
        }
        // `idiv` traps on the least value over -1.
        let done = self.new_label();
        self.emit(Cmp, size, [by, (-1).into()]);
        self.out_of_line(Cc::of(Cond::Eq), |this| {
            this.emit(Neg, size, [RAX.into()]);
            this.emit(Xor, Size::L, [RDX.into(), RDX.into()]);
            this.jump(None, done);
        });
        self.emit(ExtendSign, size, []);
        self.emit(Idiv, size, [by]);
        self.place(done);
    }

    /// Leaves the upper half in `rdx`.
    pub(super) fn multiply_high(&mut self, mnemonic: Mnemonic, a: Source, b: Source) {
        let (a, b) = if b == RAX.into() { (b, a) } else { (a, b) };
        let b = self.register_or_memory(b);
        self.transfer(RAX.into(), a);
        self.emit(mnemonic, Size::Q, [b]);
    }

    pub(super) fn take_from_pair(&mut self, result: Arg, wants_rdx: bool) {
        self.transfer(result, if wants_rdx { RDX } else { RAX }.into());
    }

    pub(super) fn change_sign(&mut self, mnemonic: Mnemonic, size: Size, to: Reg, from: Source) {
        let sign = if size == Size::Q { i64::MIN } else { 1 << 31 };
        self.transfer(
            FLOAT_SCRATCH.into(),
            Source::Float(if mnemonic == FXor { sign } else { !sign }),
        );
        self.transfer(to.into(), from);
        self.emit(mnemonic, Size::L, [to.into(), FLOAT_SCRATCH.into()]);
    }

    /// The processor gives the least integer for all that is out of range, and taking 1 from that
    /// alone overflows.
    pub(super) fn float_to_int(&mut self, from: Size, size: Size, to: Reg, float: Arg) {
        self.emit(if from == Size::Q { F64ToInt } else { F32ToInt }, size, [to.into(), float]);
        self.emit(Cmp, size, [to.into(), 1.into()]);
        let done = self.new_label();
        self.out_of_line(Cc::OVERFLOW, |this| {
            let is_nan = this.new_label();
            this.transfer(FLOAT_SCRATCH.into(), Source::Float(0));
            this.emit(FCmp, from, [float, FLOAT_SCRATCH.into()]);
            this.jump(Some(Cc::PARITY), is_nan);
            this.jump(Some(Cc::CARRY), done);
            this.emit(Not, size, [to.into()]);
            this.jump(None, done);
            this.place(is_nan);
            this.emit(Xor, Size::L, [to.into(), to.into()]);
            this.jump(None, done);
        });
        self.place(done);
    }

    /// Sets the flags from the first two sources, and gives the condition under which the test holds.
    pub(super) fn test(&mut self, Test { mnemonic, size, cond }: Test, sources: &[Source]) -> Cc {
        if mnemonic == VTest {
            self.emit(VTest, size, [sources[0].arg(), sources[1].arg()]);
            return Cc::of(cond);
        }
        if mnemonic == FCmp {
            return self.test_floats(size, cond, sources[0].arg(), sources[1].arg());
        }
        match (self.register_or_memory(sources[0]), self.operand(sources[1], size)) {
            (a @ Arg::Reg(_), Arg::Imm(0)) if mnemonic == Cmp => {
                self.emit(Mnemonic::Test, size, [a, a])
            }
            (a, b @ Arg::Imm(0..128)) if mnemonic != Cmp => self.emit(mnemonic, Size::B, [a, b]),
            (a, b) => self.emit(mnemonic, size, [a, b]),
        }
        Cc::of(cond)
    }

    /// A NaN sets the flags of "below or equal", so only "above" can be trusted.
    fn test_floats(&mut self, size: Size, cond: Cond, a: Arg, b: Arg) -> Cc {
        match cond {
            Cond::Lt | Cond::Le => self.test_floats(size, cond.swapped(), b, a),
            Cond::Gt | Cond::Ge => {
                self.emit(FCmp, size, [a, b]);
                Cc::of(if cond == Cond::Gt { Cond::UGt } else { Cond::UGe })
            }
            _ => {
                self.transfer(FLOAT_SCRATCH.into(), Source::At(a));
                self.emit(FEqual, size, [FLOAT_SCRATCH.into(), b]);
                self.emit(MovBits, Size::L, [SCRATCH.into(), FLOAT_SCRATCH.into()]);
                self.emit(Mnemonic::Test, Size::L, [SCRATCH.into(), SCRATCH.into()]);
                Cc::of(cond.negated())
            }
        }
    }

    pub(super) fn select(&mut self, test: Test, to: Reg, sources: &[Source]) {
        let (cc, yes, no) = (self.test(test, sources), sources[2], sources[3]);
        let (cc, yes, no) = if yes == to.into() { (cc.negated(), no, yes) } else { (cc, yes, no) };
        self.load_keeping_flags(to, no);
        if is_float(to) {
            let done = self.new_label();
            self.jump(Some(cc.negated()), done);
            self.transfer(to.into(), yes);
            return self.place(done);
        }
        let yes = match yes {
            Source::At(arg @ (Arg::Reg(_) | Arg::Mem(_))) => arg,
            _ => self.load_keeping_flags(SCRATCH, yes),
        };
        self.emit_if(cc, Cmov, Size::Q, [to.into(), yes]);
    }

    fn load_keeping_flags(&mut self, to: Reg, from: Source) -> Arg {
        match from {
            Source::At(zero @ Arg::Imm(0)) => self.emit(Mov, Size::L, [to.into(), zero]),
            _ => self.transfer(to.into(), from),
        }
        to.into()
    }
}
