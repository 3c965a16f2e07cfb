//! Instructions to bytes, as in volume 2 of Intel's manual: prefixes, opcode, ModRM, SIB,
//! displacement, immediate.

use lectern_machine::Reg;

use super::{Arg, Asm, Avx, Form, Link, Mem, Mnemonic, Size};
use crate::registers::{RBP, RSP, is_float};

/// Four bytes of code that the linker adds an address to.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Relocation {
    pub at: u32,
    pub link: Link,
    /// Whether the address counts from the end of the four bytes.
    pub is_relative: bool,
}

#[derive(Default)]
pub(super) struct Encoder {
    pub bytes: Vec<u8>,
    pub relocations: Vec<Relocation>,
}

/// What precedes the opcode.
#[derive(Clone, Copy, Default)]
struct Prefixes {
    /// 0 for none.
    legacy: u8,
    wide: bool,
    /// Without a REX prefix, the numbers of `spl` to `dil` would name `ah` to `bh`.
    forces_rex: bool,
}

const REX_W: u8 = 0x48;

fn number(reg: Reg) -> u8 {
    reg.0 & 15
}

/// The high bits of the register, index and base fields, as in a REX prefix.
fn extension_bits(reg: u8, operand: Arg) -> u8 {
    let high = |reg: Option<Reg>| reg.map_or(0, |reg| number(reg) >> 3);
    let (index, base) = match operand {
        Arg::Reg(reg) => (None, Some(reg)),
        Arg::Mem(mem) => (mem.index, mem.base),
        _ => (None, None),
    };
    reg >> 3 << 2 | high(index) << 1 | high(base)
}

impl Encoder {
    pub(super) fn encode(&mut self, asm: &Asm) {
        let &Asm { mnemonic, size, cc, args: [to, from, third] } = asm;
        let is_low_byte = |arg| matches!(arg, Arg::Reg(Reg(4..8)));
        let forces_rex = size == Size::B && (is_low_byte(to) || is_low_byte(from));
        let wide = size == Size::Q;
        let sized = Prefixes { legacy: if size == Size::W { 0x66 } else { 0 }, wide, forces_rex };
        let only = |legacy| Prefixes { legacy, ..Prefixes::default() };
        let scalar = only(if wide { 0xF2 } else { 0xF3 });
        // Most opcodes come in pairs: one for bytes, the next for the other sizes.
        let full = u8::from(size != Size::B);
        match (mnemonic.row().1, to, from) {
            (Form::Arithmetic(code), _, Arg::Imm(_) | Arg::Address(..)) => {
                let is_short = size != Size::B && fits_byte(from, size);
                self.instruction(sized, &[if is_short { 0x83 } else { 0x80 + full }], code, to);
                self.immediate(if is_short { Size::B } else { size }, from);
            }
            (Form::Arithmetic(code), ..) => self.either_way(sized, code << 3 | full, to, from),
            (Form::Move, Arg::Reg(reg), Arg::Imm(value))
                if wide && i32::try_from(value).is_err() =>
            {
                self.bytes.extend([REX_W | number(reg) >> 3, 0xB8 + (reg.0 & 7)]);
                self.bytes.extend(value.to_le_bytes());
            }
            (Form::Move, Arg::Reg(reg), Arg::Imm(_) | Arg::Address(..)) if size == Size::L => {
                self.with_register(0xB8, reg);
                self.immediate(size, from);
            }
            (Form::Move | Form::Test, _, Arg::Imm(_) | Arg::Address(..)) => {
                self.instruction(
                    sized,
                    &[if mnemonic == Mnemonic::Mov { 0xC6 } else { 0xF6 } + full],
                    0,
                    to,
                );
                self.immediate(size, from);
            }
            (Form::Move, ..) => self.either_way(sized, 0x88 + full, to, from),
            (Form::Test, _, Arg::Reg(reg)) => {
                self.instruction(sized, &[0x84 + full], number(reg), to)
            }
            (Form::Multiply, Arg::Reg(reg), _) if third == Arg::None => {
                self.instruction(sized, &[0x0F, 0xAF], number(reg), from);
            }
            (Form::Multiply, Arg::Reg(reg), _) => {
                let is_short = fits_byte(third, size);
                self.instruction(sized, &[if is_short { 0x6B } else { 0x69 }], number(reg), from);
                self.immediate(if is_short { Size::B } else { size }, third);
            }
            (Form::Load(opcode, source), Arg::Reg(reg), _) => {
                let forces_rex = source == Some(Size::B) && is_low_byte(from);
                self.instruction(Prefixes { forces_rex, ..sized }, opcode, number(reg), from);
            }
            (Form::Unary(code), ..) => self.instruction(sized, &[0xF6 + full], code, to),
            (Form::Shift(code), _, Arg::Reg(_)) => {
                self.instruction(sized, &[0xD2 + full], code, to)
            }
            (Form::Shift(code), ..) => {
                self.instruction(sized, &[0xC0 + full], code, to);
                self.immediate(Size::B, from);
            }
            (Form::FreeShift(implied), Arg::Reg(reg), _) => {
                self.vex(2, wide, implied, 0xF7, [reg.into(), third, from])
            }
            (Form::BitTest, ..) => {
                self.instruction(sized, &[0x0F, 0xBA], 4, to);
                self.immediate(Size::B, from);
            }
            (Form::Set, ..) => self.instruction(sized, &[0x0F, 0x90 + cc.0], 0, to),
            (Form::ConditionalMove, Arg::Reg(reg), _) => {
                self.instruction(sized, &[0x0F, 0x40 + cc.0], number(reg), from)
            }
            (Form::Stack(opcode), Arg::Reg(reg), _) => self.with_register(opcode, reg),
            (Form::Transfer(opcode, _), Arg::Address(link, displacement), _) => {
                self.bytes.push(opcode);
                self.address(Some(link), displacement, true);
            }
            (Form::Transfer(_, code), ..) => {
                self.instruction(Prefixes::default(), &[0xFF], code, to)
            }
            (Form::Bare(opcode, wide_name), ..) => {
                self.bytes.extend((wide && !wide_name.is_empty()).then_some(REX_W));
                self.bytes.extend(opcode);
            }
            (Form::Scalar(opcode), Arg::Reg(reg), _) if third == Arg::None => {
                self.instruction(scalar, &[0x0F, opcode], number(reg), from);
            }
            (Form::Scalar(opcode), ..) => self.vex(1, false, 2 + u8::from(wide), opcode, asm.args),
            (Form::ScalarMove, Arg::Reg(reg), _) => {
                self.instruction(scalar, &[0x0F, 0x10], number(reg), from)
            }
            (Form::ScalarMove, _, Arg::Reg(reg)) => {
                self.instruction(scalar, &[0x0F, 0x11], number(reg), to)
            }
            (Form::Packed(opcode), Arg::Reg(reg), _) => {
                self.instruction(
                    only(if wide { 0x66 } else { 0 }),
                    &[0x0F, opcode],
                    number(reg),
                    from,
                );
            }
            (Form::ScalarEqual, Arg::Reg(reg), _) => {
                self.instruction(scalar, &[0x0F, 0xC2], number(reg), from);
                self.bytes.push(0);
            }
            (Form::Convert(legacy, opcode), Arg::Reg(reg), _) => {
                self.instruction(Prefixes { legacy, ..sized }, &[0x0F, opcode], number(reg), from);
            }
            (Form::BitMove, Arg::Reg(reg), _) if is_float(reg) => {
                self.instruction(
                    Prefixes { legacy: 0x66, ..sized },
                    &[0x0F, 0x6E],
                    number(reg),
                    from,
                );
            }
            (Form::BitMove, _, Arg::Reg(reg)) => {
                self.instruction(
                    Prefixes { legacy: 0x66, ..sized },
                    &[0x0F, 0x7E],
                    number(reg),
                    to,
                );
            }
            (Form::Avx(avx), ..) => self.avx(avx, asm.args),
            _ => panic!("there is no encoding for {asm:?}"),
        }
    }

    /// For opcodes whose bit 1 says that the register is the destination.
    fn either_way(&mut self, prefixes: Prefixes, opcode: u8, to: Arg, from: Arg) {
        match (to, from) {
            (_, Arg::Reg(reg)) => self.instruction(prefixes, &[opcode], number(reg), to),
            (Arg::Reg(reg), _) => self.instruction(prefixes, &[opcode | 2], number(reg), from),
            _ => panic!("an instruction has two operands in memory"),
        }
    }

    fn with_register(&mut self, opcode: u8, reg: Reg) {
        self.bytes.extend((number(reg) >= 8).then_some(0x41));
        self.bytes.push(opcode + (reg.0 & 7));
    }

    #[inline]
    fn instruction(&mut self, prefixes: Prefixes, opcode: &[u8], reg: u8, operand: Arg) {
        if prefixes.legacy != 0 {
            self.bytes.push(prefixes.legacy);
        }
        let rex = u8::from(prefixes.wide) << 3 | extension_bits(reg, operand);
        if rex != 0 || prefixes.forces_rex {
            self.bytes.push(0x40 | rex);
        }
        opcode.iter().for_each(|&byte| self.bytes.push(byte));
        self.operand(reg, operand);
    }

    fn avx(&mut self, avx: Avx, [first, second, third]: [Arg; 3]) {
        let Avx { operands, code: [implied, map, opcode], is_wide, immediate } = avx;
        let (extra, last) =
            if third == Arg::None { (Reg(0).into(), second) } else { (second, third) };
        let is_store = operands[0].is_ascii_uppercase();
        let args = if is_store { [last, extra, first] } else { [first, extra, last] };
        let is_long = operands.iter().any(|letter| letter.eq_ignore_ascii_case(&b'y'));
        self.vex(map, is_wide, u8::from(is_long) << 2 | implied, opcode, args);
        self.bytes.extend(immediate);
    }

    /// The operands are ModRM's register, the prefix's own, and ModRM's register or memory.
    fn vex(&mut self, map: u8, wide: bool, implied: u8, opcode: u8, args: [Arg; 3]) {
        let [Arg::Reg(reg), Arg::Reg(extra), operand] = args else {
            panic!("VEX needs two registers")
        };
        let inverted = !extension_bits(number(reg), operand) << 5;
        let last = (!number(extra) & 15) << 3 | implied;
        if map == 1 && !wide && inverted & 0x60 == 0x60 {
            self.bytes.extend([0xC5, inverted & 0x80 | last, opcode]);
        } else {
            self.bytes.extend([0xC4, inverted | map, u8::from(wide) << 7 | last, opcode]);
        }
        self.operand(number(reg), operand);
    }

    fn operand(&mut self, reg: u8, operand: Arg) {
        let byte = |high: u8, middle: u8, low: u8| high << 6 | (middle & 7) << 3 | low & 7;
        let Mem { base, index, shift, displacement, link } = match operand {
            Arg::Reg(other) => return self.bytes.push(byte(3, reg, other.0)),
            Arg::Mem(mem) => mem,
            other => panic!("{other:?} is neither a register nor memory"),
        };
        // In these fields the number of `rsp` means "a SIB byte" or "no index", and without a
        // displacement that of `rbp` means "no base".
        let mode = match base {
            None => 0,
            Some(base) if link.is_none() && displacement == 0 && base.0 & 7 != RBP.0 => 0,
            Some(_) if link.is_none() && i8::try_from(displacement).is_ok() => 1,
            Some(_) => 2,
        };
        match base {
            Some(base) if index.is_none() && base.0 & 7 != RSP.0 => {
                self.bytes.push(byte(mode, reg, base.0))
            }
            _ => self.bytes.extend([
                byte(mode, reg, RSP.0),
                byte(shift, index.unwrap_or(RSP).0, base.unwrap_or(RBP).0),
            ]),
        }
        if mode == 1 {
            self.bytes.push(displacement as u8);
        } else if mode == 2 || base.is_none() {
            self.address(link, displacement, false);
        }
    }

    /// A 64-bit operation takes 32 bits, and extends their sign.
    fn immediate(&mut self, size: Size, arg: Arg) {
        match (arg, size) {
            (Arg::Imm(value), Size::B) => self.bytes.push(value as u8),
            (Arg::Imm(value), Size::W) => self.bytes.extend((value as u16).to_le_bytes()),
            (Arg::Imm(value), _) => {
                assert!(size == Size::L || i32::try_from(value).is_ok(), "{value} is too wide");
                self.bytes.extend((value as u32).to_le_bytes());
            }
            (Arg::Address(link, displacement), _) => self.address(Some(link), displacement, false),
            _ => panic!("{arg:?} is no immediate"),
        }
    }

    pub(super) fn address(&mut self, link: Option<Link>, displacement: i32, is_relative: bool) {
        let at = self.bytes.len() as u32;
        self.relocations.extend(link.map(|link| Relocation { at, link, is_relative }));
        self.bytes.extend(displacement.to_le_bytes());
    }
}

fn fits_byte(arg: Arg, size: Size) -> bool {
    matches!(arg, Arg::Imm(value) if i8::try_from(if size == Size::Q { value } else { (value as i32).into() }).is_ok())
}
