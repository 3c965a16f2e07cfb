//! Decoding instructions.

use std::sync::Arc;

use lectern_source::Diagnostic;

use super::Reader;
use super::code::Decoded;
use super::input::{Index, Input, Read, span};
use super::pool::LOADABLE;
use crate::descriptor::interface_count;
use crate::layout::switch_padding;
use crate::opcode::WIDE;
use crate::{Form, Instruction, Label, Opcode, Operand, Primitive, Switch};

/// The instruction being decoded.
struct Site<'a> {
    decoded: &'a mut Decoded,
    /// In the code, not in the file.
    offset: usize,
}

impl Site<'_> {
    fn near(&mut self, input: &mut Input) -> Read<Label> {
        let distance = input.u2()? as i16;
        Ok(self.decoded.label(self.offset as i64 + i64::from(distance), input.last(2)))
    }

    fn far(&mut self, input: &mut Input) -> Read<Label> {
        let distance = input.u4()? as i32;
        Ok(self.decoded.label(self.offset as i64 + i64::from(distance), input.last(4)))
    }

    fn switch(&mut self, form: Form, input: &mut Input) -> Read<Switch> {
        input.bytes(switch_padding(self.offset))?;
        let (default, mut cases) = (self.far(input)?, Vec::new());
        if form == Form::Lookup {
            for _ in 0..input.u4()? {
                cases.push((input.u4()? as i32, self.far(input)?));
            }
            return Ok(Switch { cases, default });
        }
        let (low, high) = (input.u4()? as i32, input.u4()? as i32);
        if low > high {
            return Err(Diagnostic::error(
                input.last(8),
                format!("`tableswitch` runs from {low} down to {high}"),
            )
            .help("its operands start at a multiple of four from the start of the code"));
        }
        for key in low..=high {
            cases.push((key, self.far(input)?));
        }
        Ok(Switch { cases, default })
    }
}

impl Reader {
    pub(super) fn instruction(
        &mut self,
        input: &mut Input,
        offset: usize,
        decoded: &mut Decoded,
    ) -> Read<Instruction> {
        let (start, first) = (input.at, input.u1()?);
        let is_wide = first == WIDE;
        let byte = if is_wide { input.u1()? } else { first };
        let has_slot = |opcode: &Opcode| matches!(opcode.form(), Form::Local | Form::Increment);
        let Some(opcode) = Opcode::from_byte(byte).filter(|opcode| !is_wide || has_slot(opcode))
        else {
            let message = match is_wide {
                true => format!(
                    "`wide` is followed by {byte:#04x}, but must come directly before a load, a \
                     store, `ret` or `iinc`"
                ),
                false => format!("there is no instruction with the opcode {byte:#04x}"),
            };
            return Err(Diagnostic::error(span(start, input.at), message));
        };
        if !is_wide && has_slot(&opcode) {
            self.note_late_wide(opcode, input, decoded.code.max_locals);
        }
        let operand = self.operand(opcode, is_wide, input, Site { decoded, offset })?;
        Ok(Instruction { opcode, operand, span: span(start, input.at) })
    }

    /// `iload wide 300` reads as `iload 196` and two more instructions, which may be legal. So this
    /// is only a suspicion, for use if the method turns out to be faulty.
    fn note_late_wide(&mut self, opcode: Opcode, input: &Input, max_locals: u16) {
        if let [WIDE, high, low, ..] = *input.rest()
            && u16::from_be_bytes([high, low]) < max_locals
        {
            let message = format!(
                "`wide` is in the wrong order: it comes after `{}`, but belongs before it",
                opcode.mnemonic()
            );
            let help = format!("write c4 {:02x} {high:02x} {low:02x}", opcode as u8);
            self.suspicions
                .push(Diagnostic::error(span(input.at - 1, input.at + 3), message).help(help));
        }
    }

    fn operand(
        &mut self,
        opcode: Opcode,
        is_wide: bool,
        input: &mut Input,
        mut site: Site,
    ) -> Read<Operand> {
        Ok(match opcode.form() {
            Form::Plain | Form::Slot(_) => Operand::None,
            Form::Local if is_wide => {
                input.u2().map(|slot| Operand::Local { slot, wide: slot < 256 })?
            }
            Form::Local => Operand::Local { slot: input.u1()?.into(), wide: false },
            Form::Increment if is_wide => {
                let (slot, by) = (input.u2()?, input.u2()? as i16);
                Operand::Increment { slot, by, wide: slot < 256 && i8::try_from(by).is_ok() }
            }
            Form::Increment => Operand::Increment {
                slot: input.u1()?.into(),
                by: (input.u1()? as i8).into(),
                wide: false,
            },
            Form::Byte => Operand::Int((input.u1()? as i8).into()),
            Form::Short => Operand::Int(input.u2()? as i16),
            Form::Constant => {
                let index = Index { value: input.u1()?.into(), span: input.last(1) };
                Operand::Constant(self.constant(index, LOADABLE))
            }
            Form::WideConstant => Operand::Constant(self.constant(input.index()?, LOADABLE)),
            Form::Branch => Operand::Label(site.near(input)?),
            Form::FarBranch => Operand::Label(site.far(input)?),
            form @ (Form::Table | Form::Lookup) => {
                Operand::Switch(Box::new(site.switch(form, input)?))
            }
            form @ (Form::Field | Form::Method) => {
                Operand::Member(Arc::new(self.member(input.index()?, form == Form::Field)))
            }
            Form::InterfaceMethod => {
                let (method, [count, zero]) = (self.member(input.index()?, false), input.array()?);
                if let Some(slots) = interface_count(&method.descriptor)
                    && (slots, 0) != (count.into(), zero)
                {
                    let message = format!(
                        "`invokeinterface` must end with {slots} (the slots of the receiver and the \
                         arguments) and 0"
                    );
                    self.report(Diagnostic::error(input.last(2), message));
                }
                Operand::Member(Arc::new(method))
            }
            Form::CallSite => {
                let index = input.index()?;
                if input.u2()? != 0 {
                    self.report(Diagnostic::error(
                        input.last(2),
                        "`invokedynamic` must end with two zero bytes",
                    ));
                }
                self.call_site(index).map_or(Operand::None, Operand::CallSite)
            }
            Form::Class => Operand::Class(self.class(input.index()?)),
            Form::Primitive => {
                let code = input.u1()?;
                let element = Primitive::ALL.iter().find(|element| element.code == code);
                Operand::Primitive(element.ok_or_else(|| {
                    Diagnostic::error(
                        input.last(1),
                        format!("`newarray` needs a type code from 4 to 11, not {code}"),
                    )
                })?)
            }
            Form::MultiArray => Operand::MultiArray {
                descriptor: self.class(input.index()?),
                dimensions: input.u1()?,
            },
        })
    }
}
