//! Expressions, names, ranges and subtype indications.

use lectern_source::{Diagnostic, Span};

use super::Parser;
use crate::ast::{Association, Expr, ExprId, ExprKind, Op};
use crate::lexer::Kind;

impl Parser<'_> {
    pub(super) fn push(&mut self, kind: ExprKind, start: Span) -> ExprId {
        let span = self.cursor.since(start);
        self.tree.exprs.push(Expr { kind, span })
    }

    fn fail(&mut self, error: Diagnostic) -> ExprId {
        self.report(error);
        self.push(ExprKind::Error, self.span())
    }

    /// expr = relation {("and" | "or" | "xor" | "and" "then" | "or" "else") relation}
    pub(super) fn expr(&mut self) -> ExprId {
        let start = self.span();
        let mut left = self.relation();
        let mut previous = None;
        loop {
            let op = match (self.kind(), self.kind_at(1)) {
                (Kind::And, Kind::Then) => Op::AndThen,
                (Kind::Or, Kind::Else) => Op::OrElse,
                (Kind::And, _) => Op::And,
                (Kind::Or, _) => Op::Or,
                (Kind::Xor, _) => Op::Xor,
                _ => return left,
            };
            if let Some(other) = previous.replace(op).filter(|&other| other != op && self.is_core())
            {
                let message =
                    format!("mixing `{}` and `{}` needs parentheses", other.text(), op.text());
                self.diagnostics.push(Diagnostic::error(self.span(), message));
            }
            self.cursor.advance();
            if matches!(op, Op::AndThen | Op::OrElse) {
                self.cursor.advance();
            }
            let right = self.relation();
            left = self.push(ExprKind::Binary(op, left, right), start);
        }
    }

    /// relation = simple [comparison simple | ["not"] "in" range]
    fn relation(&mut self) -> ExprId {
        let start = self.span();
        let left = self.simple();
        let op = match self.kind() {
            Kind::Equal => Op::Equal,
            Kind::NotEqual => Op::NotEqual,
            Kind::Less => Op::Less,
            Kind::LessEqual => Op::LessEqual,
            Kind::Greater => Op::Greater,
            Kind::GreaterEqual => Op::GreaterEqual,
            Kind::In | Kind::Not => {
                self.core_only(self.span(), "a membership test");
                let is_negated = self.eat(Kind::Not);
                self.expect(Kind::In);
                let range = self.range();
                if self.at(Kind::Bar) {
                    self.report(self.unsupported("a membership test with several choices"));
                }
                return self.push(ExprKind::Membership { value: left, range, is_negated }, start);
            }
            _ => return left,
        };
        self.cursor.advance();
        let right = self.simple();
        self.push(ExprKind::Binary(op, left, right), start)
    }

    /// simple = ["+" | "-"] term {("+" | "-" | "&") term}
    fn simple(&mut self) -> ExprId {
        let start = self.span();
        let mut left = match self.kind() {
            Kind::Plus => self.unary(Op::Plus, Self::term),
            Kind::Minus => self.unary(Op::Minus, Self::term),
            _ => self.term(),
        };
        loop {
            let op = match self.kind() {
                Kind::Plus => Op::Plus,
                Kind::Minus => Op::Minus,
                Kind::Ampersand => Op::Concatenate,
                _ => return left,
            };
            self.cursor.advance();
            let right = self.term();
            left = self.push(ExprKind::Binary(op, left, right), start);
        }
    }

    fn unary(&mut self, op: Op, operand: fn(&mut Self) -> ExprId) -> ExprId {
        let start = self.cursor.advance().span;
        let operand = operand(self);
        self.push(ExprKind::Unary(op, operand), start)
    }

    /// term = factor {("*" | "/" | "mod" | "rem") factor}
    fn term(&mut self) -> ExprId {
        let start = self.span();
        let mut left = self.factor();
        loop {
            let op = match self.kind() {
                Kind::Star => Op::Times,
                Kind::Slash => Op::Divide,
                Kind::Mod => Op::Mod,
                Kind::Rem => Op::Rem,
                _ => return left,
            };
            self.cursor.advance();
            let right = self.factor();
            left = self.push(ExprKind::Binary(op, left, right), start);
        }
    }

    /// factor = primary ["**" primary] | "not" primary | "abs" primary
    fn factor(&mut self) -> ExprId {
        let start = self.span();
        let base = match self.kind() {
            Kind::Not => return self.unary(Op::Not, Self::primary),
            Kind::Abs => return self.unary(Op::Abs, Self::primary),
            _ => self.primary(),
        };
        if !self.eat(Kind::Power) {
            return base;
        }
        let exponent = self.primary();
        self.push(ExprKind::Binary(Op::Power, base, exponent), start)
    }

    /// primary = literal | name | "(" expr ")" | aggregate | "new" subtype | "new" qualified
    fn primary(&mut self) -> ExprId {
        let start = self.span();
        let text = self.file.slice(start);
        let literal = match self.kind() {
            // Ada/CS does not reserve `new`.
            kind @ (Kind::New | Kind::Name)
                if kind == Kind::New
                    || self.kind_at(1) == Kind::Name && text.eq_ignore_ascii_case(b"new") =>
            {
                self.cursor.advance();
                let subject = self.name();
                return self.push(ExprKind::Allocator(subject), start);
            }
            Kind::Name => return self.name(),
            Kind::String if self.kind_at(1) == Kind::LeftParen => return self.name(),
            Kind::LeftParen => return self.parenthesized(),
            Kind::Integer => ExprKind::Integer,
            Kind::Real => ExprKind::Real,
            Kind::Character => ExprKind::Character(text[1]),
            Kind::String => ExprKind::String,
            Kind::Null => ExprKind::Null,
            Kind::Plus | Kind::Minus => {
                let help = "a sign may only start an expression; put this operand in parentheses";
                return self.fail(self.expected("an operand").help(help));
            }
            Kind::Tick => {
                let help = "a string stands between double quotes";
                return self.fail(self.expected("an expression").help(help));
            }
            Kind::Box => return self.fail(self.unsupported("`<>` as a value")),
            _ => return self.fail(self.expected("an expression")),
        };
        self.cursor.advance();
        self.push(literal, start)
    }

    /// "(" expr ")" | "(" associations ")"
    fn parenthesized(&mut self) -> ExprId {
        let start = self.cursor.advance().span;
        if matches!(self.kind(), Kind::If | Kind::Case | Kind::For) {
            let error = self.fail(self.unsupported("a conditional or quantified expression"));
            self.skip_to(Kind::RightParen);
            self.is_damaged |= !self.eat(Kind::RightParen);
            return error;
        }
        if self.at(Kind::Null) && self.kind_at(1) == Kind::Record {
            self.cursor.advance();
            self.cursor.advance();
            self.expect(Kind::RightParen);
            return self.push(ExprKind::Aggregate(vec![]), start);
        }
        let associations = self.associations();
        self.expect(Kind::RightParen);
        match &associations[..] {
            [Association { choices, value }] if choices.is_empty() => {
                self.push(ExprKind::Parenthesized(*value), start)
            }
            _ => self.push(ExprKind::Aggregate(associations), start),
        }
    }

    /// associations = association {"," association}
    pub(super) fn associations(&mut self) -> Vec<Association> {
        self.nested(|this| this.list(Kind::Comma, Self::association)).unwrap_or_default()
    }

    /// association = [choice {"|" choice} "=>"] expr
    fn association(&mut self) -> Association {
        let first = self.choice();
        if !matches!(self.kind(), Kind::Bar | Kind::Arrow) {
            return Association { choices: vec![], value: first };
        }
        let mut choices = vec![first];
        while self.eat(Kind::Bar) {
            choices.push(self.choice());
        }
        self.expect(Kind::Arrow);
        Association { choices, value: self.choice() }
    }

    /// choice = expr | range | "others"
    pub(super) fn choice(&mut self) -> ExprId {
        let start = self.span();
        match self.kind() {
            Kind::Others => {
                self.cursor.advance();
                self.push(ExprKind::Others, start)
            }
            Kind::Range => self.range(),
            _ => {
                let first = self.expr();
                self.rest_of_range(first, start)
            }
        }
    }

    /// range = simple ".." simple | name ["range" (range | "<>")] | "range" range
    pub(super) fn range(&mut self) -> ExprId {
        if self.at(Kind::Range) && !self.is_core() {
            self.cursor.advance();
        }
        let start = self.span();
        let first = self.simple();
        self.rest_of_range(first, start)
    }

    fn rest_of_range(&mut self, first: ExprId, start: Span) -> ExprId {
        let kind = if self.eat(Kind::DotDot) {
            ExprKind::Range(first, self.simple())
        } else if !self.eat(Kind::Range) {
            return first;
        } else if self.eat(Kind::Box) {
            ExprKind::Unbounded(first)
        } else {
            self.nested(Self::range).map_or(ExprKind::Error, |r| ExprKind::Constrained(first, r))
        };
        self.push(kind, start)
    }

    /// subtype = name ["range" range] | "range" range
    pub(super) fn subtype(&mut self) -> ExprId {
        let start = self.span();
        let feature = match self.kind() {
            Kind::Range if !self.is_core() => return self.range(),
            Kind::Access => "an anonymous access type",
            Kind::Aliased => "`aliased`",
            Kind::Not => "`not null`",
            _ => {
                let mark = self.name();
                if !matches!(self.kind(), Kind::Digits | Kind::Delta) {
                    return self.rest_of_range(mark, start);
                }
                "`digits` or `delta` in a subtype"
            }
        };
        self.fail(self.unsupported(feature))
    }

    /// name = designator {"." selector | "(" associations ")" | "'" id | "'" parenthesized}
    pub(super) fn name(&mut self) -> ExprId {
        let start = self.span();
        let first = self.designator();
        let mut name = self.push(ExprKind::Name(first.name), start);
        while !self.cursor.is_recovering() {
            let suffix = self.kind();
            if !matches!(suffix, Kind::Dot | Kind::LeftParen | Kind::Tick) {
                break;
            }
            self.cursor.advance();
            let kind = match (suffix, self.kind()) {
                (Kind::Dot, Kind::All) => {
                    self.cursor.advance();
                    ExprKind::Dereference(name)
                }
                (Kind::Dot, Kind::Character) => {
                    ExprKind::Character(self.file.slice(self.cursor.advance().span)[1])
                }
                (Kind::Dot, _) => ExprKind::Select(name, self.designator()),
                (Kind::Tick, Kind::LeftParen) => ExprKind::Qualified(name, self.parenthesized()),
                (Kind::Tick, Kind::Range | Kind::Digits | Kind::Delta | Kind::Access) => {
                    ExprKind::Attribute(name, self.take_ident())
                }
                (Kind::Tick, _) => ExprKind::Attribute(name, self.identifier()),
                (_, Kind::RightParen) => {
                    let message = "a subprogram with no parameters is called without parentheses";
                    return self.fail(Diagnostic::error(self.span(), message));
                }
                _ => {
                    let arguments = self.associations();
                    // The call statement takes over at the `;` of Ada/CS's `P(a; b)`.
                    self.has_open_call =
                        self.at(Kind::Semicolon) && self.statement_start == Some(start);
                    if !self.has_open_call {
                        self.expect(Kind::RightParen);
                    }
                    ExprKind::Apply(name, arguments)
                }
            };
            name = self.push(kind, start);
        }
        name
    }
}
