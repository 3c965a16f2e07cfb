//! Constants and references to members.

use std::sync::Arc;

use lectern_source::Diagnostic;

use super::cursor::{Number, Parsed, Parser};
use super::lexer::TokenKind;
use crate::{Constant, Dynamic, Handle, Member, Name, check_depth};

impl Number {
    fn to_float(self) -> Constant {
        match self {
            Number::Integer(value) => Constant::float(value as f32),
            Number::Real { value, .. } => Constant::float(value as f32),
            Number::Nan { bits: Some(bits), is_double: false } => Constant::Float(bits as u32),
            Number::Nan { .. } => Constant::float(f32::NAN),
        }
    }

    fn to_double(self) -> Constant {
        match self {
            Number::Integer(value) => Constant::double(value as f64),
            Number::Real { value, .. } => Constant::double(value),
            Number::Nan { bits: Some(bits), is_double: true } => Constant::Double(bits),
            Number::Nan { .. } => Constant::double(f64::NAN),
        }
    }
}

impl Parser<'_> {
    /// The operand of `ldc` and `ldc_w`.
    pub(super) fn narrow_constant(&mut self) -> Parsed<Constant> {
        let token = self.peek();
        match token.kind {
            TokenKind::String => self.constant(0),
            _ if token.is_numeric() => self.int_or_float(),
            _ if matches!(token.word(), "methodtype" | "methodhandle" | "dynamic")
                && self.nth(1).is_name() =>
            {
                self.constant(0)
            }
            _ => self.path("a number, a string or a class").map(Constant::Class),
        }
    }

    fn int_or_float(&mut self) -> Parsed<Constant> {
        let span = self.peek().span;
        let number = self.number("a number")?;
        let Number::Integer(value) = number else { return Ok(number.to_float()) };
        if !(i32::MIN.into()..=u32::MAX.into()).contains(&value) {
            let message = format!("{value} does not fit in an int, and becomes {}", value as i32);
            self.warn(span, message, "`ldc2_w` pushes a long");
        }
        Ok(Constant::Int(value as i32))
    }

    /// The operand of `ldc2_w`. Existing outputs depend on Jasmin's rounding, so it is kept.
    pub(super) fn wide_constant(&mut self) -> Parsed<Constant> {
        let token = self.peek();
        if token.word() == "dynamic" {
            return self.constant(0);
        }
        let in_float_range = f64::from(f32::from_bits(1))..=f32::MAX.into();
        Ok(match self.number("a number")? {
            Number::Integer(value) => Constant::Long(value),
            Number::Real { value, suffix }
                if suffix != Some('d') && in_float_range.contains(&value) =>
            {
                let rounded = f64::from(value as f32);
                if rounded != value && !matches!(suffix, Some('f' | 'F')) {
                    let message =
                        format!("as in Jasmin, this is rounded to a float and pushes {rounded:?}");
                    let help = format!(
                        "write `{}d` for the exact double",
                        token.word().trim_end_matches('D')
                    );
                    self.warn(token.span, message, &help);
                }
                Constant::double(rounded)
            }
            number => number.to_double(),
        })
    }

    /// The value of a field or an annotation's element, converted to the type of a descriptor.
    pub(super) fn constant_of(&mut self, descriptor: &str) -> Parsed<Constant> {
        match descriptor {
            "J" => self.integer("an integer").map(Constant::Long),
            "F" => self.number("a number").map(Number::to_float),
            "D" => self.number("a number").map(Number::to_double),
            "I" if self.peek().word().starts_with("0x") => {
                self.integer("an integer of 32 bits").map(|bits: u32| Constant::Int(bits as i32))
            }
            "B" | "C" | "I" | "S" | "Z" => self.integer("an integer of 32 bits").map(Constant::Int),
            _ => self.string("a string").map(Constant::String),
        }
    }

    /// constant = number | string | KIND operands
    pub(super) fn constant(&mut self, depth: usize) -> Parsed<Constant> {
        let token = self.peek();
        if token.kind == TokenKind::String {
            return self.string("a string").map(Constant::String);
        }
        if token.is_numeric() {
            let is_double = token.text.ends_with(b"d") && !token.text.starts_with(b"0x");
            return if is_double { self.constant_of("D") } else { self.int_or_float() };
        }
        let unexpected = self.expected("a constant");
        Ok(match self.advance().word() {
            "long" => self.constant_of("J")?,
            "class" => Constant::Class(self.path("a class")?),
            "methodtype" => Constant::MethodType(self.path("a method descriptor")?),
            "methodhandle" => Constant::MethodHandle(Arc::new(self.handle()?)),
            "utf8" => Constant::Utf8(self.string("the text")?),
            "module" => Constant::Module(self.name("a module")?),
            "package" => Constant::Package(self.name("a package")?),
            "nameandtype" => {
                Constant::NameAndType(Arc::new((self.name("a name")?, self.path("a descriptor")?)))
            }
            "dynamic" => {
                let (name, descriptor) = (self.name("a name")?, self.path("a descriptor")?);
                Constant::Dynamic(self.dynamic(name, descriptor, depth + 1)?)
            }
            _ => return Err(unexpected),
        })
    }

    /// dynamic = handle "{" {constant} "}"
    pub(super) fn dynamic(
        &mut self,
        name: Name,
        descriptor: Name,
        depth: usize,
    ) -> Parsed<Arc<Dynamic>> {
        check_depth(depth, self.peek().span)?;
        let (bootstrap, mut arguments) = (self.handle()?, vec![]);
        self.expect("{")?;
        while !self.eat("}") {
            arguments.push(self.constant(depth)?);
        }
        Ok(Arc::new(Dynamic { name, descriptor, bootstrap, arguments }))
    }

    /// handle = KIND (field | method)
    fn handle(&mut self) -> Parsed<Handle> {
        let Some(index) = Handle::KINDS.iter().position(|kind| self.eat(kind)) else {
            return Err(
                self.expected("a method handle, such as `invokestatic CLASS/NAME(ARGS)RET`")
            );
        };
        let member = match Handle::KINDS[index] {
            _ if index < 4 => self.field_reference()?,
            kind => self.method_reference(kind == "invokeinterface")?,
        };
        Ok(Handle { kind: index as u8 + 1, member })
    }

    /// field = CLASS/NAME DESCRIPTOR
    pub(super) fn field_reference(&mut self) -> Parsed<Member> {
        const FORM: &str = "a field, as `CLASS/NAME DESCRIPTOR`";
        let path = self.path(FORM)?;
        let (class, name) = self.split_class(&path)?;
        Ok(Member {
            class,
            name,
            descriptor: self.path("the field's descriptor")?,
            on_interface: false,
        })
    }

    /// method = ["interface"] CLASS/NAME(ARGS)RET
    pub(super) fn method_reference(&mut self, on_interface: bool) -> Parsed<Member> {
        let on_interface = (self.nth(1).is_name() && self.eat("interface")) || on_interface;
        let (path, descriptor) = self.method_name("a method, as `CLASS/NAME(ARGS)RET`")?;
        let (class, name) = self.split_class(&path)?;
        Ok(Member { class, name, descriptor, on_interface })
    }

    /// Splits the name that was just consumed.
    fn split_class(&self, path: &str) -> Parsed<(Name, Name)> {
        let (class, name) = path.rsplit_once('/').ok_or_else(|| {
            let message =
                format!("`{0}` needs its class before it, as in `Main/{0}`", path.escape_debug());
            Diagnostic::error(self.previous().span, message)
        })?;
        Ok((class.into(), name.into()))
    }

    /// One word that is a name and a method descriptor.
    pub(super) fn method_name(&mut self, what: &str) -> Parsed<(Name, Name)> {
        let (first, text) = (self.peek(), self.path(what)?);
        let (name, descriptor) = text.split_at(text.rfind('(').unwrap_or(text.len()));
        let is_complete = descriptor.contains(')') && !descriptor.ends_with(')');
        let goes_on =
            self.peek().text.starts_with(b"(") || !descriptor.is_empty() && self.peek().is_name();
        if !is_complete && goes_on {
            let message = "a method's name and descriptor are one word, with no blanks";
            return Err(Diagnostic::error(first.span.to(self.peek().span), message));
        }
        if descriptor.is_empty() {
            return Err(Diagnostic::error(
                first.span,
                format!("expected {what}, found {}", first.described()),
            ));
        }
        Ok((name.into(), descriptor.into()))
    }
}
