//! Text to IR: declarations and types. Bodies are read last, so that any symbol can be used early.

use cranelift_entity::{EntityRef, EntitySet, SecondaryMap};
use lectern_source::{
    Cursor, Diagnostic, Diagnostics, MAX_NESTING, SourceFile, Span, Stray, Token, closest,
    with_stack,
};
use rustc_hash::FxHashMap;

use super::lexer::{self, Kind};
use super::spell::{NARROW_SHAPES, SIMPLE_TYPES, is_reserved};
use crate::{FuncId, Local, Method, MethodData, Module, Record, Shape, ShapeKind, Type};

/// Adds a file's declarations and functions to a module, and verifies them. A syntax error ends
/// the parse. Each instruction's position is its own in the file.
pub fn parse(file: &SourceFile, module: &mut Module, diagnostics: &mut Diagnostics) {
    let tokens = lexer::tokens(file);
    let mut strays = tokens.iter().filter(|token| token.kind == Kind::Stray);
    if let Some(stray) = strays.find(|stray| file.slice(stray.span)[0] > 127) {
        let offset = stray.span.start - file.span(0..0).start;
        return diagnostics.push(Stray::at(file, offset as usize).error);
    }
    let mut complete = EntitySet::new();
    complete.extend(module.decls.types.records.keys());
    let locals = SecondaryMap::new();
    let cursor = Cursor::new(&tokens);
    let mut parser = Parser { file, module, tokens: &tokens, cursor, complete, locals, depth: 0 };
    if let Err(error) = parser.module() {
        return diagnostics.push(*error);
    }
    for error in crate::verify(module) {
        let line = error.pos.line.max(1);
        let line_start = |token: &Token<Kind>| file.locate(token.span).line < line;
        let first = tokens[tokens.partition_point(line_start).min(tokens.len() - 1)];
        diagnostics.push(Diagnostic::error(first.span, error.message));
    }
}

pub(super) type Parsed<T> = Result<T, Box<Diagnostic>>;

pub(super) fn fail<T>(span: Span, message: impl Into<String>) -> Parsed<T> {
    Err(Diagnostic::error(span, message).into())
}

pub(super) struct Parser<'a> {
    pub(super) file: &'a SourceFile,
    pub(super) module: &'a mut Module,
    pub(super) cursor: Cursor<'a, Kind>,
    /// Each function's locals by name, for the functions nested in it.
    pub(super) locals: SecondaryMap<FuncId, FxHashMap<String, Local>>,
    tokens: &'a [Token<Kind>],
    /// The records whose layout is known.
    complete: EntitySet<Record>,
    depth: u32,
}

/// What is read once all names are declared, from this token on.
enum Postponed {
    Role,
    Implementation(Record),
    Body(FuncId),
}

impl<'a> Parser<'a> {
    /// module = { record | method | global | role | function }
    fn module(&mut self) -> Parsed<()> {
        self.module.decls.files.push(self.file.name.clone());
        self.declare_records()?;
        self.seek(0);
        let mut postponed = vec![];
        while !self.cursor.at(Kind::End) {
            match self.text(self.cursor.peek()) {
                "record" | "interface" => self.record_definition(&mut postponed)?,
                "method" => self.method_declaration()?,
                "global" => self.global()?,
                "fn" => self.function_header(&mut postponed)?,
                "entry" | "on_stack_overflow" | "on_heap_exhausted" => {
                    postponed.push((self.cursor.position(), Postponed::Role));
                    self.cursor.advance();
                    self.expect(Kind::Symbol)?;
                }
                _ => return self.unexpected("`fn`, `record`, `global`, `method` or `entry`"),
            }
        }
        for (position, item) in postponed {
            self.seek(position);
            match item {
                Postponed::Role => self.role()?,
                Postponed::Implementation(record) => {
                    let method = self.method()?;
                    self.expect(Kind::Equals)?;
                    let function = self.function()?;
                    self.module.decls.types.records[record].methods.push((method, function));
                }
                Postponed::Body(function) => self.body(function)?,
            }
        }
        Ok(())
    }

    fn seek(&mut self, position: usize) {
        self.cursor = Cursor::new(&self.tokens[position..]);
    }

    fn declare_records(&mut self) -> Parsed<()> {
        while !self.cursor.at(Kind::End) {
            let is_interface = self.eat_word("interface");
            if is_interface || self.eat_word("record") {
                let (name, span) = self.name(Kind::Word)?;
                let types = &mut self.module.decls.types;
                if types.record_named(&name).is_some() {
                    return fail(span, format!("the record `{name}` is defined twice"));
                }
                let record = types.add_record(&name, None);
                types.records[record].is_interface = is_interface;
                self.skip_braces()?;
            } else if self.cursor.at(Kind::OpenBrace) {
                self.skip_braces()?;
            } else {
                self.cursor.advance();
            }
        }
        Ok(())
    }

    /// Skips past the next `}`; braces do not nest.
    fn skip_braces(&mut self) -> Parsed<()> {
        while !self.cursor.at(Kind::CloseBrace) && !self.cursor.at(Kind::End) {
            self.cursor.advance();
        }
        self.expect(Kind::CloseBrace).map(drop)
    }

    /// record = ("record" | "interface") NAME ["extends" NAME] {"implements" NAME}
    ///          "{" { NAME ":" shape | NAME "::" NAME "=" SYMBOL } "}"
    fn record_definition(&mut self, postponed: &mut Vec<(usize, Postponed)>) -> Parsed<()> {
        self.cursor.advance();
        let name_span = self.cursor.peek().span;
        let record = self.record()?;
        if self.complete.contains(record) {
            return fail(name_span, "this record is defined twice");
        }
        if self.eat_word("extends") {
            let parent = self.record()?;
            self.require_complete(self.module.decls.types.records[parent].shape)?;
            self.module.decls.types.set_parent(record, parent);
        }
        while self.eat_word("implements") {
            let interface = self.record()?;
            self.module.decls.types.records[record].interfaces.push(interface);
        }
        self.expect(Kind::OpenBrace)?;
        while !self.cursor.eat(Kind::CloseBrace) {
            if self.cursor.nth(1).kind == Kind::Path {
                postponed.push((self.cursor.position(), Postponed::Implementation(record)));
                for kind in [Kind::Word, Kind::Path, Kind::Word, Kind::Equals, Kind::Symbol] {
                    self.expect(kind)?;
                }
                continue;
            }
            let (name, span) = self.name(Kind::Word)?;
            self.expect(Kind::Colon)?;
            let shape = self.inline_shape()?;
            let types = &mut self.module.decls.types;
            if types.records[record].fields.iter().any(|&field| types.fields[field].name == name) {
                return fail(span, format!("the field `{name}` is defined twice"));
            }
            types.add_field(record, &name, shape);
        }
        self.complete.insert(record);
        Ok(())
    }

    /// method = "method" NAME "::" NAME ":" type
    fn method_declaration(&mut self) -> Parsed<()> {
        self.cursor.advance();
        let (owner, name, span) = self.member()?;
        self.expect(Kind::Colon)?;
        let Type::Func(sig) = self.ty()? else {
            return fail(self.cursor.previous().span, "a method needs a function type");
        };
        if self.method_named(owner, &name).is_some() {
            return fail(span, format!("the method `{name}` is declared twice"));
        }
        self.module.decls.types.methods.push(MethodData { name, owner, sig });
        Ok(())
    }

    /// global = "global" SYMBOL ":" shape
    fn global(&mut self) -> Parsed<()> {
        self.cursor.advance();
        let name = self.new_symbol()?;
        self.expect(Kind::Colon)?;
        let shape = self.inline_shape()?;
        self.module.decls.declare_global(&name, shape);
        Ok(())
    }

    /// role = ("entry" | "on_stack_overflow" | "on_heap_exhausted") SYMBOL
    fn role(&mut self) -> Parsed<()> {
        let keyword = self.cursor.advance();
        let function = Some(self.function()?);
        match self.text(keyword) {
            "entry" => self.module.decls.entry = function,
            "on_stack_overflow" => self.module.decls.on_stack_overflow = function,
            _ => self.module.decls.on_heap_exhausted = function,
        }
        Ok(())
    }

    /// function = "fn" SYMBOL parameters ["->" type] ["in" SYMBOL] ["never_inline"] ["cold"]
    ///     ["lowered"] body
    fn function_header(&mut self, postponed: &mut Vec<(usize, Postponed)>) -> Parsed<()> {
        let keyword = self.cursor.advance();
        let name = self.new_symbol()?;
        let start = self.cursor.position();
        let params: Vec<Type> = self.parameters()?.into_iter().map(|(_, ty)| ty).collect();
        let result = self.result()?;
        let parent = self.eat_word("in").then(|| self.function()).transpose()?;
        let never_inline = self.eat_word("never_inline");
        let is_cold = self.eat_word("cold");
        self.eat_word("lowered");
        self.expect(Kind::OpenBrace)?;
        let id = self.module.declare_function(&name, &params, result);
        let file = self.module.decls.files.len() as u32 - 1;
        let decl = &mut self.module.decls.functions[id];
        (decl.parent, decl.never_inline, decl.is_cold) = (parent, never_inline, is_cold);
        (decl.file, decl.line) = (file, self.file.locate(keyword.span).line);
        postponed.push((start, Postponed::Body(id)));
        self.skip_braces()
    }

    /// parameters = "(" [ VALUE ":" type { "," VALUE ":" type } ] ")"
    pub(super) fn parameters(&mut self) -> Parsed<Vec<(Token<Kind>, Type)>> {
        self.list(|parser| {
            let name = parser.expect(Kind::Value)?;
            parser.expect(Kind::Colon)?;
            Ok((name, parser.ty()?))
        })
    }

    fn result(&mut self) -> Parsed<Type> {
        if self.cursor.eat(Kind::Arrow) { self.ty() } else { Ok(Type::Void) }
    }

    /// type = "bool" | "i32" | ... | ("ref" | "place" | "slice") shape
    ///      | "fn" "(" [ type { "," type } ] ")" ["->" type]
    pub(super) fn ty(&mut self) -> Parsed<Type> {
        self.nested(|parser| {
            if let Some(ty) = parser.eat_one_of(&SIMPLE_TYPES[1..]) {
                Ok(ty)
            } else if parser.eat_word("ref") {
                let shape = parser.shape()?;
                match parser.module.decls.types[shape] {
                    ShapeKind::Record(_) | ShapeKind::Vector(_) => Ok(Type::Ref(shape)),
                    _ => fail(parser.cursor.previous().span, "`ref` needs a record or a vector"),
                }
            } else if parser.eat_word("place") {
                parser.sized_shape().map(Type::Place)
            } else if parser.eat_word("slice") {
                parser.sized_shape().map(Type::Slice)
            } else if parser.eat_word("fn") {
                let (params, result) = (parser.list(Self::ty)?, parser.result()?);
                Ok(Type::Func(parser.module.decls.types.sig(&params, result)))
            } else {
                parser.unexpected("a type")
            }
        })
    }

    /// shape = type | "i8" | "u8" | "i16" | "u16" | NAME | "[" [ INTEGER "x" ] shape "]"
    pub(super) fn shape(&mut self) -> Parsed<Shape> {
        if let Some(shape) = self.eat_one_of(&NARROW_SHAPES) {
            return Ok(shape);
        }
        let kind = if self.cursor.eat(Kind::OpenBracket) {
            let kind = self.nested(Self::array)?;
            self.expect(Kind::CloseBracket)?;
            kind
        } else if is_reserved(self.text(self.cursor.peek())) {
            ShapeKind::Scalar(self.ty()?)
        } else {
            ShapeKind::Record(self.record()?)
        };
        Ok(self.module.decls.types.shape(kind))
    }

    fn array(&mut self) -> Parsed<ShapeKind> {
        if !self.cursor.at(Kind::Integer) {
            return self.sized_shape().map(ShapeKind::Vector);
        }
        let token = self.cursor.advance();
        let Ok(length @ 0..) = self.text(token).parse::<i32>() else {
            return fail(token.span, "an array's length must be from 0 to 2147483647");
        };
        if !self.eat_word("x") {
            return self.unexpected("`x`");
        }
        Ok(ShapeKind::Array(self.inline_shape()?, length as u32))
    }

    fn sized_shape(&mut self) -> Parsed<Shape> {
        let shape = self.shape()?;
        match self.module.decls.types[shape] {
            ShapeKind::Vector(_) => fail(self.cursor.previous().span, "a vector needs a `ref`"),
            _ => Ok(shape),
        }
    }

    /// A shape whose size must be known here.
    pub(super) fn inline_shape(&mut self) -> Parsed<Shape> {
        let shape = self.sized_shape()?;
        self.require_complete(shape).map(|()| shape)
    }

    fn require_complete(&self, shape: Shape) -> Parsed<()> {
        match self.module.decls.types[shape] {
            ShapeKind::Record(record) if !self.complete.contains(record) => fail(
                self.cursor.previous().span,
                "this record must be defined before it is used inline",
            ),
            _ => Ok(()),
        }
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.depth += 1;
        if self.depth > MAX_NESTING {
            let message = format!("nesting is deeper than the limit of {MAX_NESTING} levels");
            return fail(self.cursor.peek().span, message);
        }
        let parsed = with_stack(|| parse(self));
        self.depth -= 1;
        parsed
    }

    // Names.

    fn record(&mut self) -> Parsed<Record> {
        let (name, span) = self.name(Kind::Word)?;
        let types = &self.module.decls.types;
        let known = types.records.values().map(|record| record.name.as_str());
        types.record_named(&name).ok_or_else(|| unknown("record", &name, span, known))
    }

    /// member = NAME "::" NAME
    pub(super) fn member(&mut self) -> Parsed<(Record, String, Span)> {
        let owner = self.record()?;
        self.expect(Kind::Path)?;
        self.name(Kind::Word).map(|(name, span)| (owner, name, span))
    }

    pub(super) fn method(&mut self) -> Parsed<Method> {
        let (owner, name, span) = self.member()?;
        let known = self.module.decls.types.methods.values().map(|method| method.name.as_str());
        self.method_named(owner, &name).ok_or_else(|| unknown("method", &name, span, known))
    }

    fn method_named(&self, owner: Record, name: &str) -> Option<Method> {
        let mut methods = self.module.decls.types.methods.values();
        methods.position(|method| method.owner == owner && method.name == name).map(Method::new)
    }

    pub(super) fn function(&mut self) -> Parsed<FuncId> {
        let (name, span) = self.name(Kind::Symbol)?;
        let known = self.module.decls.functions.values().map(|function| function.name.as_str());
        self.module
            .decls
            .function_named(&name)
            .ok_or_else(|| unknown("function", &name, span, known))
    }

    fn new_symbol(&mut self) -> Parsed<String> {
        let (name, span) = self.name(Kind::Symbol)?;
        match self.module.decls.symbol(&name) {
            Some(_) => fail(span, format!("`@{name}` is already defined, here or in the library")),
            None => Ok(name),
        }
    }

    /// The next token's name, without its sigil and quotes.
    pub(super) fn name(&mut self, kind: Kind) -> Parsed<(String, Span)> {
        let span = self.expect(kind)?.span;
        let text = &self.file.slice(span)[usize::from(kind != Kind::Word)..];
        let bytes = if text[0] == b'\'' { unescape(text, span)? } else { text.to_vec() };
        Ok((String::from_utf8_lossy(&bytes).into(), span))
    }

    // Tokens.

    pub(super) fn text(&self, token: Token<Kind>) -> &'a str {
        str::from_utf8(self.file.slice(token.span)).unwrap_or_default()
    }

    pub(super) fn eat_word(&mut self, word: &str) -> bool {
        self.text(self.cursor.peek()) == word && self.cursor.eat(Kind::Word)
    }

    fn eat_one_of<T: Copy>(&mut self, table: &[(&str, T)]) -> Option<T> {
        table.iter().find(|(word, _)| self.eat_word(word)).map(|&(_, item)| item)
    }

    pub(super) fn expect(&mut self, kind: Kind) -> Parsed<Token<Kind>> {
        use lectern_source::TokenKind;
        if self.cursor.at(kind) {
            Ok(self.cursor.advance())
        } else {
            self.unexpected(kind.describe())
        }
    }

    pub(super) fn unexpected<T>(&self, what: &str) -> Parsed<T> {
        Err(self.cursor.expected(self.cursor.peek().span, what).into())
    }

    /// "(" [ item { "," item } ] ")"
    pub(super) fn list<T>(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        self.expect(Kind::Open)?;
        let mut items = vec![];
        while !self.cursor.eat(Kind::Close) {
            if !items.is_empty() && !self.cursor.eat(Kind::Comma) {
                return self.unexpected("`,` or `)`");
            }
            items.push(item(self)?);
        }
        Ok(items)
    }
}

pub(super) fn unescape(quoted: &[u8], span: Span) -> Parsed<Vec<u8>> {
    let message = r#"the escapes are `\n`, `\t`, `\r`, `\\`, `\'`, `\"` and `\xHH`"#;
    lexer::unescape(quoted).map_or_else(|| fail(span, message), Ok)
}

pub(super) fn unknown<'a>(
    what: &str,
    name: &str,
    span: Span,
    known: impl IntoIterator<Item = &'a str>,
) -> Box<Diagnostic> {
    let error = Diagnostic::error(span, format!("there is no {what} called `{name}`"));
    error.suggest(closest(name, known)).into()
}
