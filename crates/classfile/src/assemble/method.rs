//! Methods and the directives within them.

use lectern_source::{Diagnostic, Span, closest};

use super::body::Body;
use super::cursor::{Parsed, Parser};
use super::lexer::{Token, TokenKind};
use crate::{Handler, Label, Method, Name, StackMap, Type, Variable, access};

/// The slots that `.limit stack` and `.limit locals` declare, and where.
pub(super) type Limits = [Option<(u16, Span)>; 2];

impl Parser<'_> {
    /// method = ".method" ACCESS NAME(ARGS)RET {statement} ".end" "method"
    pub(super) fn method(&mut self, opening: Token) -> (Method, Limits) {
        let mut method = Method::new(self.access(1), "", "", None);
        let header = self.method_name("a method, as `NAME(ARGS)RET`");
        method.span = self.since(opening);
        self.end_line(header.map(|header| (method.name, method.descriptor) = header));
        let mut body = Body::default();
        while self.method_line(method.span) {
            let outcome = self.statement(&mut method, &mut body);
            self.end_line(outcome);
        }
        body.resolve(self.diagnostics);
        let Body { code, attributes, limits: [stack, locals], .. } = body;
        let limits = [Some(code.max_stack).zip(stack), Some(code.max_locals).zip(locals)];
        let is_bodiless = method.access & (access::ABSTRACT | access::NATIVE) != 0;
        let has_code = !is_bodiless || code.instructions().next().is_some();
        (method.code, method.attributes) = (has_code.then_some(code), attributes.finish());
        (method, limits)
    }

    /// Moves to the next line of a method; false where the method ends, or should have.
    fn method_line(&mut self, header: Span) -> bool {
        let error = match (self.next_line(), self.peek().word()) {
            (true, ".end") if !matches!(self.nth(1).word(), "stack" | "annotation" | "field") => {
                self.advance();
                let outcome = self.expect("method");
                self.end_line(outcome);
                return false;
            }
            (true, directive @ (".method" | ".class" | ".interface")) => {
                format!("`{directive}` inside a method: the `.end method` before it is missing")
            }
            (true, _) => return true,
            (false, _) => "the file ends inside a method: `.end method` is missing".into(),
        };
        let error = Diagnostic::error(self.peek().span, error);
        self.diagnostics.push(error.related(header, "the method begins here"));
        self.hold_line();
        false
    }

    /// statement = {NAME ":"} [directive | instruction]
    fn statement(&mut self, method: &mut Method, body: &mut Body) -> Parsed {
        while self.nth(1).kind == TokenKind::Colon {
            let (span, name) = (self.peek().span, self.label_name()?);
            self.advance();
            if let Some(earlier) = body.define(name.clone(), span) {
                let message = format!(
                    "the label `{}` is defined again; jumps go to the last one",
                    name.escape_debug()
                );
                self.diagnostics
                    .push(Diagnostic::warning(span, message).related(earlier, "defined before"));
            }
        }
        if self.at_line_end() {
            return Ok(());
        }
        if !self.peek().is_directive() {
            return self.instruction(body);
        }
        let directive = self.advance();
        match directive.word() {
            ".limit" => self.limit(directive, body)?,
            ".throws" => method.throws.push(self.path("a class")?),
            ".catch" => self.catch(directive, body)?,
            ".line" => body.code.line(self.integer("a line number")?),
            ".var" => self.variable(body)?,
            ".stack" => self.frame(directive.span, body)?,
            ".attribute" if body.code.instructions().next().is_some() => {
                body.code.attributes.push(self.raw_attribute()?);
            }
            other if self.common_attribute(other, &mut body.attributes)? => {}
            _ => return Err(super::misplaced(directive, "inside a method")),
        }
        Ok(())
    }

    /// limit = ("stack" | "locals") N
    fn limit(&mut self, directive: Token, body: &mut Body) -> Parsed {
        let (limit, place) = match self.peek().word() {
            "stack" => (&mut body.code.max_stack, &mut body.limits[0]),
            "locals" | "vars" => (&mut body.code.max_locals, &mut body.limits[1]),
            other => {
                return Err(self
                    .expected("`stack` or `locals`")
                    .suggest(closest(other, ["stack", "locals"])));
            }
        };
        self.advance();
        *limit = self.integer("a number from 0 to 65535")?;
        *place = Some(self.since(directive));
        Ok(())
    }

    /// A numeric label is named by its value, so that `012` and `12` are the same.
    fn label_name(&mut self) -> Parsed<Name> {
        let name = self.name("a label")?;
        let number = name.parse::<i64>().ok().filter(|_| self.previous().is_numeric());
        Ok(number.map_or(name, |number| number.to_string().into()))
    }

    /// target = NAME | "$+" N | "$-" N
    pub(super) fn target(&mut self, body: &mut Body) -> Parsed<Label> {
        let token = self.peek();
        if let [b'$', b'+' | b'-', ..] = token.text
            && let Some(Ok(bytes)) = token.word().get(1..).map(str::parse)
        {
            self.advance();
            return Ok(body.refer_nearby(bytes, token.span));
        }
        Ok(body.refer(self.label_name()?, token.span, None))
    }

    /// A label, or a byte offset in the code.
    fn place(&mut self, body: &mut Body) -> Parsed<Label> {
        let token = self.peek();
        Ok(body.refer(self.label_name()?, token.span, token.word().parse().ok()))
    }

    fn place_after(&mut self, word: &str, body: &mut Body) -> Parsed<Label> {
        self.expect(word)?;
        self.place(body)
    }

    /// catch = (CLASS | "all") "from" place "to" place "using" place
    fn catch(&mut self, directive: Token, body: &mut Body) -> Parsed {
        let class = if self.eat("all") { None } else { Some(self.path("a class, or `all`")?) };
        let (start, end) = (self.place_after("from", body)?, self.place_after("to", body)?);
        let target = self.place_after("using", body)?;
        body.code.handlers.push(Handler { start, end, target, class, span: self.since(directive) });
        Ok(())
    }

    /// var = N "is" NAME DESCRIPTOR ["signature" "SIG"] ["from" place "to" place]
    fn variable(&mut self, body: &mut Body) -> Parsed {
        let slot = self.integer("a local's number, from 0 to 65535")?;
        self.expect("is")?;
        let (name, descriptor) = (Some(self.name("a name")?), self.path("a descriptor")?);
        let signature =
            if self.eat("signature") { Some(self.string("a signature")?.to_name()) } else { None };
        let range = if self.eat("from") {
            Some((self.place(body)?, self.place_after("to", body)?))
        } else {
            None
        };
        body.code.variables.push(Variable { slot, name, descriptor, signature, range });
        Ok(())
    }

    /// stack = ["use" [N] "locals"] ["offset" place] {("locals" | "stack") TYPE} ".end" "stack"
    fn frame(&mut self, opening: Span, body: &mut Body) -> Parsed {
        let mut map = StackMap::default();
        let previous = body.frames.last().map_or(&[][..], |(_, map)| &map.locals);
        let header =
            self.kept_locals(previous.len()).map(|kept| map.locals = previous[..kept].to_vec());
        self.end_line(header);
        let mut label = body.code.new_label();
        body.code.place(label);
        while self.block_line(opening, "stack")? {
            let outcome = match () {
                () if self.eat("offset") => self.place(body).map(|place| label = place),
                () if self.eat("locals") => self.frame_type(body).map(|ty| map.locals.push(ty)),
                () if self.eat("stack") => self.frame_type(body).map(|ty| map.stack.push(ty)),
                () => Err(self.expected("`offset`, `locals`, `stack` or `.end stack`")),
            };
            self.end_line(outcome);
        }
        body.frames.push((label, map));
        Ok(())
    }

    fn kept_locals(&mut self, available: usize) -> Parsed<usize> {
        if !self.eat("use") {
            return Ok(0);
        }
        let kept = if self.peek().is_numeric() { self.integer("a count")? } else { available };
        if kept > available {
            let message = format!("the previous frame has only {available} locals");
            return Err(Diagnostic::error(self.previous().span, message));
        }
        self.expect("locals").map(|()| kept)
    }

    fn frame_type(&mut self, body: &mut Body) -> Parsed<Type<Label>> {
        let ty = match self.peek().word() {
            "Top" => Type::Top,
            "Integer" => Type::Int,
            "Float" => Type::Float,
            "Long" => Type::Long,
            "Double" => Type::Double,
            "Null" => Type::Null,
            "UninitializedThis" => Type::UninitializedThis,
            _ if self.eat("Object") => return self.path("a class").map(Type::Object),
            _ if self.eat("Uninitialized") => return self.place(body).map(Type::Uninitialized),
            _ => {
                return Err(self.expected("a type").help(
                    "the types are Top, Integer, Float, Long, Double, Null, UninitializedThis, \
                     Object CLASS and Uninitialized LABEL",
                ));
            }
        };
        self.advance();
        Ok(ty)
    }
}
