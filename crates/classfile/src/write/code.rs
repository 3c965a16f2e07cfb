//! The `Code` attribute and the tables within it.

use lectern_source::{Diagnostic, Span};

use super::{Attributes, Writer, Written, within};
use crate::constant::tag;
use crate::descriptor::interface_count;
use crate::layout::{Layout, switch_padding};
use crate::opcode::WIDE;
use crate::{
    Code, Constant, Form, Instruction, Item, JavaString, Label, MAX_CODE_BYTES, Method, Name,
    Opcode, Operand, StackMap, Type, Variable,
};

impl Layout {
    fn offset(&self, label: Label, span: Span) -> Result<usize, Diagnostic> {
        self.label(label).ok_or_else(|| Diagnostic::error(span, "a label is used but never placed"))
    }

    /// What `pick` takes from each item that has an instruction after it, with its offset.
    fn marks<'a, T>(
        &self,
        code: &'a Code,
        pick: impl Fn(&'a Item) -> Option<T>,
    ) -> Vec<(usize, T)> {
        let items =
            code.items.iter().zip(&self.offsets).filter(|&(_, &offset)| offset < self.length());
        items.filter_map(|(item, &offset)| Some((offset, pick(item)?))).collect()
    }
}

impl<'a> Writer<'a> {
    pub(super) fn code(&mut self, method: &'a Method, code: &'a Code) -> Written {
        let layout = Layout::of(
            code,
            |ldc| matches!(&ldc.operand, Operand::Constant(loaded) if self.pool.constant(loaded) > 255),
        );
        within(method.span, "bytes of code in one method", layout.length(), MAX_CODE_BYTES)?;
        self.out.u2(code.max_stack).u2(code.max_locals).u4(layout.length() as u32);
        for (at, instruction) in code.instructions() {
            self.instruction(instruction, layout.offsets[at], &layout)?;
        }
        self.count("exception handlers", code.handlers.len())?;
        for handler in &code.handlers {
            for label in [handler.start, handler.end, handler.target] {
                self.out.u2(layout.offset(label, handler.span)? as u16);
            }
            self.out.u2(handler.class.as_ref().map_or(0, |class| self.pool.class(class)));
        }
        let mut list = self.begin_attributes();
        self.lines(&mut list, code, &layout)?;
        self.variables(&mut list, "LocalVariableTable", code, &layout, |each| {
            Some(&each.descriptor)
        })?;
        self.variables(&mut list, "LocalVariableTypeTable", code, &layout, |each| {
            each.signature.as_ref()
        })?;
        self.frames(&mut list, method, code, &layout)?;
        self.other_attributes(&mut list, &code.attributes)
    }

    fn instruction(
        &mut self,
        instruction: &'a Instruction,
        offset: usize,
        layout: &Layout,
    ) -> Written {
        let Writer { out, pool, .. } = self;
        let Instruction { opcode, operand, span } = instruction;
        let (byte, form) = (*opcode as u8, opcode.form());
        let distance = |label| layout.offset(label, *span).map(|to| to as i32 - offset as i32);
        match *operand {
            Operand::None => out.u1(byte),
            Operand::Int(value) if form == Form::Byte => out.u1(byte).u1(value as u8),
            Operand::Int(value) => out.u1(byte).u2(value as u16),
            Operand::Local { slot, .. } if instruction.is_wide() => out.u1(WIDE).u1(byte).u2(slot),
            Operand::Local { slot, .. } => out.u1(byte).u1(slot as u8),
            Operand::Increment { slot, by, .. } if instruction.is_wide() => {
                out.u1(WIDE).u1(byte).u2(slot).u2(by as u16)
            }
            Operand::Increment { slot, by, .. } => out.u1(byte).u1(slot as u8).u1(by as u8),
            Operand::Constant(ref constant) => {
                if let Constant::String(text) = constant {
                    within(
                        *span,
                        "bytes in one string",
                        text.encoded().len(),
                        JavaString::MAX_BYTES,
                    )?;
                }
                match (opcode, pool.constant(constant)) {
                    (Opcode::Ldc, index @ ..256) => out.u1(byte).u1(index as u8),
                    (Opcode::Ldc, index) => out.u1(Opcode::LdcW as u8).u2(index),
                    (_, index) => out.u1(byte).u2(index),
                }
            }
            Operand::Label(label) if form == Form::FarBranch => {
                out.u1(byte).u4(distance(label)? as u32)
            }
            Operand::Label(label) => match i16::try_from(distance(label)?) {
                Ok(distance) => out.u1(byte).u2(distance as u16),
                Err(_) => {
                    return Err(Diagnostic::error(*span, "this branch spans more than 32 KB"));
                }
            },
            Operand::Switch(ref switch) => {
                out.u1(byte).bytes(&[0; 3][..switch_padding(offset)]);
                out.u4(distance(switch.default)? as u32);
                match (form, switch.cases.first().zip(switch.cases.last())) {
                    (Form::Table, Some((low, high))) => out.u4(low.0 as u32).u4(high.0 as u32),
                    (Form::Table, None) => {
                        return Err(Diagnostic::error(
                            *span,
                            "`tableswitch` needs at least one case",
                        ));
                    }
                    _ => out.u4(switch.cases.len() as u32),
                };
                for &(key, label) in &switch.cases {
                    if form == Form::Lookup {
                        out.u4(key as u32);
                    }
                    out.u4(distance(label)? as u32);
                }
                out
            }
            Operand::Member(ref method) if form == Form::InterfaceMethod => {
                let slots = interface_count(&method.descriptor).unwrap_or(1);
                out.u1(byte).u2(pool.member(method, false)).u1(slots as u8).u1(0)
            }
            Operand::Member(ref member) => {
                out.u1(byte).u2(pool.member(member, form == Form::Field))
            }
            Operand::CallSite(ref site) => {
                out.u1(byte).u2(pool.dynamic(tag::CALL_SITE, site)).u2(0)
            }
            Operand::Class(ref class) => out.u1(byte).u2(pool.class(class)),
            Operand::Primitive(element) => out.u1(byte).u1(element.code),
            Operand::MultiArray { ref descriptor, dimensions } => {
                out.u1(byte).u2(pool.class(descriptor)).u1(dimensions)
            }
        };
        Ok(())
    }

    /// An attribute that is a count and its rows, left out if there are none.
    fn table<Row>(
        &mut self,
        list: &mut Attributes,
        name: &'a str,
        rows: Vec<Row>,
        mut write: impl FnMut(&mut Self, Row) -> Written,
    ) -> Written {
        if rows.is_empty() {
            return Ok(());
        }
        self.attribute(list, name, |writer| {
            writer.count("entries in one of a method's tables", rows.len())?;
            rows.into_iter().try_for_each(|row| write(writer, row))
        })
    }

    fn lines(&mut self, list: &mut Attributes, code: &Code, layout: &Layout) -> Written {
        let rows =
            layout.marks(code, |item| if let Item::Line(line) = item { Some(*line) } else { None });
        self.table(list, "LineNumberTable", rows, |writer, (offset, line)| {
            writer.out.u2(offset as u16).u2(line);
            Ok(())
        })
    }

    fn variables(
        &mut self,
        list: &mut Attributes,
        name: &'a str,
        code: &'a Code,
        layout: &Layout,
        type_of: fn(&Variable) -> Option<&Name>,
    ) -> Written {
        let row = |variable: &'a Variable| {
            let (start, end) = match variable.range {
                Some((start, end)) => (layout.label(start)?, layout.label(end)?),
                None => (0, layout.length()),
            };
            let length = end.checked_sub(start).filter(|_| start < layout.length())?;
            Some((start, length, variable.name.as_ref()?, type_of(variable)?, variable.slot))
        };
        let rows = code.variables.iter().filter_map(row).collect();
        self.table(list, name, rows, |Writer { out, pool, .. }, (start, length, name, ty, slot)| {
            out.u2(start as u16).u2(length as u16).u2(pool.utf8(name)).u2(pool.utf8(ty)).u2(slot);
            Ok(())
        })
    }

    /// Each frame is written as its difference from the one before (JVMS 4.7.4).
    fn frames(
        &mut self,
        list: &mut Attributes,
        method: &Method,
        code: &'a Code,
        layout: &Layout,
    ) -> Written {
        let mut rows = layout
            .marks(code, |item| if let Item::Frame(map) = item { Some(&**map) } else { None });
        rows.dedup_by(|later, earlier| {
            let repeats = later.0 == earlier.0;
            if repeats {
                *earlier = *later;
            }
            repeats
        });
        let parameters = Type::parameters(&self.class.name, method);
        let (mut previous, mut least_offset) = (&parameters, 0);
        self.table(list, "StackMapTable", rows, |writer, (offset, StackMap { locals, stack })| {
            let delta = (offset - least_offset) as u16;
            let growth = locals.len() as isize - previous.len() as isize;
            let extends = locals.iter().zip(previous).all(|(new, old)| new == old);
            let listed: &[Type<Label>] = match (extends, growth, stack.len(), delta) {
                (true, 0, values @ 0..=1, ..64) => {
                    writer.out.u1(64 * values as u8 + delta as u8);
                    stack
                }
                (true, 0, 1, _) => {
                    writer.out.u1(247).u2(delta);
                    stack
                }
                (true, -3..=3, 0, _) => {
                    writer.out.u1((251 + growth) as u8).u2(delta);
                    locals.get(previous.len()..).unwrap_or_default()
                }
                _ => {
                    writer.out.u1(255).u2(delta);
                    writer.count("locals in a frame", locals.len())?;
                    writer.types(locals, layout)?;
                    writer.count("stack values in a frame", stack.len())?;
                    stack
                }
            };
            (previous, least_offset) = (locals, offset + 1);
            writer.types(listed, layout)
        })
    }

    fn types(&mut self, types: &'a [Type<Label>], layout: &Layout) -> Written {
        for ty in types {
            match ty {
                Type::Top | Type::ReturnAddress(_) => self.out.u1(0),
                Type::Int => self.out.u1(1),
                Type::Float => self.out.u1(2),
                Type::Double => self.out.u1(3),
                Type::Long => self.out.u1(4),
                Type::Null => self.out.u1(5),
                Type::UninitializedThis => self.out.u1(6),
                Type::Object(class) => self.out.u1(7).u2(self.pool.class(class)),
                Type::Uninitialized(site) => {
                    self.out.u1(8).u2(layout.offset(*site, self.class.span)? as u16)
                }
            };
        }
        Ok(())
    }
}
