//! Syntax errors: what to say of them, and where to go on after them.

use lectern_source::{Diagnostic, Ident, Span, Token, TokenKind};

use super::Parser;
use crate::Dialect;
use crate::lexer::{Kind, word};

impl Parser<'_> {
    pub(super) fn expected(&self, what: &str) -> Diagnostic {
        self.cursor.expected(self.span(), what)
    }

    pub(super) fn unsupported(&self, feature: &str) -> Diagnostic {
        self.dialect.lacks(self.span(), feature)
    }

    pub(super) fn report(&mut self, error: Diagnostic) {
        // After damage, what is missing at the end is only the echo of it.
        if self.at(Kind::Invalid) || self.is_damaged && self.at(Kind::EndOfFile) {
            self.cursor.fail_silently();
        }
        self.cursor.report(self.borrowed_feature().unwrap_or(error));
    }

    /// The word of real Ada that an Ada/CS name spells, since Ada/CS does not reserve them all.
    pub(super) fn core_word(&self, token: Token<Kind>) -> Option<Kind> {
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
    pub(super) fn refuse_declaration(&mut self, feature: &str) {
        self.report(self.unsupported(feature));
        self.is_damaged = true;
        self.skip_to(Kind::Semicolon);
    }

    /// Skips to a token that is outside any parentheses or record opened from here on.
    pub(super) fn skip_to(&mut self, wanted: Kind) {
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
    pub(super) fn abandon(&mut self, error: Diagnostic) {
        self.report(error);
        (self.is_damaged, self.has_abandoned) = (true, true);
        while self.cursor.advance().kind != Kind::EndOfFile {}
    }

    /// Refuses a construct of real Ada that has been parsed although Ada/CS lacks it.
    pub(super) fn core_only(&mut self, span: Span, feature: &str) {
        if !self.is_core() && !self.cursor.is_recovering() {
            self.diagnostics.push(self.dialect.lacks(span, feature));
        }
    }

    /// Takes the `;` that ends an item, and tells whether the item is sound.
    pub(super) fn terminator(&mut self) -> bool {
        if self.at(Kind::With) {
            self.report(self.unsupported("an aspect or other `with` part"));
        }
        self.resume_after(Kind::Semicolon)
    }

    /// Takes a token that ends the head of a construct, such as `then`.
    pub(super) fn expect_landmark(&mut self, landmark: Kind) {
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
            match self.kind() {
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
    pub(super) fn end(&mut self, opened_at: Span, keyword: Option<Kind>) {
        let closer = matches!(self.kind_at(1), Kind::If | Kind::Loop | Kind::Case | Kind::Record);
        if self.at(Kind::End) && closer.then(|| self.kind_at(1)) == keyword {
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
                let found = spell(closer.then(|| self.kind_at(1)));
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
    pub(super) fn closing_name(&mut self, own: Option<Ident>, is_required: bool) {
        let given = matches!(self.kind(), Kind::Name | Kind::String).then(|| self.take_ident());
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
