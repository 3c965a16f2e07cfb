//! Syntax errors: what to say of them, and where to go on after them.

use lectern_source::{Diagnostic, Token, TokenKind};

use super::Parser;
use crate::foreign;
use crate::lexer::Kind;

impl Parser<'_> {
    pub(super) fn fail<T>(&mut self, error: Diagnostic) -> Option<T> {
        match self.kind() {
            Kind::Invalid => self.cursor.fail_silently(),
            _ => self.cursor.report(self.foreign_word_nearby().unwrap_or(error)),
        }
        None
    }

    /// A word of C++ trips the parser at most two tokens later, as in `vector<int>`.
    fn foreign_word_nearby(&self) -> Option<Diagnostic> {
        let read = self.tokens[..=self.cursor.position()].iter().rev();
        let ends = |token: &&Token<Kind>| matches!(token.kind, Kind::Semicolon | Kind::LeftBrace);
        let mut nearby = read.take(3).take_while(|token| !ends(token));
        nearby.find_map(|&token| self.foreign_word(token))
    }

    /// The error for a word of C++ that the program has not declared.
    pub(super) fn foreign_word(&self, Token { kind, span }: Token<Kind>) -> Option<Diagnostic> {
        let word = (kind == Kind::Name).then(|| self.word(span))?;
        foreign::advice(word)?;
        let name = self.tree.names.get(word);
        let is_declared = name.is_some_and(|name| self.declared_names.contains(&name));
        (!is_declared).then(|| foreign::refusal(word, span))
    }

    pub(super) fn no_pointers<T>(&mut self) -> Option<T> {
        let error = Diagnostic::error(self.cursor.peek().span, "C-- has no pointers");
        self.fail(error.help("use a reference, `int& x`, or an array, `int a[]`"))
    }

    pub(super) fn expected<T>(&mut self, what: &str) -> Option<T> {
        let is_left_hanging = self.starts_line()
            && self.cursor.previous().kind != Kind::Semicolon
            && !matches!(self.cursor.previous().kind, Kind::LeftBrace | Kind::RightBrace);
        let span = match is_left_hanging {
            true => self.cursor.previous().span.after(),
            false => self.cursor.peek().span,
        };
        self.fail(self.cursor.expected(span, what))
    }

    pub(super) fn expect(&mut self, kind: Kind) -> Option<()> {
        if self.cursor.eat(kind) {
            return Some(());
        }
        self.fail(self.cursor.expected(self.cursor.previous().span.after(), kind.describe()))
    }

    /// A `;` that is missing at the end of a line or block is reported, and then taken as read.
    pub(super) fn semicolon(&mut self) -> Option<()> {
        if self.cursor.eat(Kind::Semicolon) {
            return Some(());
        }
        let error = self.cursor.expected(self.cursor.previous().span.after(), "`;`");
        if self.starts_line() || matches!(self.kind(), Kind::RightBrace | Kind::End) {
            self.cursor.report(error.help("add `;` here"));
            self.cursor.recovered();
            return Some(());
        }
        self.fail(error)
    }

    /// Skips the rest of the statement that began at token `start`.
    pub(super) fn skip_statement(&mut self, start: usize) {
        let mut braces = self.unclosed(start, Kind::LeftBrace, Kind::RightBrace);
        loop {
            let kind = self.kind();
            let is_opening_word = kind.is_reserved() && kind != Kind::Else;
            let is_next_statement =
                is_opening_word && self.cursor.position() > start && self.starts_line();
            if kind == Kind::End || braces == 0 && (kind == Kind::RightBrace || is_next_statement) {
                break;
            }
            self.cursor.advance();
            braces += i32::from(kind == Kind::LeftBrace) - i32::from(kind == Kind::RightBrace);
            let goes_on = matches!(self.kind(), Kind::Else | Kind::Comma | Kind::Semicolon);
            if braces == 0 && matches!(kind, Kind::Semicolon | Kind::RightBrace) && !goes_on {
                break;
            }
        }
        self.resume(start);
    }

    /// Parses what stands in parentheses after a keyword or a function's name. After a mistake it
    /// skips to their end, so that the body is still parsed.
    pub(super) fn header<T>(&mut self, parse: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let is_for = self.cursor.previous().kind == Kind::For;
        let opened = self.expect(Kind::LeftParen);
        let start = self.cursor.position();
        let parsed = opened.and_then(|()| parse(self));
        if parsed.is_some() && self.expect(Kind::RightParen).is_some() {
            return parsed;
        }
        let mut parens = 1 + self.unclosed(start, Kind::LeftParen, Kind::RightParen);
        while parens > 0 {
            match self.kind() {
                Kind::End | Kind::LeftBrace | Kind::RightBrace => break,
                Kind::Semicolon if !is_for => break,
                Kind::LeftParen => parens += 1,
                Kind::RightParen => parens -= 1,
                _ => {}
            }
            self.cursor.advance();
        }
        self.resume(start);
        None
    }

    /// How many brackets of a kind have been opened since token `start` and not closed.
    fn unclosed(&self, start: usize, open: Kind, close: Kind) -> i32 {
        let kinds = self.tokens[start..self.cursor.position()].iter().map(|token| token.kind);
        kinds.map(|kind| i32::from(kind == open) - i32::from(kind == close)).sum::<i32>().max(0)
    }

    /// Takes up parsing again, having given up on the tokens since `start`.
    pub(super) fn resume(&mut self, start: usize) {
        if self.cursor.gave_up() {
            return;
        }
        for token in &self.tokens[start..self.cursor.position()] {
            if token.kind.is_name() {
                let name = self.intern(token.span);
                self.tree.skipped_names.insert(name);
            }
        }
        if !self.cursor.at(Kind::End) {
            self.cursor.recovered();
        }
    }
}
