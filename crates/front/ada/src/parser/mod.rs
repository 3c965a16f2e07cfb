//! Recursive descent over both dialects. It always gives a tree.
//!
//! A slip inside one simple statement or declaration costs only that item, and the rest is still
//! checked. Any other error leaves the tree's shape in doubt, so checking it would only mislead.

mod declarations;
mod definitions;
mod expressions;
mod recovery;
mod statements;

use lectern_source::{
    Cursor, Diagnostic, Diagnostics, Extent, Ident, Names, SourceFile, Span, Token, TokenKind,
    with_stack,
};

use crate::Dialect;
use crate::ast::{DeclKind, Op, Tree};
use crate::lexer::Kind;

pub(crate) struct Parsed {
    pub tree: Tree,
    /// In lower case.
    pub names: Names,
    pub shape: Shape,
}

/// How far the tree can be trusted to have the shape that the writer meant.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shape {
    Sure,
    /// Only up to the first error.
    InDoubt,
    Lost,
}

struct Parser<'a> {
    file: &'a SourceFile,
    dialect: Dialect,
    cursor: Cursor<'a, Kind>,
    tree: Tree,
    names: Names,
    /// For errors that do not throw the parser off.
    diagnostics: &'a mut Diagnostics,
    is_damaged: bool,
    has_abandoned: bool,
    /// Where the latest Ada/CS assignment or call starts.
    statement_start: Option<Span>,
    /// Whether the name there stopped at a `;` between its parentheses.
    has_open_call: bool,
    lower_case: String,
}

pub(crate) fn parse(
    file: &SourceFile,
    tokens: &[Token<Kind>],
    dialect: Dialect,
    extent: Extent,
    diagnostics: &mut Diagnostics,
) -> Parsed {
    let mut parser = Parser {
        file,
        dialect,
        cursor: Cursor::new(tokens),
        tree: Tree::default(),
        names: Names::default(),
        diagnostics,
        is_damaged: false,
        has_abandoned: false,
        statement_start: None,
        has_open_call: false,
        lower_case: String::new(),
    };
    parser.tree.exprs.reserve(tokens.len() / 2);
    match dialect {
        _ if extent == Extent::Fragment => parser.fragment(),
        Dialect::AdaCs => parser.packages(),
        Dialect::Core => parser.compilation_unit(),
    }
    let Parser { cursor, tree, names, is_damaged, diagnostics, .. } = parser;
    let shape = match is_damaged || cursor.is_recovering() {
        _ if cursor.gave_up() => Shape::Lost,
        true => Shape::InDoubt,
        false => Shape::Sure,
    };
    diagnostics.extend(cursor.into_errors());
    Parsed { tree, names, shape }
}

impl Parser<'_> {
    /// program = {pragma} package {pragma | package}
    fn packages(&mut self) {
        while !self.at(Kind::EndOfFile) || self.tree.root.decls.is_empty() {
            match self.kind() {
                Kind::Pragma => self.pragma(),
                Kind::Package => {
                    let package = self.declaration();
                    self.tree.root.decls.extend(package);
                    self.eat(Kind::Semicolon);
                }
                _ => {
                    let help = "an Ada/CS program is a list of packages; real Ada goes in `.adb`";
                    return self.abandon(self.expected("`package`").help(help));
                }
            }
        }
    }

    /// unit = {with_clause | use_clause | pragma} subprogram_body
    fn compilation_unit(&mut self) {
        self.context_clauses();
        match self.kind() {
            Kind::Procedure | Kind::Function | Kind::Generic => {}
            Kind::Package => {
                let help = "move the package into the main procedure; Ada/CS goes in `.adacs`";
                return self.abandon(self.unsupported("a library package").help(help));
            }
            Kind::Separate => return self.abandon(self.unsupported("a `separate` unit")),
            _ => return self.abandon(self.expected("the main procedure")),
        }
        let Some(main) = self.declaration() else { return };
        self.tree.root.decls.push(main);
        if let DeclKind::Subprogram(heading, body) = &self.tree.decls[main].kind
            && (body.is_none() || heading.result.is_some() || !heading.formals.is_empty())
            && !self.is_damaged
        {
            let message = "the main program must be a procedure with a body and no parameters";
            self.diagnostics.push(Diagnostic::error(heading.name.span, message));
        }
        while self.at(Kind::Pragma) {
            self.pragma();
        }
        match self.kind() {
            Kind::EndOfFile => {}
            Kind::With | Kind::Procedure | Kind::Function | Kind::Package if !self.is_damaged => {
                self.abandon(self.unsupported("a second compilation unit"));
            }
            _ if self.is_damaged => {}
            _ => self.abandon(self.expected("the end of the file")),
        }
    }

    fn context_clauses(&mut self) {
        while matches!(self.kind(), Kind::With | Kind::Use | Kind::Pragma) {
            let start = self.span();
            let clause = match self.eat(Kind::With) {
                true => {
                    let units = self.list(Kind::Comma, Self::name);
                    Some(self.simple_declaration(DeclKind::With(units), vec![], start))
                }
                false => self.declaration(),
            };
            self.tree.root.decls.extend(clause);
        }
    }

    /// fragment = context {declaration} ["begin"] {statement} ["end" [id] ";"]
    fn fragment(&mut self) {
        self.context_clauses();
        while self.at_declaration() {
            let decl = self.declaration();
            self.tree.root.decls.extend(decl);
            self.eat(Kind::Semicolon);
        }
        if !self.at(Kind::EndOfFile) {
            self.tree.root.stmts = self.statements();
        }
        if !self.at(Kind::EndOfFile) {
            self.abandon(self.expected("a statement"));
        }
    }

    // Tokens.

    fn kind(&self) -> Kind {
        self.cursor.peek().kind
    }

    fn kind_at(&self, ahead: usize) -> Kind {
        self.cursor.nth(ahead).kind
    }

    fn span(&self) -> Span {
        self.cursor.peek().span
    }

    fn at(&self, kind: Kind) -> bool {
        self.cursor.at(kind)
    }

    fn eat(&mut self, kind: Kind) -> bool {
        self.cursor.eat(kind)
    }

    fn is_core(&self) -> bool {
        self.dialect == Dialect::Core
    }

    fn expect(&mut self, kind: Kind) -> bool {
        let found = self.eat(kind);
        if !found {
            self.report(self.cursor.expected(self.cursor.previous().span.after(), kind.describe()));
        }
        found
    }

    /// item {separator item}
    fn list<T>(&mut self, separator: Kind, item: fn(&mut Self) -> T) -> Vec<T> {
        let mut items = vec![item(self)];
        while !self.cursor.is_recovering() && self.eat(separator) {
            items.push(item(self));
        }
        items
    }

    fn identifier(&mut self) -> Ident {
        if self.at(Kind::Name) {
            return self.take_ident();
        }
        let text = self.file.slice(self.span());
        let mut error = self.expected("a name");
        if text.first().is_some_and(u8::is_ascii_alphabetic) {
            error = error.help(format!("{} is a reserved word", self.kind().describe()));
        }
        self.report(error);
        Ident { name: self.names.intern(""), span: self.span() }
    }

    /// An identifier, or an operator's name in quotes.
    fn designator(&mut self) -> Ident {
        if self.at(Kind::String) { self.take_ident() } else { self.identifier() }
    }

    /// Takes any token as a name.
    fn take_ident(&mut self) -> Ident {
        let Token { kind, span } = self.cursor.advance();
        let text = match (kind, self.file.slice(span)) {
            // Any other string keeps its quotes, and so is taken for no identifier.
            (Kind::String, [_, inner @ .., _])
                if Op::ALL.iter().any(|op| op.text().as_bytes().eq_ignore_ascii_case(inner)) =>
            {
                inner
            }
            (_, text) => text,
        };
        self.lower_case.clear();
        self.lower_case.extend(text.iter().map(|&byte| char::from(byte)));
        if kind != Kind::Character {
            self.lower_case.make_ascii_lowercase();
        }
        Ident { name: self.names.intern(&self.lower_case), span }
    }

    /// Parses something that can hold its own kind, unless that passes the limit on nesting.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if !self.cursor.enter() {
            self.is_damaged = true;
            return None;
        }
        let result = with_stack(|| parse(self));
        self.cursor.leave();
        Some(result)
    }
}
