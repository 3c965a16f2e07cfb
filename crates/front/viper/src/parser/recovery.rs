//! Syntax errors: what to say of them, and where to go on after them.

use lectern_source::{Diagnostic, Span, Token, TokenKind, closest};

use super::Parser;
use crate::lexer::{self, Kind};

impl Parser<'_> {
    pub(super) fn expect(&mut self, kind: Kind) -> Option<()> {
        if self.cursor.eat(kind) { Some(()) } else { self.expected(kind.describe()) }
    }

    pub(super) fn expected<T>(&mut self, what: &str) -> Option<T> {
        self.fail(self.unexpected(what))
    }

    /// "Expected `what`", at the next token or at the end of a line that is left hanging.
    pub(super) fn unexpected(&self, what: &str) -> Diagnostic {
        use Kind::*;
        let previous = self.cursor.previous();
        let span = match previous.kind {
            Semicolon | LeftBrace | RightBrace => self.cursor.peek().span,
            _ if self.starts_line() => previous.span.after(),
            _ => self.cursor.peek().span,
        };
        self.cursor.expected(span, what)
    }

    /// Refuses the next token with this error, unless there is a better account of it.
    pub(super) fn fail<T>(&mut self, error: Diagnostic) -> Option<T> {
        if !self.cursor.gave_up() {
            self.first_unexpected.get_or_insert(self.cursor.peek());
        }
        self.cursor.report(self.known_mistake().unwrap_or(error));
        None
    }

    /// Refuses the next token for a mistake that leaves the parser knowing where it is.
    pub(super) fn note(&mut self, error: Diagnostic) {
        if !self.cursor.is_recovering() {
            self.first_unexpected.get_or_insert(self.cursor.peek());
            self.cursor.report(error);
            self.cursor.recovered();
        }
    }

    /// The error for a bad token, or for a habit from another language, at the next token.
    pub(super) fn known_mistake(&self) -> Option<Diagnostic> {
        use Kind::*;
        let (previous, next, after) =
            (self.cursor.previous(), self.cursor.peek(), self.cursor.nth(1));
        let lacks = |span: Span, help: &str| {
            let message = format!("Viper has no operator `{}`", self.word(span));
            Some(Diagnostic::error(span, message).help(help))
        };
        if self.follows_mixed_quotes() {
            let quote = Span { start: previous.span.end - 1, ..previous.span };
            let error = Diagnostic::error(quote, "a quote of either kind ends a string");
            return Some(error.help(format!("write `\\{}` to keep it inside", self.word(quote))));
        }
        if let Some(error) = lexer::explain(self.file, next) {
            return Some(error);
        }
        let (pair, touches) = (previous.span.to(next.span), previous.span.end == next.span.start);
        let follows_operand = matches!(previous.kind, Name | Integer | RightParen | True | False);
        match (previous.kind, next.kind, self.file.slice(next.span)) {
            _ if lexer::opens_foreign_comment(&[previous, next]) => Some(foreign_comment(pair)),
            _ if self.at_foreign_comment() => Some(foreign_comment(next.span.to(after.span))),
            (_, Integer, [b'+' | b'-', ..]) if follows_operand => {
                let number = self.word(next.span);
                let (sign, digits) = number.split_at(1);
                let message = format!("the sign is part of `{number}`, so an operator is missing");
                let error = Diagnostic::error(next.span, message);
                Some(error.help(format!("add a space after the sign: `{sign} {digits}`")))
            }
            (_, Bang, _) if after.kind == Equal && next.span.end == after.span.start => {
                lacks(next.span.to(after.span), "write `a != b` as `!(a == b)`")
            }
            (Bang, Equal, _) if touches => lacks(pair, "write `a != b` as `!(a == b)`"),
            (Plus, Plus, _) if touches => lacks(pair, "write `x = x + 1`"),
            (Minus, Minus, _) if touches => lacks(pair, "write `x = x - 1`"),
            (Plus | Minus | Star | Slash | Percent, Equal, _) if touches => {
                lacks(pair, &format!("write `x = x {} y`", self.word(previous.span)))
            }
            (_, Name, b"and") if follows_operand => lacks(next.span, "put one `if` inside another"),
            (_, Name, b"or") if follows_operand => {
                lacks(next.span, "test the second condition in an `else` block")
            }
            _ => None,
        }
    }

    /// Whether the last token is a string like `"it'`, whose text seems to go on.
    fn follows_mixed_quotes(&self) -> bool {
        let Token { kind, span } = self.cursor.previous();
        let (text, next) = (self.file.slice(span), self.cursor.peek().kind);
        kind == Kind::Text
            && text.first() != text.last()
            && !matches!(next, Kind::Semicolon | Kind::RightParen | Kind::RightBrace | Kind::End)
            && !self.starts_line()
    }

    /// Adds the keyword that a token may have been meant as.
    pub(super) fn suggest_keyword(&self, error: Diagnostic, token: Token<Kind>) -> Diagnostic {
        const KEYWORDS: [&str; 9] =
            ["def", "int", "bool", "str", "void", "if", "else", "while", "return"];
        if token.kind != Kind::Name {
            return error;
        }
        error.suggest(match self.word(token.span) {
            "string" | "String" | "char" => Some("str"),
            "boolean" => Some("bool"),
            word => closest(word, KEYWORDS),
        })
    }

    pub(super) fn starts_line(&self) -> bool {
        let [last, next] = [self.cursor.previous().span.after(), self.cursor.peek().span];
        self.file.locate(last).line < self.file.locate(next).line
    }

    pub(super) fn at_foreign_comment(&self) -> bool {
        lexer::opens_foreign_comment(&self.tokens[self.cursor.position()..])
    }

    /// Refuses a `//` or `/*` comment between statements or functions, if one is next.
    pub(super) fn skip_foreign_comment(&mut self) -> bool {
        let is_next = self.at_foreign_comment();
        if is_next {
            self.note(foreign_comment(self.cursor.peek().span.to(self.cursor.nth(1).span)));
            self.cursor.advance();
            self.cursor.advance();
        }
        is_next
    }

    pub(super) fn refuse_outside_function(&mut self) {
        let (start, first) = (self.cursor.position(), self.cursor.peek());
        let error = match first.kind {
            Kind::RightBrace => Diagnostic::error(first.span, "this `}` closes nothing"),
            _ => self
                .cursor
                .expected(first.span, "`def`")
                .help("a program holds only functions, such as `def main(): int { return 0; }`"),
        };
        self.fail::<()>(error);
        self.skip_until(start, |kind| kind == Kind::Def);
        // A brace among them may be a function's, or may show that one ended too soon.
        let skipped = &self.tokens[start..self.cursor.position()];
        self.is_whole &= skipped.iter().all(|token| token.kind != Kind::RightBrace);
    }

    /// Skips to the next function, in silence until that begins.
    pub(super) fn give_up_function(&mut self) {
        self.is_whole = false;
        while !matches!(self.kind(), Kind::Def | Kind::End) {
            self.cursor.advance();
        }
    }

    /// Skips the rest of the statement that began at token `start`, with any blocks that it has.
    pub(super) fn skip_statement(&mut self, start: usize) {
        use Kind::*;
        // The `;` of a `for` loop, which Viper lacks, ends nothing.
        let is_for = self.file.slice(self.tokens[start].span) == b"for";
        let mut braces = 0;
        self.refuse_further_operators();
        loop {
            let kind = self.kind();
            let has_begun = self.cursor.position() > start;
            let begins_another = matches!(kind, Int | Bool | Str | If | While | Return);
            if matches!(kind, End | Def)
                || braces == 0 && kind == RightBrace
                || braces == 0 && begins_another && has_begun && self.starts_line()
            {
                break;
            }
            self.cursor.advance();
            braces += i32::from(kind == LeftBrace) - i32::from(kind == RightBrace);
            let ends = matches!(kind, OpenText | RightBrace) || kind == Semicolon && !is_for;
            if braces == 0 && ends && !self.cursor.at(Else) {
                break;
            }
        }
        self.resume(start);
    }

    /// Reports the operators that Viper lacks in the rest of an expression that was just refused.
    pub(super) fn refuse_further_operators(&mut self) {
        use Kind::*;
        // After a quote that went wrong, what looks like code may be text.
        if self.follows_mixed_quotes() || self.cursor.gave_up() {
            return;
        }
        let is_inside = |token: &&Token<Kind>| {
            !matches!(token.kind, Semicolon | LeftBrace | RightBrace | OpenText)
                && (!token.kind.is_keyword() || matches!(token.kind, True | False))
        };
        for &token in self.tokens[self.cursor.position()..].iter().take_while(is_inside).skip(1) {
            if let [b'>' | b'&' | b'|', ..] = self.file.slice(token.span)
                && let Some(error) = lexer::explain(self.file, token)
            {
                self.cursor.recovered();
                self.cursor.report(error);
            }
        }
    }

    pub(super) fn skip_until(&mut self, start: usize, stops: impl Fn(Kind) -> bool) {
        while !self.cursor.at(Kind::End) && !stops(self.kind()) {
            self.cursor.advance();
        }
        self.resume(start);
    }

    /// Takes up parsing again, having given up on the tokens since `start`.
    fn resume(&mut self, start: usize) {
        if self.cursor.gave_up() {
            return;
        }
        for token in &self.tokens[start..self.cursor.position()] {
            let has_brace = || self.file.slice(token.span).iter().any(|byte| b"{}".contains(byte));
            if token.kind == Kind::Name {
                let word = self.word(token.span);
                self.tree.skipped_names.insert(self.tree.names.intern(word));
            } else if token.kind == Kind::OpenText && has_brace() {
                // The string has swallowed a brace, so the blocks no longer match.
                return self.give_up_function();
            }
        }
        if !self.cursor.at(Kind::End) {
            self.cursor.recovered();
        }
    }
}

fn foreign_comment(span: Span) -> Diagnostic {
    Diagnostic::error(span, "this is not a comment in Viper")
        .help("a comment starts with `#` and runs to the end of its line")
}
