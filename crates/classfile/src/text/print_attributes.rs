//! Attributes as text: as their own directives where they have the usual shape, else part by part.

use std::fmt::{self, Formatter, Write};

use super::print::typed;
use super::words::{Access, Word, word};
use crate::{Attribute, Constant, JavaString, Name, Part, access};

/// The attributes that list classes, with the directive that adds one.
pub(crate) const CLASS_LISTS: [(&str, &str); 2] =
    [("NestMembers", ".nestmember"), ("PermittedSubclasses", ".permits")];

/// The attributes that list annotations, with the word after `.annotation`.
pub(crate) const ANNOTATION_LISTS: [(&str, &str); 4] = [
    ("RuntimeVisibleAnnotations", "visible"),
    ("RuntimeInvisibleAnnotations", "invisible"),
    ("RuntimeVisibleParameterAnnotations", "visibleparam"),
    ("RuntimeInvisibleParameterAnnotations", "invisibleparam"),
];

pub(super) fn attributes(f: &mut Formatter, indent: &str, attributes: &[Attribute]) -> fmt::Result {
    let mut sorted: Vec<&Attribute> = attributes.iter().collect();
    // Jasmin 2.4 insists on this order.
    sorted.sort_by_key(|attribute| match attribute.name.as_str() {
        "Signature" => 0,
        "EnclosingMethod" => 1,
        "Deprecated" => 2,
        name if name.contains("Annotation") => 3,
        "SourceDebugExtension" => 5,
        "InnerClasses" => 6,
        _ => 4,
    });
    for attribute in sorted {
        let mut decoder = Decoder { parts: &attribute.parts, text: String::new() };
        let is_usual = decoder.attribute(&attribute.name).is_some();
        if is_usual && decoder.parts.is_empty() && !decoder.text.is_empty() {
            decoder.text.lines().try_for_each(|line| writeln!(f, "{indent}{line}"))?;
        } else {
            raw_attribute(f, indent, attribute)?;
        }
    }
    Ok(())
}

pub(super) fn raw_attribute(f: &mut Formatter, indent: &str, attribute: &Attribute) -> fmt::Result {
    write!(f, "{indent}.attribute {} {{", word(&attribute.name))?;
    for part in &attribute.parts {
        match part {
            Part::U1(value) => write!(f, " u1 {value}")?,
            Part::U2(value) => write!(f, " u2 {value}")?,
            Part::U4(value) => write!(f, " u4 {value}")?,
            Part::Bytes(bytes) => {
                let digits: String = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
                write!(f, " hex \"{digits}\"")?;
            }
            Part::Constant(constant) => write!(f, " {}", typed(constant))?,
        }
    }
    writeln!(f, " }}")
}

/// Each method consumes parts, and gives `None` if directives cannot say exactly the same.
struct Decoder<'a> {
    parts: &'a [Part],
    text: String,
}

impl<'a> Decoder<'a> {
    fn attribute(&mut self, name: &str) -> Option<()> {
        let listed =
            |table: &[(&str, &'static str)]| Some(table.iter().find(|row| row.0 == name)?.1);
        match name {
            "Deprecated" => self.line(".deprecated".into()),
            "Signature" => {
                let signature = self.utf8()?;
                self.line(format!(".signature {signature}"))
            }
            "SourceDebugExtension" => {
                let Part::Bytes(bytes) = self.next()? else { return None };
                self.line(format!(".debug {}", JavaString::from_encoded(bytes)?))
            }
            "EnclosingMethod" => {
                let class = self.class()?;
                let method = match self.optional()? {
                    None => word(class).to_string(),
                    Some(Constant::NameAndType(pair)) => {
                        Word([class, "/", &pair.0, &pair.1]).to_string()
                    }
                    Some(_) => return None,
                };
                self.line(format!(".enclosing method {method}"))
            }
            "InnerClasses" => (0..self.u2()?).try_for_each(|_| self.inner_class()),
            "NestHost" => self.class_line(".nesthost"),
            "AnnotationDefault" => {
                self.line(".annotation default".into())?;
                self.element("    ", "")?;
                self.line(".end annotation".into())
            }
            _ if let Some(directive) = listed(&CLASS_LISTS) => {
                (0..self.u2()?).try_for_each(|_| self.class_line(directive))
            }
            _ => match listed(&ANNOTATION_LISTS)? {
                kind if kind.ends_with("param") => self.parameter_annotations(kind),
                kind => (0..self.u2()?).try_for_each(|_| self.annotation(kind)),
            },
        }
    }

    fn line(&mut self, line: String) -> Option<()> {
        writeln!(self.text, "{line}").ok()
    }

    fn next(&mut self) -> Option<&'a Part> {
        self.parts.split_off_first()
    }

    fn u1(&mut self) -> Option<u8> {
        if let Part::U1(value) = self.next()? { Some(*value) } else { None }
    }

    fn u2(&mut self) -> Option<u16> {
        if let Part::U2(value) = self.next()? { Some(*value) } else { None }
    }

    fn optional(&mut self) -> Option<Option<&'a Constant>> {
        match self.next()? {
            Part::U2(0) => Some(None),
            Part::Constant(constant) => Some(Some(constant)),
            _ => None,
        }
    }

    fn utf8(&mut self) -> Option<&'a JavaString> {
        if let Constant::Utf8(text) = self.optional()?? { Some(text) } else { None }
    }

    fn class(&mut self) -> Option<&'a Name> {
        if let Constant::Class(name) = self.optional()?? { Some(name) } else { None }
    }

    /// The descriptor of an annotation or an enum.
    fn class_descriptor(&mut self) -> Option<String> {
        let name = self.utf8()?.to_name();
        (name.starts_with('L') && name.ends_with(';')).then(|| word(&name).to_string())
    }

    fn class_line(&mut self, directive: &str) -> Option<()> {
        let class = word(self.class()?);
        self.line(format!("{directive} {class}"))
    }

    fn inner_class(&mut self) -> Option<()> {
        let inner = word(self.class()?);
        let outer = match self.optional()? {
            None => String::new(),
            Some(Constant::Class(outer)) => format!(" outer {}", word(outer)),
            Some(_) => return None,
        };
        let name = match self.optional()? {
            None => String::new(),
            Some(Constant::Utf8(name)) => format!("{} ", word(&name.to_name())),
            Some(_) => return None,
        };
        let flags = self.u2()?;
        let kind = if flags & access::INTERFACE != 0 { "interface" } else { "class" };
        let flags = Access { flags: flags & !access::INTERFACE, of_method: false };
        self.line(format!(".inner {kind} {flags}{name}inner {inner}{outer}"))
    }

    /// Parameters count from 1. Those after the last annotated one are declared by a bare number.
    fn parameter_annotations(&mut self, kind: &str) -> Option<()> {
        let parameters = self.u1()?;
        for parameter in 1..=parameters {
            match self.u2()? {
                0 if parameter == parameters => {
                    self.line(format!(".annotation {kind} {parameter}"))?
                }
                count => {
                    (0..count).try_for_each(|_| self.annotation(&format!("{kind} {parameter}")))?
                }
            }
        }
        Some(())
    }

    fn annotation(&mut self, kind: &str) -> Option<()> {
        let ty = self.class_descriptor()?;
        self.line(format!(".annotation {kind} {ty}"))?;
        self.elements("")
    }

    fn elements(&mut self, indent: &str) -> Option<()> {
        for _ in 0..self.u2()? {
            let name = format!("{} ", word(&self.utf8()?.to_name()));
            self.element(&format!("{indent}    "), &name)?;
        }
        self.line(format!("{indent}.end annotation"))
    }

    /// `NAME TAG [TYPE] = VALUE...`, where all the values of an array share the tag and the type.
    fn element(&mut self, indent: &str, name: &str) -> Option<()> {
        let (bracket, count) = match self.parts.first()? {
            Part::U1(b'[') => ("[", self.next().and(self.u2())?),
            _ => ("", 1),
        };
        let mut heading = None;
        for _ in 0..count {
            let tag = self.u1()?;
            let ty = if matches!(tag, b'e' | b'@') {
                format!(" {}", self.class_descriptor()?)
            } else {
                String::new()
            };
            let own = format!("{indent}{name}{bracket}{}{ty} =", char::from(tag));
            match &heading {
                None => self.text += heading.insert(own),
                Some(first) if *first == own => {}
                Some(_) => return None,
            }
            if tag == b'@' {
                let lead = if self.text.ends_with('\n') { indent } else { " " };
                self.line(format!("{lead}.annotation"))?;
                self.elements(indent)?;
                continue;
            }
            let value = match (tag, self.optional()??) {
                (b's' | b'e' | b'c', Constant::Utf8(text)) => text.to_string(),
                (b'B' | b'C' | b'I' | b'S' | b'Z', number @ Constant::Int(_))
                | (b'J', number @ Constant::Long(_))
                | (b'F', number @ Constant::Float(_))
                | (b'D', number @ Constant::Double(_)) => number.to_string(),
                _ => return None,
            };
            write!(self.text, " {value}").ok()?;
        }
        match heading {
            None => self.line(format!("{indent}{name}[s =")),
            Some(_) if self.text.ends_with('\n') => Some(()),
            Some(_) => self.line(String::new()),
        }
    }
}
