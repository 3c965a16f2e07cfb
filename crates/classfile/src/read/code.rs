//! The `Code` attribute and the tables within it.

use std::collections::BTreeMap;

use lectern_source::{Diagnostic, Span};

use super::Reader;
use super::input::{Input, Read, span};
use crate::{Attribute, Code, Handler, Item, Label, MAX_CODE_BYTES, StackMap, Type, Variable, hex};

/// The frames of one method may hold this many types, since a byte can repeat thousands.
const MOST_FRAME_TYPES: usize = 1 << 24;

/// A method's code while its items are still known by their offsets.
#[derive(Default)]
pub(super) struct Decoded {
    pub(super) code: Code,
    length: usize,
    /// With the first field that refers to each.
    labels: BTreeMap<i64, (Label, Span)>,
    items: Vec<(usize, Item)>,
    /// How far the instructions could be decoded.
    decoded_to: usize,
}

impl Decoded {
    pub(super) fn label(&mut self, offset: i64, span: Span) -> Label {
        self.labels.entry(offset).or_insert_with(|| (self.code.new_label(), span)).0
    }

    fn read_label(&mut self, input: &mut Input) -> Read<Label> {
        Ok(self.label(input.u2()?.into(), input.last(2)))
    }
}

impl Reader {
    /// Gives as much of the code as can be read. `parameters` are the first frame's locals.
    pub(super) fn code(&mut self, input: Input, parameters: Vec<Type<Label>>) -> Code {
        let mut decoded = Decoded::default();
        self.within(input, |reader, input| reader.code_fields(input, &mut decoded, parameters));
        let Decoded { mut code, length, labels, mut items, decoded_to } = decoded;
        let starts = items.iter().filter(|(_, item)| matches!(item, Item::Instruction(_)));
        let starts: Vec<usize> = starts.map(|&(offset, _)| offset).chain([length]).collect();
        let is_start = |offset: usize| starts.binary_search(&offset).is_ok();
        items.retain(|(offset, item)| is_start(*offset) || matches!(item, Item::Comment(_)));
        // Names count upward, so that they do not depend on the instructions' sizes.
        for (number, (offset, (label, span))) in labels.into_iter().enumerate() {
            code.rename_label(label, smol_str::format_smolstr!("L{number}"));
            let fault = match usize::try_from(offset) {
                Ok(offset) if is_start(offset) => {
                    items.push((offset, Item::Label(label)));
                    continue;
                }
                Ok(offset) if offset < decoded_to => "in the middle of an instruction".into(),
                Ok(offset) if offset < length => continue,
                _ => format!("outside the {length} bytes of code"),
            };
            let message = format!("this leads to offset {offset}, which is {fault}");
            let help =
                "a branch counts from its own opcode, and a table from the start of the code";
            self.report(Diagnostic::error(span, message).help(help));
        }
        items.sort_by_key(|(offset, item)| match item {
            Item::Label(_) => (*offset, 0),
            Item::Line(_) => (*offset, 1),
            Item::Frame(_) => (*offset, 2),
            _ => (*offset, 3),
        });
        code.items = items.into_iter().map(|(_, item)| item).collect();
        code
    }

    fn code_fields(
        &mut self,
        input: &mut Input,
        decoded: &mut Decoded,
        parameters: Vec<Type<Label>>,
    ) -> Read {
        (decoded.code.max_stack, decoded.code.max_locals) = (input.u2()?, input.u2()?);
        decoded.length = input.u4()? as usize;
        if decoded.length > MAX_CODE_BYTES {
            let message = format!(
                "the code's length is {}, but the JVM's limit is {MAX_CODE_BYTES}",
                decoded.length
            );
            self.report(Diagnostic::error(input.last(4), message));
        }
        self.instructions(input.window(decoded.length, "the code"), decoded);
        input.bytes(decoded.length)?;
        for _ in 0..input.u2()? {
            let (start, end) = (decoded.read_label(input)?, decoded.read_label(input)?);
            let (target, class) = (decoded.read_label(input)?, self.optional_class(input.index()?));
            if start == end {
                self.report(Diagnostic::error(input.last(8), "the handler's range is empty"));
            }
            decoded.code.handlers.push(Handler { start, end, target, class, span: input.last(8) });
        }
        let mut attributes = Vec::new();
        let outcome = self.attribute_ranges(input, &mut attributes);
        attributes.sort_by_key(|(name, _)| name == "LocalVariableTypeTable");
        for (name, range) in attributes {
            self.within(range, |reader, input| match name.as_str() {
                "LineNumberTable" => reader.lines(input, decoded),
                "LocalVariableTable" => reader.variables(input, decoded, false),
                "LocalVariableTypeTable" => reader.variables(input, decoded, true),
                "StackMapTable" => reader.frames(input, decoded, parameters.clone()),
                _ => {
                    decoded
                        .code
                        .attributes
                        .push(Attribute { parts: reader.parts(&name, input)?, name });
                    Ok(())
                }
            });
        }
        outcome
    }

    fn instructions(&mut self, mut input: Input, decoded: &mut Decoded) {
        let start = input.at;
        while !input.rest().is_empty() {
            let (offset, rest) = (input.at - start, input.rest());
            match self.instruction(&mut input, offset, decoded) {
                Ok(instruction) => decoded.items.push((offset, Item::Instruction(instruction))),
                Err(fault) => {
                    let comment = format!("cannot be decoded:{}", hex::spaced(rest));
                    decoded.items.push((offset, Item::Comment(comment)));
                    return self.report(fault);
                }
            }
            decoded.decoded_to = input.at - start;
        }
    }

    fn lines(&mut self, input: &mut Input, decoded: &mut Decoded) -> Read {
        for _ in 0..input.u2()? {
            let (offset, line) = (usize::from(input.u2()?), input.u2()?);
            if offset >= decoded.length {
                return Err(Diagnostic::error(
                    input.last(4),
                    format!("line {line} starts at offset {offset}, past the code"),
                ));
            }
            decoded.items.push((offset, Item::Line(line)));
        }
        Ok(())
    }

    /// The table of signatures only adds to entries of the table of descriptors.
    fn variables(
        &mut self,
        input: &mut Input,
        decoded: &mut Decoded,
        are_signatures: bool,
    ) -> Read {
        for _ in 0..input.u2()? {
            let (start, length) = (i64::from(input.u2()?), i64::from(input.u2()?));
            let is_whole = (start, length) == (0, decoded.length as i64);
            let range = (!is_whole).then(|| {
                [start, start + length].map(|offset| decoded.label(offset, input.last(4))).into()
            });
            let (name, descriptor) = (Some(self.utf8(input.index()?)), self.utf8(input.index()?));
            let (slot, variables) = (input.u2()?, &mut decoded.code.variables);
            if !are_signatures {
                variables.push(Variable { slot, name, descriptor, signature: None, range });
            } else if let Some(variable) = variables
                .iter_mut()
                .find(|each| (each.slot, each.range, &each.name) == (slot, range, &name))
            {
                variable.signature = Some(descriptor);
            }
        }
        Ok(())
    }

    /// JVMS 4.7.4.
    fn frames(
        &mut self,
        input: &mut Input,
        decoded: &mut Decoded,
        mut locals: Vec<Type<Label>>,
    ) -> Read {
        let (mut least_offset, mut held) = (0, 0);
        for _ in 0..input.u2()? {
            let (start, kind) = (input.at, input.u1()?);
            let fault = |message: &str| Err(Diagnostic::error(span(start, start + 1), message));
            let delta = if kind < 128 { (kind % 64).into() } else { input.u2()? };
            let mut stack = Vec::new();
            match kind {
                0..64 => {}
                64..128 | 247 => stack = self.types(1, input, decoded)?,
                128..247 => return fault("this is no kind of stack map frame"),
                248..251 => match locals.len().checked_sub(usize::from(251 - kind)) {
                    Some(kept) => locals.truncate(kept),
                    None => return fault("this frame removes more locals than there are"),
                },
                251..255 => locals.extend(self.types((kind - 251).into(), input, decoded)?),
                255 => {
                    locals = self.types(input.u2()?, input, decoded)?;
                    stack = self.types(input.u2()?, input, decoded)?;
                }
            }
            let offset = least_offset + usize::from(delta);
            (least_offset, held) = (offset + 1, held + locals.len());
            if held > MOST_FRAME_TYPES {
                return fault("this method's frames are too large to be read");
            }
            if offset == decoded.length {
                return fault(
                    "this frame is for the end of the code, where there is no instruction",
                );
            }
            decoded.label(offset as i64, span(start, input.at));
            decoded
                .items
                .push((offset, Item::Frame(Box::new(StackMap { locals: locals.clone(), stack }))));
        }
        Ok(())
    }

    fn types(
        &mut self,
        count: u16,
        input: &mut Input,
        decoded: &mut Decoded,
    ) -> Read<Vec<Type<Label>>> {
        let ty = |_| {
            Ok(match input.u1()? {
                0 => Type::Top,
                1 => Type::Int,
                2 => Type::Float,
                3 => Type::Double,
                4 => Type::Long,
                5 => Type::Null,
                6 => Type::UninitializedThis,
                7 => Type::Object(self.class(input.index()?)),
                8 => Type::Uninitialized(decoded.read_label(input)?),
                tag => {
                    return Err(Diagnostic::error(
                        input.last(1),
                        format!("{tag} is no tag of a type in a frame"),
                    ));
                }
            })
        };
        (0..count).map(ty).collect()
    }
}
