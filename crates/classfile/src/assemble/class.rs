//! A file's classes: their headers and fields.

use lectern_source::{Diagnostic, Span};

use super::attributes::AttributeList;
use super::cursor::{Parsed, Parser};
use super::lexer::Token;
use super::method::Limits;
use crate::text::mnemonic;
use crate::{Class, Field, Name, OBJECT, Version, access};

/// A class as its text has it.
pub(super) struct Draft {
    pub(super) class: Class,
    /// One for each method.
    pub(super) limits: Vec<Limits>,
    attributes: AttributeList,
    /// The attributes of the last field, while more may follow.
    open_field: Option<AttributeList>,
    /// The span of `.class` or `.interface`.
    header: Option<Span>,
    has_super: bool,
}

impl Draft {
    fn new(source_file: &str, start: Span) -> Draft {
        let class = Class::new(Version::JASMIN, 0, "", OBJECT);
        Draft {
            class: Class {
                superclass: None,
                source_file: Some(source_file.into()),
                span: start,
                ..class
            },
            limits: vec![],
            attributes: AttributeList::default(),
            open_field: None,
            header: None,
            has_super: false,
        }
    }

    fn close_field(&mut self) -> bool {
        let open = self.open_field.take().zip(self.class.fields.last_mut());
        open.map(|(list, field)| field.attributes = list.finish()).is_some()
    }
}

impl Parser<'_> {
    /// file = class {class}
    pub(super) fn file(&mut self, source_file: &str) -> Vec<Draft> {
        let mut drafts = Vec::new();
        while self.next_line() || drafts.is_empty() {
            let draft = Draft::new(source_file, self.peek().span);
            self.hold_line();
            drafts.push(self.class(draft));
        }
        drafts
    }

    fn class(&mut self, mut draft: Draft) -> Draft {
        let mut is_astray = false;
        while self.next_line() {
            let first = self.peek();
            let opens_class =
                matches!(first.word(), ".bytecode" | ".source" | ".class" | ".interface");
            if opens_class && draft.header.is_some() {
                self.hold_line();
                break;
            }
            // A run of lines that are no directives is one mistake.
            let was_astray = std::mem::replace(&mut is_astray, !first.is_directive());
            if !(was_astray && is_astray) {
                let outcome = self.declaration(&mut draft);
                self.end_line(outcome);
            }
        }
        draft.close_field();
        let class = &mut draft.class;
        class.attributes = std::mem::take(&mut draft.attributes).finish();
        class.source_file.take_if(|file| file.is_empty());
        let needs_super = class.name != OBJECT && class.access & access::MODULE == 0;
        match draft.header {
            None => {
                let help = "a class begins with `.class public Main`, which only `.bytecode` and \
                    `.source` may precede";
                let error = Diagnostic::error(class.span, "`.class NAME` is missing");
                self.diagnostics.push(error.help(help));
            }
            Some(span) if needs_super && !draft.has_super => {
                let help = format!("add `.super {OBJECT}` after this line");
                self.diagnostics.push(Diagnostic::error(span, "`.super` is missing").help(help));
            }
            Some(_) => {}
        }
        draft
    }

    fn declaration(&mut self, draft: &mut Draft) -> Parsed {
        let directive = self.peek();
        if !directive.is_directive() {
            return Err(self.expected("a directive").help(match mnemonic(directive.word()) {
                Some(_) => "instructions belong between `.method` and `.end method`",
                None => "if this is a remark, it needs the comment mark `;` before it",
            }));
        }
        self.advance();
        let class = &mut draft.class;
        match directive.word() {
            ".bytecode" => class.version = self.version()?,
            ".source" => class.source_file = Some(self.source_file()?),
            ".class" | ".interface" => self.header(directive, draft)?,
            ".super" => {
                draft.has_super = true;
                if class.superclass.replace(self.path("a class")?).is_some() {
                    return Err(Diagnostic::error(directive.span, "a class has only one `.super`"));
                }
            }
            ".implements" => class.interfaces.push(self.path("an interface")?),
            ".field" => self.field(directive, draft)?,
            ".method" => {
                draft.close_field();
                let (method, limits) = self.method(directive);
                draft.class.methods.push(method);
                draft.limits.push(limits);
            }
            ".end" if self.eat("field") && draft.close_field() => {}
            other if self.class_attribute(other, &mut draft.attributes)? => {}
            other
                if self.common_attribute(
                    other,
                    draft.open_field.as_mut().unwrap_or(&mut draft.attributes),
                )? => {}
            _ => return Err(super::misplaced(directive, "outside a method")),
        }
        Ok(())
    }

    /// version = MAJOR ["." MINOR]
    fn version(&mut self) -> Parsed<Version> {
        let text = self.peek().word();
        let (major, minor) = text.split_once('.').unwrap_or((text, "0"));
        let (Ok(major), Ok(minor)) = (major.parse(), minor.parse()) else {
            return Err(self.expected("a version, such as `49.0`"));
        };
        self.advance();
        Ok(Version { major, minor })
    }

    /// A bare name is taken as it stands, since it may be a path with backslashes.
    fn source_file(&mut self) -> Parsed<Name> {
        match self.peek().word() {
            "" => Ok(self.name_or_string("a file name")?.to_name()),
            _ => Ok(self.advance().word().into()),
        }
    }

    /// header = (".class" | ".interface") ACCESS NAME
    fn header(&mut self, directive: Token, draft: &mut Draft) -> Parsed {
        draft.header = Some(directive.span);
        let class = &mut draft.class;
        let mut flags = self.access(1);
        if directive.word() == ".interface" {
            flags |= access::INTERFACE | access::ABSTRACT;
        }
        class.access = Class::new(class.version, flags, "", OBJECT).access;
        class.name = self.path("the class's name")?;
        class.span = self.since(directive);
        // The name becomes the path of the output.
        if class.file_name().is_none() {
            let message = format!(
                "{} cannot name a class, since it is no relative path",
                self.previous().described()
            );
            return Err(Diagnostic::error(self.previous().span, message)
                .help("write one as `Main` or `a/b/Main`"));
        }
        Ok(())
    }

    /// field = ACCESS NAME DESCRIPTOR ["signature" "SIG"] ["=" VALUE]
    fn field(&mut self, directive: Token, draft: &mut Draft) -> Parsed {
        draft.close_field();
        let (flags, name) = (self.access(2), self.name("the field's name")?);
        let mut field = Field::new(flags, &name, &self.path("the field's descriptor")?);
        field.span = self.since(directive);
        let mut attributes = AttributeList::default();
        if self.eat("signature") {
            self.signature(&mut attributes)?;
        }
        if self.eat("=") {
            field.value = Some(self.constant_of(&field.descriptor)?);
        }
        draft.class.fields.push(field);
        draft.open_field = Some(attributes);
        Ok(())
    }
}
