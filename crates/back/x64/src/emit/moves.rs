//! Where operands are, and how to move anything anywhere.

use lectern_ir::{Local, Opcode};
use lectern_machine::{Constant, Inst, Loc, Operand, Passed, Reg, shuffle};

use super::Emission;
use crate::asm::{Arg, Item, Link, Mem, Mnemonic, Size};
use crate::operations::{HAS_BASE, HAS_INDEX, X64Op};
use crate::registers::{RSP, SCRATCH, is_float, scratch_like};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Source {
    /// In a register or in memory, or an integer of any width.
    At(Arg),
    Float(i64),
    /// The address of this memory in the frame.
    AddressOf(Mem),
}

impl Source {
    /// For an operand that its tile has made sure an instruction can take.
    pub(super) fn arg(self) -> Arg {
        let Source::At(arg) = self else { panic!("{self:?} is no operand") };
        arg
    }
}

impl From<Reg> for Source {
    fn from(reg: Reg) -> Source {
        Source::At(reg.into())
    }
}

impl Emission<'_> {
    pub(super) fn gather_sources(&self, inst: &Inst<X64Op>, sources: &mut Vec<Source>) {
        sources.clear();
        let mut operands = inst.operand_range();
        while let Some(index) = operands.next() {
            let Operand::Form(form) = self.code.operands[index] else {
                sources.push(self.source(index));
                continue;
            };
            let mut part = || self.source(operands.next().expect("an address has its parts"));
            let mut mem = match part() {
                Source::AddressOf(mem) => mem,
                Source::At(Arg::Address(link, displacement)) => {
                    Mem { displacement, ..Mem::of(link) }
                }
                Source::At(Arg::Imm(distance)) => {
                    Mem { displacement: distance as i32, ..Mem::default() }
                }
                other => panic!("{other:?} is no displacement"),
            };
            let mut register = |bit: u32| match (form & bit != 0).then(&mut part) {
                Some(Source::At(Arg::Reg(reg))) => Some(reg),
                _ => None,
            };
            mem.base = register(HAS_BASE).or(mem.base);
            (mem.index, mem.shift) = (register(HAS_INDEX), form as u8 & 3);
            sources.push(Source::At(mem.into()));
        }
    }

    fn source(&self, index: usize) -> Source {
        match self.code.operands[index] {
            Operand::Const(constant) => self.constant(constant),
            Operand::Passed(passed) => Source::At(passed_in(passed)),
            _ => self.source_at(self.allocation.operands[index]),
        }
    }

    pub(super) fn source_at(&self, loc: Loc) -> Source {
        match loc {
            Loc::Const(vreg) => {
                self.constant(self.code.vregs[vreg].constant.expect("it has a constant"))
            }
            _ => Source::At(self.destination(loc)),
        }
    }

    pub(super) fn destination(&self, loc: Loc) -> Arg {
        match loc {
            Loc::Reg(reg) => reg.into(),
            Loc::Slot(slot) => Mem::at(RSP, slot as i32 * 8).into(),
            Loc::Const(_) => panic!("a constant cannot be written"),
        }
    }

    fn constant(&self, constant: Constant) -> Source {
        match constant {
            Constant::Int(value) => Source::At(value.into()),
            Constant::Float(bits) => Source::Float(bits),
            Constant::Address { op: Opcode::Local, index, offset } => {
                let start =
                    self.out.local_offsets[Local::from_u32(index)].expect("the frame has it");
                Source::AddressOf(Mem::at(RSP, start.wrapping_add(offset)))
            }
            Constant::Address { op, index, offset } => {
                Source::At(Arg::Address(Link::Ir(op, index), offset))
            }
        }
    }

    /// Eight bytes among the function's constants.
    pub(super) fn pooled(&mut self, bits: i64) -> Arg {
        let label = self.out.pool.get(&bits).copied().unwrap_or_else(|| {
            let label = self.new_label();
            self.out.data.extend([Item::Label(label), Item::Bits(bits)]);
            self.out.pool.insert(bits, label);
            label
        });
        Mem::of(Link::Label(label)).into()
    }

    /// A source as the second operand of an instruction, through the scratch register if need be.
    pub(super) fn operand(&mut self, source: Source, size: Size) -> Arg {
        match source {
            Source::At(Arg::Imm(value)) if size == Size::Q && i32::try_from(value).is_err() => {
                self.in_scratch(source)
            }
            Source::At(arg) => arg,
            Source::Float(bits) => self.pooled(bits),
            Source::AddressOf(_) => self.in_scratch(source),
        }
    }

    /// The same, for an instruction that takes no immediate.
    pub(super) fn register_or_memory(&mut self, source: Source) -> Arg {
        match source {
            Source::At(arg @ (Arg::Reg(_) | Arg::Mem(_))) => arg,
            _ => self.in_scratch(source),
        }
    }

    pub(super) fn in_scratch(&mut self, source: Source) -> Arg {
        self.transfer(SCRATCH.into(), source);
        SCRATCH.into()
    }

    /// Moves a whole register's worth. Memory as a source must be a slot, or hold 8 bytes.
    /// Only the move of a zero changes the flags.
    pub(super) fn transfer(&mut self, to: Arg, from: Source) {
        use Mnemonic::*;
        let (mnemonic, size, from) = match (to, from) {
            _ if from == Source::At(to) => return,
            (Arg::Reg(reg), Source::At(from @ Arg::Reg(_))) if is_float(reg) => {
                (FCopy, Size::L, from)
            }
            (Arg::Reg(_), Source::Float(0)) => (FXor, Size::L, to),
            (Arg::Reg(_), Source::At(Arg::Imm(0))) => (Xor, Size::L, to),
            (Arg::Reg(reg), _) if is_float(reg) => (FMov, Size::Q, self.operand(from, Size::Q)),
            (_, Source::At(Arg::Reg(reg))) if is_float(reg) => (FMov, Size::Q, reg.into()),
            (Arg::Reg(_), Source::AddressOf(mem)) => (Lea, Size::Q, mem.into()),
            (Arg::Reg(_), Source::At(from @ (Arg::Address(..) | Arg::Imm(0..=0xFFFF_FFFF)))) => {
                (Mov, Size::L, from)
            }
            (Arg::Reg(_), Source::At(from)) => (Mov, Size::Q, from),
            (_, Source::Float(bits)) => return self.transfer(to, Source::At(bits.into())),
            (_, Source::At(Arg::Mem(_))) => (Mov, Size::Q, self.in_scratch(from)),
            _ => (Mov, Size::Q, self.operand(from, Size::Q)),
        };
        self.emit(mnemonic, size, [to, from]);
    }

    /// Makes moves as if all at once. No memory is both read and written.
    pub(super) fn transfer_all(&mut self, moves: &[(Arg, Source)]) {
        let mut between_registers = vec![];
        for &(to, from) in moves {
            match (to, from) {
                (Arg::Reg(to), Source::At(Arg::Reg(from))) => {
                    between_registers.extend((to != from).then_some((to, from)))
                }
                (Arg::Reg(_), _) => {}
                _ => self.transfer(to, from),
            }
        }
        shuffle(&mut between_registers, scratch_like, |to, from| {
            self.transfer(to.into(), from.into())
        });
        for &(to, from) in moves {
            if matches!(to, Arg::Reg(_)) && !matches!(from, Source::At(Arg::Reg(_))) {
                self.transfer(to, from);
            }
        }
    }
}

pub(super) fn passed_in(passed: Passed) -> Arg {
    match passed {
        Passed::In(reg) => reg.into(),
        Passed::Overflow(index) => {
            Mem { displacement: index as i32 * 8, ..Mem::of(Link::Overflow) }.into()
        }
    }
}
