//! Instructions and their operands.

use std::sync::Arc;

use lectern_source::{Diagnostic, closest};

use super::body::Body;
use super::cursor::{BLANK_BEFORE_COMMENT, Parsed, Parser};
use super::lexer::{Token, TokenKind};
use crate::descriptor::interface_count;
use crate::text::mnemonic;
use crate::{Form, Instruction, Item, Label, Member, Opcode, Operand, Primitive, Switch};

impl Parser<'_> {
    pub(super) fn instruction(&mut self, body: &mut Body) -> Parsed {
        let first = self.peek();
        let Some((opcode, wide)) = mnemonic(first.word()) else {
            return Err(self.unknown_instruction());
        };
        self.advance();
        let form = opcode.form();
        let operand = self.operand(opcode, wide, body)?;
        let span =
            if matches!(form, Form::Table | Form::Lookup) { first.span } else { self.since(first) };
        body.code.items.push(Item::Instruction(Instruction { opcode, operand, span }));
        Ok(())
    }

    fn unknown_instruction(&self) -> Diagnostic {
        let (token, word) = (self.peek(), self.peek().word());
        let error =
            Diagnostic::error(token.span, format!("{} is not an instruction", token.described()));
        let similar = closest(word, Opcode::ALL.iter().map(|opcode| opcode.mnemonic()));
        match word.rsplit_once('_') {
            _ if token.kind != TokenKind::Word => self.expected("an instruction"),
            _ if word.contains(';') && !word.contains('/') => error.help(BLANK_BEFORE_COMMENT),
            _ if word == "wide" => error.help("the prefix is added where an operand needs it"),
            _ if let Some(help) = substitute(word) => error.help(help),
            Some(("fconst", value)) if value.parse::<i32>().is_ok() => error
                .help(format!("there are only `fconst_0` to `fconst_2`; write `ldc {value}.0`")),
            Some(("iconst", value)) if value.parse::<i32>().is_ok() => {
                error.help(format!("there are only `iconst_m1` to `iconst_5`; write `ldc {value}`"))
            }
            Some((stem, slot)) if mnemonic(stem).is_some() && slot.parse::<u16>().is_ok() => {
                error.help(format!("write `{stem} {slot}`"))
            }
            _ if similar.is_some() => error.suggest(similar),
            _ => error
                .help("a remark needs the comment mark `;` before it, and a label `:` after it"),
        }
    }

    fn operand(&mut self, opcode: Opcode, wide: bool, body: &mut Body) -> Parsed<Operand> {
        const SLOT: &str = "a local's number, from 0 to 65535";
        const SHORT: &str = "a number from -32768 to 32767";
        const ANY_NUMBER: &str = "`ldc` pushes any int or float";
        let first = self.previous();
        Ok(match opcode.form() {
            Form::Plain | Form::Slot(_) if self.peek().is_numeric() => {
                return Err(Diagnostic::error(
                    self.peek().span,
                    format!("{} takes no operand", first.described()),
                ));
            }
            Form::Plain | Form::Slot(_) => Operand::None,
            Form::Local => Operand::Local { slot: self.integer(SLOT)?, wide },
            Form::Increment => {
                Operand::Increment { slot: self.integer(SLOT)?, by: self.integer(SHORT)?, wide }
            }
            Form::Byte => {
                let value = self.integer::<i8>("a number from -128 to 127");
                Operand::Int(value.map_err(|error| error.help(ANY_NUMBER))?.into())
            }
            Form::Short => {
                Operand::Int(self.integer(SHORT).map_err(|error| error.help(ANY_NUMBER))?)
            }
            Form::WideConstant if opcode == Opcode::Ldc2W => {
                Operand::Constant(self.wide_constant()?)
            }
            Form::Constant | Form::WideConstant => Operand::Constant(self.narrow_constant()?),
            Form::Branch | Form::FarBranch => Operand::Label(self.target(body)?),
            Form::Table => Operand::Switch(Box::new(self.table_switch(first, body)?)),
            Form::Lookup => Operand::Switch(Box::new(self.lookup_switch(first, body)?)),
            Form::Field => Operand::Member(Arc::new(self.field_reference()?)),
            Form::Method => Operand::Member(Arc::new(self.method_reference(false)?)),
            Form::InterfaceMethod => Operand::Member(Arc::new(self.interface_call()?)),
            Form::CallSite => {
                let (name, descriptor) = self.method_name("a call site, as `NAME(ARGS)RET`")?;
                Operand::CallSite(self.dynamic(name, descriptor, 0)?)
            }
            Form::Class => Operand::Class(self.path("a class, or an array's descriptor")?),
            Form::Primitive => match Primitive::ALL.iter().find(|element| self.eat(element.name)) {
                Some(element) => Operand::Primitive(element),
                None => {
                    let types =
                        "`boolean`, `char`, `float`, `double`, `byte`, `short`, `int` or `long`";
                    return Err(self
                        .expected(types)
                        .help("`anewarray` makes an array of references"));
                }
            },
            Form::MultiArray => Operand::MultiArray {
                descriptor: self.path("an array's descriptor")?,
                dimensions: self.integer("the number of dimensions, from 1 to 255")?,
            },
        })
    }

    /// The count of argument slots follows from the descriptor, so it is optional.
    fn interface_call(&mut self) -> Parsed<Member> {
        let method = self.method_reference(true)?;
        if self.peek().is_numeric() {
            let given: usize = self.integer("the number of argument slots")?;
            if let Some(slots) = interface_count(&method.descriptor)
                && slots != given
            {
                let message = format!(
                    "the slots of the receiver and the arguments come to {slots}, not {given}"
                );
                self.warn(self.previous().span, message, "the right count is written instead");
            }
        }
        Ok(method)
    }

    /// tableswitch = LOW [HIGH] {target} "default" ":" target
    fn table_switch(&mut self, opening: Token, body: &mut Body) -> Parsed<Switch> {
        let low = self.integer::<i32>("a key of 32 bits");
        let high =
            self.peek().is_numeric().then(|| self.integer::<i32>("a key of 32 bits")).transpose();
        let header = low.and_then(|low| Ok((low, high?, self.expect_line_end()?)));
        let mut targets = Vec::new();
        let default = self.cases(opening, body, |parser, body| {
            targets.push(parser.target(body)?);
            Ok(())
        });
        let ((low, high, ()), default) = (header?, default?);
        let (found, last) = (targets.len() as i64, i64::from(low) + targets.len() as i64 - 1);
        let message = match high.map(|high| i64::from(high) - i64::from(low) + 1) {
            _ if found == 0 => "`tableswitch` needs at least one case".into(),
            Some(wanted) if wanted != found => {
                format!("these keys need {wanted} labels, but {found} follow")
            }
            _ if last > i32::MAX.into() => format!("the last key, {last}, does not fit in an int"),
            _ => return Ok(Switch { cases: (low..=last as i32).zip(targets).collect(), default }),
        };
        Err(Diagnostic::error(opening.span, message))
    }

    /// lookupswitch = {KEY ":" target} "default" ":" target
    fn lookup_switch(&mut self, opening: Token, body: &mut Body) -> Parsed<Switch> {
        self.end_line(Ok(()));
        let mut cases = Vec::new();
        let default = self.cases(opening, body, |parser, body| {
            let (span, key) = (parser.peek().span, parser.integer::<i32>("a key of 32 bits")?);
            parser.expect(":")?;
            cases.push((key, span, parser.target(body)?));
            Ok(())
        })?;
        cases.sort_by_key(|&(key, ..)| key);
        if let Some([first, second]) = cases.array_windows().find(|[a, b]| a.0 == b.0) {
            let error = Diagnostic::error(second.1, format!("the key {} appears twice", first.0));
            return Err(error.related(first.1, "it first appears here"));
        }
        Ok(Switch {
            cases: cases.into_iter().map(|(key, _, label)| (key, label)).collect(),
            default,
        })
    }

    /// Parses the lines that can be cases, then the default.
    fn cases(
        &mut self,
        opening: Token,
        body: &mut Body,
        mut case: impl FnMut(&mut Self, &mut Body) -> Parsed,
    ) -> Parsed<Label> {
        while self.next_line() && !self.peek().is_directive() {
            if self.nth(1).kind == TokenKind::Colon && self.eat("default") {
                self.advance();
                return self.target(body);
            }
            let has_operand = self.nth(1).kind != TokenKind::LineEnd;
            let is_label = self.nth(1).kind == TokenKind::Colon && !self.peek().is_numeric();
            if is_label || mnemonic(self.peek().word()).is_some() && has_operand {
                break;
            }
            let outcome = case(self, body);
            self.end_line(outcome);
        }
        self.hold_line();
        Err(Diagnostic::error(
            opening.span,
            format!("this {} lacks its last line, `default : LABEL`", opening.described()),
        ))
    }
}

/// What to write for an instruction that one would expect the JVM to have. The nearest spelling
/// would mislead here.
fn substitute(word: &str) -> Option<&'static str> {
    Some(match word {
        "imod" | "lmod" | "fmod" | "dmod" => "the remainder is `irem`, `lrem`, `frem` or `drem`",
        "inot" | "not" => "use `ixor`: with 1 for a boolean, or with -1 for all bits",
        "jump" | "jmp" => "write `goto`",
        "bload" | "cload" | "zload" | "bstore" | "cstore" | "zstore" => {
            "a boolean, byte, char or short is an int: use `iload` and `istore`"
        }
        "sload" | "sstore" => {
            "use `aload` and `astore` for a string, `iload` and `istore` for a short"
        }
        "icmp" => "ints are compared by a jump, such as `if_icmplt`",
        _ if ["if_fcmp", "if_dcmp", "if_lcmp"].iter().any(|stem| word.starts_with(stem)) => {
            "compare with `fcmpl`, `dcmpl` or `lcmp`, then jump on the result with `iflt` or its kin"
        }
        _ => return None,
    })
}
