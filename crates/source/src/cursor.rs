//! The token cursor under every recursive-descent parser: look-ahead, errors without cascades,
//! and the limit on nesting.

use crate::diagnostic::MOST_KEPT;
use crate::{Diagnostic, Span, Token, TokenKind};

/// The deepest nesting that a parser accepts.
pub const MAX_NESTING: u32 = 10_000;

/// Runs one level of a recursive tree walk, on a fresh stack segment if this one is nearly full.
pub fn with_stack<T>(walk: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(128 << 10, 4 << 20, walk)
}

pub struct Cursor<'a, K> {
    tokens: &'a [Token<K>],
    next: usize,
    depth: u32,
    /// Set from an error until the parser has found its feet again.
    recovering: bool,
    gave_up: bool,
    errors: Vec<Diagnostic>,
}

impl<'a, K: TokenKind> Cursor<'a, K> {
    /// The last token must be of kind [`TokenKind::END`].
    pub fn new(tokens: &'a [Token<K>]) -> Self {
        assert!(tokens.last().is_some_and(|last| last.kind == K::END));
        Cursor { tokens, next: 0, depth: 0, recovering: false, gave_up: false, errors: vec![] }
    }

    /// The token `ahead` places on; the end token repeats for ever.
    pub fn nth(&self, ahead: usize) -> Token<K> {
        self.tokens[(self.next + ahead).min(self.tokens.len() - 1)]
    }

    pub fn peek(&self) -> Token<K> {
        self.tokens[self.next]
    }

    /// The token last consumed.
    pub fn previous(&self) -> Token<K> {
        self.tokens[self.next.saturating_sub(1)]
    }

    /// From `start` to the last token consumed.
    pub fn since(&self, start: Span) -> Span {
        start.to(self.previous().span)
    }

    /// How many tokens have been consumed, by which a loop can tell that it made progress.
    pub fn position(&self) -> usize {
        self.next
    }

    pub fn at(&self, kind: K) -> bool {
        self.peek().kind == kind
    }

    pub fn advance(&mut self) -> Token<K> {
        let token = self.peek();
        self.next += usize::from(token.kind != K::END);
        token
    }

    pub fn eat(&mut self, kind: K) -> bool {
        let found = self.at(kind);
        if found {
            self.advance();
        }
        found
    }

    /// The error "expected `what`, found" the next token.
    pub fn expected(&self, span: Span, what: &str) -> Diagnostic {
        Diagnostic::error(span, format!("expected {what}, found {}", self.peek().kind.describe()))
    }

    /// Records a syntax error, and drops all further ones until [`Cursor::recovered`].
    pub fn report(&mut self, error: Diagnostic) {
        if !self.recovering && self.errors.len() <= MOST_KEPT {
            self.errors.push(error);
        }
        self.recovering = true;
    }

    /// As [`Cursor::report`], for a token that the lexer has already complained of.
    pub fn fail_silently(&mut self) {
        self.recovering = true;
    }

    pub fn is_recovering(&self) -> bool {
        self.recovering
    }

    /// The parser is at a known place again, so the next error is an independent one.
    pub fn recovered(&mut self) {
        self.recovering = self.gave_up;
    }

    /// Goes one level deeper. Past the limit it reports that, skips the rest of the input and
    /// returns false; otherwise the caller must call [`Cursor::leave`].
    pub fn enter(&mut self) -> bool {
        if self.depth < MAX_NESTING {
            self.depth += 1;
            return true;
        }
        self.recovered();
        let message = format!("nesting is deeper than the limit of {MAX_NESTING} levels");
        self.report(Diagnostic::error(self.peek().span, message));
        self.gave_up = true;
        self.next = self.tokens.len() - 1;
        false
    }

    pub fn leave(&mut self) {
        self.depth -= 1;
    }

    /// Whether the rest of the input was skipped, which makes checking the tree pointless.
    pub fn gave_up(&self) -> bool {
        self.gave_up
    }

    pub fn into_errors(self) -> Vec<Diagnostic> {
        self.errors
    }
}
