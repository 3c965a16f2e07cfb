//! The directives that add attributes: signatures, inner classes, annotations and the like.

use std::sync::Arc;

use lectern_source::{Diagnostic, Span};

use super::cursor::{Parsed, Parser};
use super::lexer::TokenKind;
use crate::text::{ANNOTATION_LISTS, CLASS_LISTS};
use crate::{Attribute, Constant, Name, Part, access, check_depth};

fn attribute(name: &str, parts: Vec<Part>) -> Attribute {
    Attribute { name: name.into(), parts }
}

/// The annotations of each parameter, so far.
type ParameterAnnotations = Vec<(u16, Vec<Part>)>;

/// The attributes of a class, a field or a method while they are being parsed.
#[derive(Default)]
pub(super) struct AttributeList {
    attributes: Vec<Attribute>,
    /// By the index of the attribute that will hold them.
    parameters: Vec<(usize, ParameterAnnotations)>,
}

impl AttributeList {
    pub(super) fn push(&mut self, name: &str, parts: Vec<Part>) {
        self.attributes.push(attribute(name, parts));
    }

    /// Adds an entry to an attribute that is a count and its entries.
    fn append(&mut self, name: &str, entry: Vec<Part>) {
        for attribute in self.attributes.iter_mut().filter(|attribute| attribute.name == name) {
            if let Some(Part::U2(count @ ..=0xfffe)) = attribute.parts.first_mut() {
                *count += 1;
                return attribute.parts.extend(entry);
            }
        }
        self.push(name, [Part::U2(1)].into_iter().chain(entry).collect());
    }

    fn parameter(&mut self, name: &str, number: usize) -> &mut (u16, Vec<Part>) {
        let known = self.parameters.iter().position(|(at, _)| self.attributes[*at].name == name);
        let index = known.unwrap_or_else(|| {
            self.parameters.push((self.attributes.len(), vec![]));
            self.push(name, vec![]);
            self.parameters.len() - 1
        });
        let parameters = &mut self.parameters[index].1;
        parameters.resize(parameters.len().max(number), (0, vec![]));
        &mut parameters[number - 1]
    }

    pub(super) fn finish(mut self) -> Vec<Attribute> {
        for (at, parameters) in self.parameters {
            let parts = &mut self.attributes[at].parts;
            parts.push(Part::U1(parameters.len() as u8));
            for (count, annotations) in parameters {
                parts.push(Part::U2(count));
                parts.extend(annotations);
            }
        }
        self.attributes
    }
}

impl Parser<'_> {
    /// Parses a directive that only a class has; false if this is none.
    pub(super) fn class_attribute(
        &mut self,
        directive: &str,
        list: &mut AttributeList,
    ) -> Parsed<bool> {
        match directive {
            ".debug" => {
                let text = self.string("the text")?.encoded().to_vec();
                let earlier =
                    list.attributes.iter_mut().find(|each| each.name == "SourceDebugExtension");
                match earlier {
                    Some(earlier) => earlier.parts.extend([Part::U1(b'\n'), Part::Bytes(text)]),
                    None => list.push("SourceDebugExtension", vec![Part::Bytes(text)]),
                }
            }
            ".enclosing" => {
                self.expect("method")?;
                let parts = if self.peek().text.contains(&b'(') {
                    let method = self.method_reference(false)?;
                    let pair = Constant::NameAndType(Arc::new((method.name, method.descriptor)));
                    vec![Part::Constant(Constant::Class(method.class)), Part::Constant(pair)]
                } else {
                    vec![self.class_part()?, Part::U2(0)]
                };
                list.push("EnclosingMethod", parts);
            }
            ".inner" => list.append("InnerClasses", self.inner_class()?),
            ".nesthost" => list.push("NestHost", vec![self.class_part()?]),
            _ => match CLASS_LISTS.iter().find(|&&(_, known)| known == directive) {
                Some((name, _)) => list.append(name, vec![self.class_part()?]),
                None => return Ok(false),
            },
        }
        Ok(true)
    }

    /// Parses a directive that classes, fields and methods share; false if this is none.
    pub(super) fn common_attribute(
        &mut self,
        directive: &str,
        list: &mut AttributeList,
    ) -> Parsed<bool> {
        match directive {
            ".signature" => self.signature(list)?,
            ".deprecated" => list.push("Deprecated", vec![]),
            ".annotation" => self.annotation(list)?,
            ".attribute" => list.attributes.push(self.raw_attribute()?),
            // Jasmin 2.4 reads this, but has no way to use the name that it defines.
            ".set" => _ = (self.name("a name")?, self.name_or_string("a value")?),
            _ => return Ok(false),
        }
        Ok(true)
    }

    pub(super) fn signature(&mut self, list: &mut AttributeList) -> Parsed {
        let signature = Constant::Utf8(self.string("a signature")?);
        list.push("Signature", vec![Part::Constant(signature)]);
        Ok(())
    }

    fn class_part(&mut self) -> Parsed<Part> {
        Ok(Part::Constant(Constant::Class(self.path("a class")?)))
    }

    /// inner = ("class" | "interface") ACCESS [NAME] ["inner" CLASS] ["outer" CLASS]
    fn inner_class(&mut self) -> Parsed<Vec<Part>> {
        let kind = if self.eat("interface") {
            access::INTERFACE
        } else {
            self.expect("class").map(|()| 0)?
        };
        let flags = kind | self.access(0);
        let is_named = self.peek().is_name() && !matches!(self.peek().word(), "inner" | "outer");
        let name = if is_named { Part::utf8(&self.name("a name")?) } else { Part::U2(0) };
        let mut clause = |word| if self.eat(word) { self.class_part() } else { Ok(Part::U2(0)) };
        Ok(vec![clause("inner")?, clause("outer")?, name, Part::U2(flags)])
    }

    /// attribute = NAME ("FILE" | "{" {"u1" N | "u2" N | "u4" N | "hex" "DIGITS" | constant} "}")
    pub(super) fn raw_attribute(&mut self) -> Parsed<Attribute> {
        let name = self.name("the attribute's name")?;
        let mut parts = Vec::new();
        if !self.eat("{") {
            let (span, path) = (self.peek().span, self.string("a file name")?.to_name());
            let unreadable =
                |cause| Diagnostic::error(span, format!("cannot read {path:?}: {cause}"));
            let bytes = (self.options.read_file)(&path).map_err(unreadable)?;
            return Ok(attribute(&name, vec![Part::Bytes(bytes)]));
        }
        while !self.eat("}") {
            parts.push(match () {
                () if self.eat("u1") => Part::U1(self.integer("a number from 0 to 255")?),
                () if self.eat("u2") => Part::U2(self.integer("a number from 0 to 65535")?),
                () if self.eat("u4") => Part::U4(self.integer("an unsigned number of 32 bits")?),
                () if self.eat("hex") => Part::Bytes(self.hex()?),
                () => Part::Constant(self.constant(0)?),
            });
        }
        Ok(attribute(&name, parts))
    }

    fn hex(&mut self) -> Parsed<Vec<u8>> {
        let (span, digits) = (self.peek().span, self.string("hexadecimal digits")?.to_name());
        let byte = |at: usize| u8::from_str_radix(digits.get(at..at + 2)?, 16).ok();
        let bytes: Option<Vec<u8>> = (0..digits.len()).step_by(2).map(byte).collect();
        bytes.ok_or_else(|| Diagnostic::error(span, "expected pairs of hexadecimal digits"))
    }

    /// annotation = ("visible" | "invisible" | ("visibleparam" | "invisibleparam") N) TYPE elements
    ///            | "default" value
    fn annotation(&mut self, list: &mut AttributeList) -> Parsed {
        let opening = self.previous().span;
        if self.eat("default") {
            let (count, parts) = self.elements(opening, false, 0)?;
            if count != 1 {
                return Err(Diagnostic::error(opening, "a default needs exactly one value"));
            }
            list.push("AnnotationDefault", parts);
            return Ok(());
        }
        let Some((name, kind)) = ANNOTATION_LISTS.iter().find(|(_, kind)| self.eat(kind)) else {
            return Err(self.expected(
                "`visible`, `invisible`, `visibleparam`, `invisibleparam` or `default`",
            ));
        };
        if !kind.ends_with("param") {
            let ty = self.class_descriptor()?;
            list.append(name, self.annotation_body(opening, &ty, 0)?);
            return Ok(());
        }
        let number: u8 = self.integer("a parameter's number, from 1 to 255")?;
        if number == 0 {
            return Err(Diagnostic::error(self.previous().span, "parameters count from 1"));
        }
        let (count, annotations) = list.parameter(name, number.into());
        if !self.at_line_end() {
            let ty = self.class_descriptor()?;
            annotations.extend(self.annotation_body(opening, &ty, 0)?);
            *count = count.saturating_add(1);
        }
        Ok(())
    }

    /// The type of an annotation or an enum, written as a descriptor or as a class name.
    fn class_descriptor(&mut self) -> Parsed<Name> {
        let name = self.path("a class")?;
        Ok(if name.ends_with(';') { name } else { format!("L{name};").into() })
    }

    fn annotation_body(&mut self, opening: Span, ty: &str, depth: usize) -> Parsed<Vec<Part>> {
        let (count, elements) = self.elements(opening, true, depth)?;
        Ok([Part::utf8(ty), Part::U2(count)].into_iter().chain(elements).collect())
    }

    /// elements = {[NAME] value} ".end" "annotation"
    fn elements(
        &mut self,
        opening: Span,
        are_named: bool,
        depth: usize,
    ) -> Parsed<(u16, Vec<Part>)> {
        check_depth(depth, self.peek().span)?;
        self.end_line(Ok(()));
        let (mut count, mut parts) = (0u16, Vec::new());
        while self.block_line(opening, "annotation")? {
            count = count.saturating_add(1);
            let name = are_named.then(|| self.name("an element's name")).transpose();
            let outcome = name.and_then(|name| {
                parts.extend(name.as_deref().map(Part::utf8));
                self.element_value(&mut parts, depth)
            });
            self.end_line(outcome);
        }
        Ok((count, parts))
    }

    /// Moves to the next line of a block that holds no directives; false at its `.end`.
    pub(super) fn block_line(&mut self, opening: Span, block: &str) -> Parsed<bool> {
        if self.next_line() && !self.peek().is_directive() {
            return Ok(true);
        }
        if self.eat(".end") && self.eat(block) {
            return Ok(false);
        }
        self.hold_line();
        Err(Diagnostic::error(opening, format!("this `.{block}` has no `.end {block}`")))
    }

    /// value = ["["] TAG [TYPE] "=" {VALUE | ".annotation" elements}
    fn element_value(&mut self, parts: &mut Vec<Part>, depth: usize) -> Parsed {
        let word = self.peek().word();
        let tag = word.strip_prefix('[').unwrap_or(word);
        let &[
            byte @ (b'B' | b'C' | b'D' | b'F' | b'I' | b'J' | b'S' | b'Z' | b's' | b'e' | b'c'
            | b'@'),
        ] = tag.as_bytes()
        else {
            return Err(
                self.expected("a tag: one of `B C D F I J S Z s e c @`, after `[` for an array")
            );
        };
        self.advance();
        let ty =
            if matches!(byte, b'e' | b'@') { self.class_descriptor()? } else { Name::default() };
        self.expect("=")?;
        let value = |parser: &mut Self| -> Parsed<Vec<Part>> {
            let mut value = vec![Part::U1(byte)];
            value.extend((byte == b'e').then(|| Part::utf8(&ty)));
            match byte {
                b'@' => {
                    parser.expect(".annotation")?;
                    value.extend(parser.annotation_body(parser.previous().span, &ty, depth + 1)?);
                }
                b's' | b'e' | b'c' => {
                    value.push(Part::Constant(Constant::Utf8(parser.name_or_string("a value")?)))
                }
                _ => value.push(Part::Constant(parser.constant_of(tag)?)),
            }
            Ok(value)
        };
        if tag == word {
            parts.extend(value(self)?);
            return Ok(());
        }
        let mut values = Vec::new();
        while !self.at_line_end() || byte == b'@' && self.nested_annotation_follows() {
            values.push(value(self)?);
        }
        let count =
            u16::try_from(values.len()).map_err(|_| self.expected("at most 65535 values"))?;
        parts.extend([Part::U1(b'['), Part::U2(count)].into_iter().chain(values.concat()));
        Ok(())
    }

    fn nested_annotation_follows(&mut self) -> bool {
        let follows = self.next_line()
            && self.peek().word() == ".annotation"
            && self.nth(1).kind == TokenKind::LineEnd;
        if !follows {
            self.hold_line();
        }
        follows
    }
}
