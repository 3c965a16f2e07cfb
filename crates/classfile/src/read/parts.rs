//! Takes the lesser attributes apart, so that their pool indices become constants.

use lectern_source::Diagnostic;

use super::Reader;
use super::input::{Input, Read};
use super::pool::VALUES;
use crate::{Part, check_depth};

/// A field of an attribute (JVMS 4.7).
#[derive(Clone, Copy)]
enum Shape {
    U1,
    U2,
    /// A pool index, or 0.
    Entry,
    /// A count of two bytes, and that many of these.
    List(&'static [Shape]),
    /// The same with a count of one byte.
    ShortList(&'static [Shape]),
    ElementValue,
    TypeAnnotationTarget,
    NestedAttribute,
    /// Bytes to the end.
    Opaque,
}

use Shape::*;

const ELEMENTS: Shape = List(&[Entry, ElementValue]);
const ANNOTATIONS: Shape = List(&[Entry, ELEMENTS]);
const ENTRIES: Shape = List(&[Entry]);

fn shape_of(attribute: &str) -> &'static [Shape] {
    const EXPORTS: Shape = List(&[Entry, U2, ENTRIES]);
    match attribute {
        "Deprecated" | "Synthetic" => &[],
        "Signature" | "NestHost" | "ModuleMainClass" | "ModuleTarget" | "SourceID"
        | "CompilationID" => &[Entry],
        "NestMembers" | "PermittedSubclasses" | "ModulePackages" => &[ENTRIES],
        "EnclosingMethod" => &[Entry, Entry],
        "InnerClasses" => &[List(&[Entry, Entry, Entry, U2])],
        "MethodParameters" => &[ShortList(&[Entry, U2])],
        "Record" => &[List(&[Entry, Entry, List(&[NestedAttribute])])],
        "Module" => &[
            Entry,
            U2,
            Entry,
            List(&[Entry, U2, Entry]),
            EXPORTS,
            EXPORTS,
            ENTRIES,
            List(&[Entry, ENTRIES]),
        ],
        "ModuleHashes" => &[Entry, List(&[Entry, List(&[U1])])],
        "AnnotationDefault" => &[ElementValue],
        "RuntimeVisibleAnnotations" | "RuntimeInvisibleAnnotations" => &[ANNOTATIONS],
        "RuntimeVisibleParameterAnnotations" | "RuntimeInvisibleParameterAnnotations" => {
            &[ShortList(&[ANNOTATIONS])]
        }
        "RuntimeVisibleTypeAnnotations" | "RuntimeInvisibleTypeAnnotations" => {
            &[List(&[TypeAnnotationTarget, ShortList(&[U1, U1]), Entry, ELEMENTS])]
        }
        _ => &[Opaque],
    }
}

impl Reader {
    pub(super) fn parts(&mut self, attribute: &str, input: &mut Input) -> Read<Vec<Part>> {
        let mut parts = Vec::new();
        self.walk(shape_of(attribute), input, &mut parts, 0)?;
        Ok(parts)
    }

    fn walk(
        &mut self,
        shapes: &[Shape],
        input: &mut Input,
        parts: &mut Vec<Part>,
        depth: usize,
    ) -> Read {
        check_depth(depth, input.last(1))?;
        for shape in shapes {
            let start = input.at;
            let unknown = |what: &str| {
                Diagnostic::error(
                    super::input::span(start, start + 1),
                    format!("unknown {what} in an annotation"),
                )
            };
            let (part, times, inner): (Part, u16, &[Shape]) = match *shape {
                U1 => (Part::U1(input.u1()?), 0, &[]),
                U2 => (Part::U2(input.u2()?), 0, &[]),
                Entry => match input.index()? {
                    index if index.value == 0 => (Part::U2(0), 0, &[]),
                    index => (Part::Constant(self.constant(index, VALUES)), 0, &[]),
                },
                List(inner) => input.u2().map(|count| (Part::U2(count), count, inner))?,
                ShortList(inner) => {
                    input.u1().map(|count| (Part::U1(count), count.into(), inner))?
                }
                ElementValue => {
                    let tag = input.u1()?;
                    (Part::U1(tag), 1, element_shape(tag).ok_or_else(|| unknown("tag"))?)
                }
                TypeAnnotationTarget => {
                    let kind = input.u1()?;
                    (Part::U1(kind), 1, target_shape(kind).ok_or_else(|| unknown("target"))?)
                }
                NestedAttribute => {
                    let (name, length) = (self.utf8(input.index()?), input.u4()?);
                    parts.extend([Part::utf8(&name), Part::U4(length)]);
                    self.walk(
                        shape_of(&name),
                        &mut input.window(length as usize, input.inside),
                        parts,
                        depth + 1,
                    )?;
                    input.bytes(length as usize)?;
                    continue;
                }
                Opaque => (Part::Bytes(input.bytes(input.rest().len())?.to_vec()), 0, &[]),
            };
            parts.push(part);
            (0..times).try_for_each(|_| self.walk(inner, input, parts, depth + 1))?;
        }
        Ok(())
    }
}

fn element_shape(tag: u8) -> Option<&'static [Shape]> {
    Some(match tag {
        b'B' | b'C' | b'D' | b'F' | b'I' | b'J' | b'S' | b'Z' | b's' | b'c' => &[Entry],
        b'e' => &[Entry, Entry],
        b'@' => &[Entry, ELEMENTS],
        b'[' => &[List(&[ElementValue])],
        _ => return None,
    })
}

/// JVMS 4.7.20.1.
fn target_shape(kind: u8) -> Option<&'static [Shape]> {
    Some(match kind {
        0x13..=0x15 => &[],
        0x00 | 0x01 | 0x16 => &[U1],
        0x11 | 0x12 => &[U1, U1],
        0x10 | 0x17 | 0x42..=0x46 => &[U2],
        0x40 | 0x41 => &[List(&[U2, U2, U2])],
        0x47..=0x4b => &[U2, U1],
        _ => return None,
    })
}
