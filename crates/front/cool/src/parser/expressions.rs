//! Expressions, by precedence climbing.

use lectern_source::{Ident, Span, Token, with_stack};

use super::{Failed, Parsed, Parser, Recovery, SyntaxError, Wanted};
use crate::ast::{Binary, Branch, Dispatch, Expr, ExprId, ExprKind, Unary};
use crate::lexer::Kind;

/// How tightly an operator binds.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Level {
    Loosest,
    Comparison,
    Sum,
    Product,
}

fn infix(kind: Kind) -> Option<(Binary, Level)> {
    Some(match kind {
        Kind::Less => (Binary::Less, Level::Comparison),
        Kind::LessEqual => (Binary::LessEqual, Level::Comparison),
        Kind::Equal => (Binary::Equal, Level::Comparison),
        Kind::Plus => (Binary::Add, Level::Sum),
        Kind::Minus => (Binary::Subtract, Level::Sum),
        Kind::Star => (Binary::Multiply, Level::Product),
        Kind::Slash => (Binary::Divide, Level::Product),
        _ => return None,
    })
}

impl Parser<'_> {
    pub(super) fn expr(&mut self) -> Parsed<ExprId> {
        self.nested(Level::Loosest)
    }

    /// An expression inside another, which counts towards the limit on nesting.
    fn nested(&mut self, level: Level) -> Parsed<ExprId> {
        let token = self.cursor.position();
        if !self.cursor.enter() {
            self.errors.push(SyntaxError { token, wanted: Wanted::LessNesting });
            self.quiet_until = usize::MAX;
            return Err(Failed);
        }
        let expr = with_stack(|| self.tighter_than(level));
        self.cursor.leave();
        expr
    }

    /// expr = operand (operator operand)*
    fn tighter_than(&mut self, least: Level) -> Parsed<ExprId> {
        let start = self.cursor.peek().span;
        let mut left = self.operand()?;
        let mut has_compared = false;
        while let Some((op, level)) = infix(self.cursor.peek().kind)
            && level > least
        {
            if has_compared {
                return self.fail(Wanted::EndOfComparison);
            }
            has_compared = op.is_comparison();
            let operator = self.advance().span;
            let right = self.tighter_than(level)?;
            left = self.push(ExprKind::Binary(op, left, right), start, operator);
        }
        Ok(left)
    }

    /// operand = primary (["@" TYPE] "." ID args)*
    fn operand(&mut self) -> Parsed<ExprId> {
        let start = self.cursor.peek().span;
        let mut receiver = self.primary()?;
        while matches!(self.cursor.peek().kind, Kind::At | Kind::Dot) {
            let class = self.cursor.eat(Kind::At).then(|| self.type_name()).transpose()?;
            let dot = self.expect(Kind::Dot)?;
            let method = self.object_name()?;
            let args = self.parenthesized(Self::expr)?;
            let dispatch = Box::new(Dispatch { receiver, class, method, args });
            receiver = self.push(ExprKind::Dispatch(dispatch), start, dot.to(method.span));
        }
        Ok(receiver)
    }

    /// A form that starts with a token of its own. Those that end in an expression take all that
    /// they can.
    fn primary(&mut self) -> Parsed<ExprId> {
        let Token { kind, span } = self.cursor.peek();
        let kind = match kind {
            Kind::Int(digits) => self.literal(ExprKind::Int(digits)),
            Kind::Bool(value) => self.literal(ExprKind::Bool(value)),
            Kind::String(text) => self.literal(ExprKind::String(text)),
            Kind::ObjectName(_) => self.named()?,
            Kind::Tilde => self.prefix(Unary::Negate, Level::Product)?,
            Kind::IsVoid => self.prefix(Unary::IsVoid, Level::Product)?,
            Kind::Not => self.prefix(Unary::Not, Level::Loosest)?,
            Kind::If => self.conditional()?,
            Kind::While => self.while_loop()?,
            Kind::LeftBrace => self.block()?,
            Kind::Case => self.case()?,
            Kind::New => {
                self.advance();
                ExprKind::New(self.type_name()?)
            }
            Kind::Let => {
                self.advance();
                let outermost = self.bindings()?;
                self.tree.exprs[outermost].span.start = span.start;
                return Ok(outermost);
            }
            Kind::LeftParen => {
                self.advance();
                let inner = self.expr()?;
                return self.expect(Kind::RightParen).map(|_| inner);
            }
            _ => return self.fail(Wanted::Expression),
        };
        Ok(self.push(kind, span, span))
    }

    fn literal(&mut self, kind: ExprKind) -> ExprKind {
        self.advance();
        kind
    }

    /// named = ID "<-" expr | ID args | ID
    fn named(&mut self) -> Parsed<ExprKind> {
        let ident @ Ident { name, span } = self.object_name()?;
        if self.cursor.eat(Kind::Assign) {
            return Ok(ExprKind::Assign(name, self.expr()?));
        }
        if !self.cursor.at(Kind::LeftParen) {
            return Ok(ExprKind::Variable(name));
        }
        let empty = Span { end: span.start, ..span };
        let this = Expr { kind: ExprKind::Variable(self.this), span: empty, anchor: span };
        let (receiver, args) = (self.tree.exprs.push(this), self.parenthesized(Self::expr)?);
        Ok(ExprKind::Dispatch(Box::new(Dispatch { receiver, class: None, method: ident, args })))
    }

    /// prefix = ("~" | "isvoid" | "not") expr
    fn prefix(&mut self, op: Unary, level: Level) -> Parsed<ExprKind> {
        self.advance();
        Ok(ExprKind::Unary(op, self.nested(level)?))
    }

    /// conditional = "if" expr "then" expr "else" expr "fi"
    fn conditional(&mut self) -> Parsed<ExprKind> {
        self.advance();
        let test = self.expr()?;
        self.expect(Kind::Then)?;
        let then = self.expr()?;
        self.expect(Kind::Else)?;
        // A run of `else if` is a list, however long, and not nesting.
        let otherwise = match self.cursor.at(Kind::If) {
            true => with_stack(|| self.tighter_than(Level::Loosest))?,
            false => self.expr()?,
        };
        self.expect(Kind::Fi)?;
        Ok(ExprKind::If { test, then, otherwise })
    }

    /// loop = "while" expr "loop" expr "pool"
    fn while_loop(&mut self) -> Parsed<ExprKind> {
        self.advance();
        let test = self.expr()?;
        self.expect(Kind::Loop)?;
        let body = self.expr()?;
        self.expect(Kind::Pool)?;
        Ok(ExprKind::While { test, body })
    }

    /// block = "{" (expr ";")+ "}"
    fn block(&mut self) -> Parsed<ExprKind> {
        self.advance();
        let items = self.items(Kind::RightBrace, Self::expr)?;
        self.expect(Kind::RightBrace)?;
        Ok(ExprKind::Block(items.into()))
    }

    /// case = "case" expr "of" (declaration "=>" expr ";")+ "esac"
    fn case(&mut self) -> Parsed<ExprKind> {
        self.advance();
        let subject = self.expr()?;
        self.expect(Kind::Of)?;
        let branches = self.items(Kind::Esac, |parser| {
            let variable = parser.variable()?;
            parser.expect(Kind::Arrow)?;
            Ok(Branch { variable, body: parser.expr()? })
        })?;
        self.expect(Kind::Esac)?;
        Ok(ExprKind::Case { subject, branches: branches.into() })
    }

    /// bindings = declaration initializer ("," declaration initializer)* "in" expr
    fn bindings(&mut self) -> Parsed<ExprId> {
        let mut bindings = vec![];
        loop {
            let binding = self.variable().and_then(|variable| {
                let init = self.initializer()?;
                let is_last =
                    !self.cursor.eat(Kind::Comma) && self.expect(Kind::In).map(|_| true)?;
                bindings.push((variable, init));
                Ok(is_last)
            });
            let is_last = match binding {
                Err(Failed) if self.recovery == Recovery::Panic => {
                    self.skip_past(&[Kind::Comma, Kind::In])? == Kind::In
                }
                binding => binding?,
            };
            if is_last {
                break;
            }
        }
        let innermost = self.expr()?;
        Ok(bindings.into_iter().rfold(innermost, |body, (variable, init)| {
            let name = self.tree[variable].name.span;
            self.push(ExprKind::Let { variable, init, body }, name, name)
        }))
    }

    /// Adds a node that ends with the token last consumed.
    pub(super) fn push(&mut self, kind: ExprKind, start: Span, anchor: Span) -> ExprId {
        self.tree.exprs.push(Expr { kind, span: self.cursor.since(start), anchor })
    }
}
