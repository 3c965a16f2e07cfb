//! Tokens to a tree, by recursive descent.
//!
//! A function that meets a mistake reports it and gives `None`, which travels up to the nearest
//! heading, condition or statement. That skips to its own end, and parsing goes on from there.

mod expressions;
mod recovery;
mod statements;

use lectern_source::{
    Cursor, Diagnostic, Diagnostics, Extent, Ident, SourceFile, Span, Token, with_stack,
};

use crate::ast::{Block, Function, Tree, Type, VarId, Variable};
use crate::lexer::{self, Kind};
use statements::Context;

pub struct Parsed {
    pub tree: Tree,
    pub tokens: Vec<Token<Kind>>,
    /// The first token that no program could have after those before it.
    pub first_unexpected: Option<Token<Kind>>,
    /// Whether the tree's blocks are as the author meant them, so that it is worth checking.
    pub is_whole: bool,
}

pub fn parse(file: &SourceFile, extent: Extent, diagnostics: &mut Diagnostics) -> Parsed {
    let (tokens, first_blank) = lexer::tokenize(file, diagnostics);
    let mut parser = Parser {
        file,
        tokens: &tokens,
        cursor: Cursor::new(&tokens),
        tree: Tree::for_tokens(tokens.len()),
        first_unexpected: None,
        is_whole: true,
        refused_arm: None,
    };
    parser.program(extent);
    let Parser { cursor, tree, first_unexpected, is_whole, .. } = parser;
    let is_whole = is_whole && !cursor.gave_up();
    diagnostics.extend(cursor.into_errors());
    let first_unexpected =
        first_unexpected.into_iter().chain(first_blank).min_by_key(|token| token.span.end);
    Parsed { tree, tokens, first_unexpected, is_whole }
}

struct Parser<'a> {
    file: &'a SourceFile,
    tokens: &'a [Token<Kind>],
    cursor: Cursor<'a, Kind>,
    tree: Tree,
    first_unexpected: Option<Token<Kind>>,
    is_whole: bool,
    /// The position of the last `elif`, or `if` after an `else`, that was refused.
    refused_arm: Option<usize>,
}

impl<'a> Parser<'a> {
    /// program = function { function }
    fn program(&mut self, extent: Extent) {
        loop {
            match self.kind() {
                Kind::End => break,
                Kind::Def => self.function(),
                _ if self.skip_foreign_comment() => {}
                kind if extent == Extent::Fragment && kind != Kind::RightBrace => {
                    let statement = self.statement(Context::Fragment);
                    self.tree.bare.push(statement);
                }
                _ => self.refuse_outside_function(),
            }
        }
        if extent == Extent::Program && self.tokens.len() == 1 {
            self.expected::<()>("`def`");
            self.is_whole = false;
        }
    }

    /// function = "def" ID heading "{" { statement } [ "return" expr ";" ] "}"
    fn function(&mut self) {
        self.cursor.recovered();
        let keyword = self.cursor.advance().span;
        let start = self.cursor.position();
        let Some(ident) = self.name() else {
            self.is_whole = false;
            return self.skip_until(start, |kind| kind == Kind::Def);
        };
        let mut params = vec![];
        let result = self.heading(&mut params).unwrap_or_else(|| {
            self.skip_until(start + 1, |kind| matches!(kind, Kind::LeftBrace | Kind::Def));
            Type::Error
        });
        let body = match result == Type::Error && !self.cursor.at(Kind::LeftBrace) {
            true => Block::default(),
            false => self.block(Context::Function),
        };
        self.tree.functions.push(Function {
            ident,
            params,
            result,
            body,
            span: self.cursor.since(keyword),
        });
    }

    /// heading = "(" [ formal { "," formal } ] ")" ":" ( type | "void" )
    fn heading(&mut self, params: &mut Vec<VarId>) -> Option<Type> {
        self.expect(Kind::LeftParen)?;
        while !self.cursor.eat(Kind::RightParen) {
            if !params.is_empty() && !self.cursor.eat(Kind::Comma) {
                return self.expected("`,` or `)`");
            }
            params.push(self.formal()?);
        }
        if !self.cursor.eat(Kind::Colon) {
            let error = self.unexpected("`:`");
            return self
                .fail(error.help("a heading ends with its result, as in `: int` or `: void`"));
        }
        if self.cursor.eat(Kind::Void) { Some(Type::Void) } else { self.value_type() }
    }

    /// formal = ID ":" type
    fn formal(&mut self) -> Option<VarId> {
        if self.at_type().is_some() && self.cursor.nth(1).kind == Kind::Name {
            let [ty, name] = [0, 1].map(|ahead| self.word(self.cursor.nth(ahead).span));
            return self.fail(self.unexpected("a name").help(format!("write `{name}: {ty}`")));
        }
        let ident = self.name()?;
        self.expect(Kind::Colon)?;
        let ty = self.value_type()?;
        Some(self.tree.variables.push(Variable { ident, ty, span: self.cursor.since(ident.span) }))
    }

    /// type = "int" | "bool" | "str"
    fn value_type(&mut self) -> Option<Type> {
        let Some(ty) = self.at_type() else {
            let error = self.unexpected("a type");
            return self.fail(self.suggest_keyword(error, self.cursor.peek()));
        };
        self.cursor.advance();
        Some(ty)
    }

    fn at_type(&self) -> Option<Type> {
        match self.kind() {
            Kind::Int => Some(Type::Int),
            Kind::Bool => Some(Type::Bool),
            Kind::Str => Some(Type::Str),
            _ => None,
        }
    }

    fn name(&mut self) -> Option<Ident> {
        let Token { kind, span } = self.cursor.peek();
        if kind.is_keyword() && !self.starts_line() {
            let message = format!("`{}` is a keyword, so it cannot be a name", self.word(span));
            return self.fail(Diagnostic::error(span, message));
        }
        self.expect(Kind::Name)?;
        let word = self.word(span);
        Some(Ident { name: self.tree.names.intern(word), span })
    }

    fn kind(&self) -> Kind {
        self.cursor.peek().kind
    }

    /// The text of a name, a number or a symbol.
    fn word(&self, span: Span) -> &'a str {
        str::from_utf8(self.file.slice(span)).expect("these tokens are ASCII")
    }

    /// Parses one level deeper.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> Option<T> {
        let parsed = self.cursor.enter().then(|| with_stack(|| parse(self)))?;
        self.cursor.leave();
        Some(parsed)
    }
}
