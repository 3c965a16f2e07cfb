//! Recursive descent over both dialects. It always gives a tree.
//!
//! A slip inside one simple statement or declaration costs only that item, and the rest is still
//! checked. Any other error leaves the tree's shape in doubt, so checking it would only mislead.

mod declarations;
mod definitions;
mod expressions;
mod statements;

use lectern_source::{
    Cursor, Diagnostic, Diagnostics, Extent, Ident, Names, SourceFile, Span, Token, TokenKind,
};

use crate::Dialect;
use crate::ast::{DeclKind, Op, Tree};
use crate::lexer::{Kind, word};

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
            match self.peek() {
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
        match self.peek() {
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
        match self.peek() {
            Kind::EndOfFile => {}
            Kind::With | Kind::Procedure | Kind::Function | Kind::Package if !self.is_damaged => {
                self.abandon(self.unsupported("a second compilation unit"));
            }
            _ if self.is_damaged => {}
            _ => self.abandon(self.expected("the end of the file")),
        }
    }

    fn context_clauses(&mut self) {
        while matches!(self.peek(), Kind::With | Kind::Use | Kind::Pragma) {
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

    fn peek(&self) -> Kind {
        self.cursor.peek().kind
    }

    fn nth(&self, ahead: usize) -> Kind {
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
            error = error.help(format!("{} is a reserved word", self.peek().describe()));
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
        let result = lectern_source::with_stack(|| parse(self));
        self.cursor.leave();
        Some(result)
    }

    // Errors.

    fn expected(&self, what: &str) -> Diagnostic {
        self.cursor.expected(self.span(), what)
    }

    fn unsupported(&self, feature: &str) -> Diagnostic {
        self.dialect.lacks(self.span(), feature)
    }

    fn report(&mut self, error: Diagnostic) {
        // After damage, what is missing at the end is only the echo of it.
        if self.at(Kind::Invalid) || self.is_damaged && self.at(Kind::EndOfFile) {
            self.cursor.fail_silently();
        }
        self.cursor.report(self.borrowed_feature().unwrap_or(error));
    }

    /// The word of real Ada that an Ada/CS name spells, since Ada/CS does not reserve them all.
    fn core_word(&self, token: Token<Kind>) -> Option<Kind> {
        (token.kind == Kind::Name).then(|| word(self.file.slice(token.span), Dialect::Core))
    }

    /// The likely cause of a syntax error that is next to such a word.
    fn borrowed_feature(&self) -> Option<Diagnostic> {
        use Kind::*;
        let (previous, next) = (self.cursor.previous(), self.cursor.peek());
        let (kind, span) = match (self.core_word(previous), self.core_word(next)) {
            (Some(kind @ (Goto | Task | Generic | Delay)), _) => (kind, previous.span),
            (_, Some(kind @ (Rem | Xor | Renames | With | Digits | Delta))) => (kind, next.span),
            _ => return None,
        };
        Some(self.dialect.lacks(span, kind.describe()))
    }

    /// Refuses a declaration for a feature that it uses, and skips to the `;` that ends it.
    fn refuse_declaration(&mut self, feature: &str) {
        self.report(self.unsupported(feature));
        self.is_damaged = true;
        self.skip_to(Kind::Semicolon);
    }

    /// Skips to a token that is outside any parentheses or record opened from here on.
    fn skip_to(&mut self, wanted: Kind) {
        let mut depth = 0usize;
        while !(self.at(Kind::EndOfFile) || depth == 0 && self.at(wanted)) {
            match (self.cursor.previous().kind, self.cursor.advance().kind) {
                (_, Kind::RightParen) | (Kind::End, Kind::Record) => {
                    depth = depth.saturating_sub(1)
                }
                (Kind::Null, Kind::Record) => {}
                (_, Kind::LeftParen | Kind::Record) => depth += 1,
                _ => {}
            }
        }
    }

    /// Reports what the parser cannot find its way past, and skips the rest of the file.
    fn abandon(&mut self, error: Diagnostic) {
        self.report(error);
        (self.is_damaged, self.has_abandoned) = (true, true);
        while self.cursor.advance().kind != Kind::EndOfFile {}
    }

    /// Refuses a construct of real Ada that has been parsed although Ada/CS lacks it.
    fn core_only(&mut self, span: Span, feature: &str) {
        if !self.is_core() && !self.cursor.is_recovering() {
            self.diagnostics.push(self.dialect.lacks(span, feature));
        }
    }

    /// Takes the `;` that ends an item, and tells whether the item is sound.
    fn terminator(&mut self) -> bool {
        if self.at(Kind::With) {
            self.report(self.unsupported("an aspect or other `with` part"));
        }
        self.resume_after(Kind::Semicolon)
    }

    /// Takes a token that ends the head of a construct, such as `then`.
    fn expect_landmark(&mut self, landmark: Kind) {
        self.is_damaged |= !self.resume_after(landmark);
    }

    /// Takes a token, after an error skipping to it, and tells whether nothing was lost.
    fn resume_after(&mut self, wanted: Kind) -> bool {
        let was_sound = !self.cursor.is_recovering();
        if was_sound && self.expect(wanted) {
            return true;
        }
        let line = |span| self.file.locate(span).line;
        let is_only_missing = was_sound && line(self.cursor.previous().span) < line(self.span());
        while !is_only_missing && !self.eat(wanted) && !self.eat(Kind::Semicolon) {
            use Kind::*;
            match self.peek() {
                End | Begin | Elsif | EndOfFile => break,
                If | Case | For | While | Loop | Declare | Procedure | Function | Package
                | Type
                    if line(self.cursor.previous().span) < line(self.span()) =>
                {
                    break;
                }
                Is | Then | Loop | Record => self.is_damaged = true,
                _ => {}
            }
            self.cursor.advance();
        }
        if !self.has_abandoned {
            self.cursor.recovered();
        }
        is_only_missing
    }

    /// "end" keyword, as in `end if`. Any other ending leaves every later `end` in doubt.
    fn end(&mut self, opened_at: Span, keyword: Option<Kind>) {
        let closer = matches!(self.nth(1), Kind::If | Kind::Loop | Kind::Case | Kind::Record);
        if self.at(Kind::End) && closer.then(|| self.nth(1)) == keyword {
            self.cursor.advance();
            if closer {
                self.cursor.advance();
            }
            return;
        }
        let spell = |keyword: Option<Kind>| match keyword {
            Some(keyword) => format!("`end {}", &keyword.describe()[1..]),
            None => "`end`".to_owned(),
        };
        let error = match self.at(Kind::End) {
            true => {
                let found = spell(closer.then(|| self.nth(1)));
                Diagnostic::error(
                    self.span(),
                    format!("expected {}, found {found}", spell(keyword)),
                )
            }
            false => self.expected(&spell(keyword)),
        };
        self.abandon(error.related(opened_at, "this is still open"));
    }

    /// The name after an `end`, which must repeat the construct's own.
    fn closing_name(&mut self, own: Option<Ident>, is_required: bool) {
        let given = matches!(self.peek(), Kind::Name | Kind::String).then(|| self.take_ident());
        let spell = |ident: Ident| self.file.spell(ident.span);
        let error = match (own, given) {
            (Some(own), Some(given)) if own.name != given.name => {
                let message = format!("this closes `{}`, not `{}`", spell(own), spell(given));
                Some(Diagnostic::error(given.span, message).related(own.span, "named here"))
            }
            (Some(own), None) if is_required => {
                let message = format!("the label `{}` must be repeated after `end`", spell(own));
                Some(Diagnostic::error(self.cursor.previous().span, message))
            }
            (None, Some(given)) => {
                let message = format!("what this closes has no label `{}`", spell(given));
                Some(Diagnostic::error(given.span, message))
            }
            _ => None,
        };
        self.diagnostics.extend(error.filter(|_| !self.is_damaged));
        self.terminator();
    }
}
