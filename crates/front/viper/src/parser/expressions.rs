//! Expressions, by precedence climbing.

use lectern_source::{Ident, Span, Token};

use super::Parser;
use crate::ast::{Expr, ExprId, ExprKind, Operator};
use crate::lexer::Kind;

/// A binary operator, and how tightly it binds. All group to the left.
fn operator(kind: Kind) -> Option<(Operator, u8)> {
    Some(match kind {
        Kind::EqualEqual => (Operator::Equal, 1),
        Kind::Less => (Operator::Less, 2),
        Kind::LessEqual => (Operator::LessEqual, 2),
        Kind::Plus => (Operator::Add, 3),
        Kind::Minus => (Operator::Subtract, 3),
        Kind::Star => (Operator::Multiply, 4),
        Kind::Slash => (Operator::Divide, 4),
        Kind::Percent => (Operator::Remainder, 4),
        _ => return None,
    })
}

impl Parser<'_> {
    /// expr = operand { binop operand }
    pub(super) fn expr(&mut self) -> Option<ExprId> {
        self.binary(0)
    }

    /// An expression whose operators all bind more tightly than `floor`.
    fn binary(&mut self, floor: u8) -> Option<ExprId> {
        let start = self.cursor.peek().span;
        let mut left = self.operand()?;
        while let Some((op, power)) = operator(self.kind()).filter(|&(_, power)| power > floor) {
            let anchor = self.cursor.advance().span;
            let kind = ExprKind::Binary(op, left, self.binary(power)?);
            left = self.tree.exprs.push(Expr { kind, span: self.cursor.since(start), anchor });
        }
        Some(left)
    }

    /// operand = "!" operand | "(" expr ")" | named | INTEGER | STRING | "true" | "false"
    fn operand(&mut self) -> Option<ExprId> {
        let Token { kind, span } = self.cursor.peek();
        let kind = match kind {
            Kind::Name => self.named()?,
            Kind::Integer => self.literal(ExprKind::Integer(self.word(span).parse().ok())),
            Kind::True | Kind::False => self.literal(ExprKind::Boolean(kind == Kind::True)),
            Kind::Text => {
                self.literal(ExprKind::Text(Span { start: span.start + 1, end: span.end - 1 }))
            }
            Kind::Bang => {
                self.cursor.advance();
                ExprKind::Not(self.nested(Self::operand)??)
            }
            Kind::LeftParen => {
                self.cursor.advance();
                let inner = self.nested(Self::expr)??;
                return self.expect(Kind::RightParen).map(|()| inner);
            }
            Kind::Minus => {
                let error = self.unexpected("an expression");
                return self.fail(error.help("Viper has no unary minus; write `-x` as `0 - x`"));
            }
            _ => return self.expected("an expression"),
        };
        Some(self.tree.exprs.push(Expr { kind, span: self.cursor.since(span), anchor: span }))
    }

    fn literal(&mut self, kind: ExprKind) -> ExprKind {
        self.cursor.advance();
        kind
    }

    /// named = ID | ID "=" expr | ID "(" [ expr { "," expr } ] ")"
    fn named(&mut self) -> Option<ExprKind> {
        let ident = self.name()?;
        Some(if self.cursor.eat(Kind::Equal) {
            ExprKind::Assign(ident.name, self.nested(Self::expr)??)
        } else if self.cursor.eat(Kind::LeftParen) {
            ExprKind::Call(ident.name, self.arguments(ident)?.into())
        } else {
            ExprKind::Variable(ident.name)
        })
    }

    fn arguments(&mut self, callee: Ident) -> Option<Vec<ExprId>> {
        let mut args = vec![];
        while !self.cursor.at(Kind::RightParen) {
            if !args.is_empty() && !self.cursor.eat(Kind::Comma) {
                return self.expected("`,` or `)`");
            }
            args.push(self.nested(Self::expr)??);
        }
        let close = self.cursor.advance().span;
        // With no argument, these three get the empty string.
        if args.is_empty() && matches!(self.word(callee.span), "print" | "println" | "input") {
            let span = Span { start: close.start, end: close.start };
            args.push(self.tree.exprs.push(Expr {
                kind: ExprKind::Text(span),
                span,
                anchor: span,
            }));
        }
        Some(args)
    }

    /// The expression, or a node that stands for the one that could not be parsed.
    pub(super) fn or_error(&mut self, expr: Option<ExprId>) -> ExprId {
        expr.unwrap_or_else(|| {
            let span = self.cursor.previous().span;
            self.tree.exprs.push(Expr { kind: ExprKind::Error, span, anchor: span })
        })
    }
}
