//! Expressions. Binary operators are parsed by precedence climbing.

use cranelift_entity::EntityList;
use lectern_source::{Diagnostic, Span, Token, TokenKind};
use smallvec::SmallVec;

use super::Parser;
use crate::ast::{BinaryOp, Expr, ExprId, ExprKind, TypeName, UnaryOp};
use crate::lexer::Kind;
use crate::literal::{self, BadLiteral};

/// The level of `+` and `-`.
const ADDITIVE: u8 = 9;

/// How tightly a binary operator binds, and which it is unless it is `&&` or `||`.
fn binary_operator(kind: Kind) -> Option<(u8, Option<BinaryOp>)> {
    let (level, op) = match kind {
        Kind::OrOr => return Some((1, None)),
        Kind::AndAnd => return Some((2, None)),
        Kind::Bar => (3, BinaryOp::BitOr),
        Kind::Caret => (4, BinaryOp::BitXor),
        Kind::Ampersand => (5, BinaryOp::BitAnd),
        Kind::EqualEqual => (6, BinaryOp::Eq),
        Kind::BangEqual => (6, BinaryOp::Ne),
        Kind::Less => (7, BinaryOp::Lt),
        Kind::LessEqual => (7, BinaryOp::Le),
        Kind::Greater => (7, BinaryOp::Gt),
        Kind::GreaterEqual => (7, BinaryOp::Ge),
        Kind::ShiftLeft => (8, BinaryOp::Shl),
        Kind::ShiftRight => (8, BinaryOp::Shr),
        Kind::Plus => (ADDITIVE, BinaryOp::Add),
        Kind::Minus => (ADDITIVE, BinaryOp::Sub),
        Kind::Star => (10, BinaryOp::Mul),
        Kind::Slash => (10, BinaryOp::Div),
        Kind::Percent => (10, BinaryOp::Rem),
        _ => return None,
    };
    Some((level, Some(op)))
}

/// The operation of a compound assignment.
fn compound_operator(kind: Kind) -> Option<BinaryOp> {
    Some(match kind {
        Kind::PlusEqual => BinaryOp::Add,
        Kind::MinusEqual => BinaryOp::Sub,
        Kind::StarEqual => BinaryOp::Mul,
        Kind::SlashEqual => BinaryOp::Div,
        Kind::PercentEqual => BinaryOp::Rem,
        Kind::ShiftLeftEqual => BinaryOp::Shl,
        Kind::ShiftRightEqual => BinaryOp::Shr,
        Kind::AmpersandEqual => BinaryOp::BitAnd,
        Kind::BarEqual => BinaryOp::BitOr,
        Kind::CaretEqual => BinaryOp::BitXor,
        _ => return None,
    })
}

fn increment_operator(kind: Kind) -> BinaryOp {
    if kind == Kind::PlusPlus { BinaryOp::Add } else { BinaryOp::Sub }
}

impl Parser<'_> {
    /// A node that runs from `start` to the last token consumed.
    pub(super) fn node(&mut self, kind: ExprKind, start: Span) -> ExprId {
        self.tree.exprs.push(Expr { kind, span: self.cursor.since(start), operator: start.start })
    }

    /// A node that begins with its operand `first`.
    fn operation(&mut self, kind: ExprKind, first: ExprId, operator: Span) -> ExprId {
        let span = self.cursor.since(self.tree[first].span);
        self.tree.exprs.push(Expr { kind, span, operator: operator.start })
    }

    /// expression = assignment { "," assignment }
    pub(super) fn expression(&mut self) -> Option<ExprId> {
        let mut left = self.assignment()?;
        while self.cursor.at(Kind::Comma) {
            let comma = self.cursor.advance().span;
            let right = self.assignment()?;
            left = self.operation(ExprKind::Comma(left, right), left, comma);
        }
        Some(left)
    }

    /// initialiser = assignment | "{" [ initialiser { "," initialiser } [ "," ] ] "}"
    pub(super) fn initialiser(&mut self) -> Option<ExprId> {
        if !self.cursor.at(Kind::LeftBrace) {
            return self.assignment();
        }
        let start = self.cursor.advance().span;
        let items = self.nested(|parser| parser.initialisers(Kind::RightBrace))?;
        Some(self.node(ExprKind::List(items), start))
    }

    /// A list of arguments or initialisers, with its closing bracket.
    fn initialisers(&mut self, close: Kind) -> Option<EntityList<ExprId>> {
        let mut items = SmallVec::<[ExprId; 8]>::new();
        let mut has_more = !self.cursor.at(close);
        while has_more {
            items.push(self.initialiser()?);
            has_more = self.cursor.eat(Kind::Comma)
                && !(close == Kind::RightBrace && self.cursor.at(close));
        }
        self.expect(close)?;
        Some(EntityList::from_slice(&items, &mut self.tree.expr_lists))
    }

    /// assignment = binary [ "?" expression ":" assignment | ASSIGNMENT_OPERATOR initialiser ]
    pub(super) fn assignment(&mut self) -> Option<ExprId> {
        let left = self.binary(0)?;
        let Token { kind, span } = self.cursor.peek();
        let op = compound_operator(kind);
        let node = if kind == Kind::Equal || op.is_some() {
            self.cursor.advance();
            ExprKind::Assign { op, target: left, value: self.nested(Self::initialiser)? }
        } else if self.cursor.eat(Kind::Question) {
            let yes = self.nested(Self::expression)?;
            self.expect(Kind::Colon)?;
            ExprKind::Conditional { condition: left, yes, no: self.nested(Self::assignment)? }
        } else {
            return Some(left);
        };
        Some(self.operation(node, left, span))
    }

    /// binary = prefix { BINARY_OPERATOR prefix }, with no operator looser than `loosest`
    fn binary(&mut self, loosest: u8) -> Option<ExprId> {
        let mut left = self.prefix()?;
        while let Some((level, op)) = binary_operator(self.kind())
            && level >= loosest
        {
            let operator = self.cursor.advance();
            let right = self.binary(level + 1)?;
            let node = match op {
                Some(op) => ExprKind::Binary(op, left, right),
                None if operator.kind == Kind::AndAnd => ExprKind::And(left, right),
                None => ExprKind::Or(left, right),
            };
            left = self.operation(node, left, operator.span);
        }
        Some(left)
    }

    /// prefix = ( "+" | "-" | "!" | "~" | "++" | "--" | "(" type ")" ) prefix | postfix
    fn prefix(&mut self) -> Option<ExprId> {
        let Token { kind, span } = self.cursor.peek();
        let op = match kind {
            Kind::Plus => UnaryOp::Plus,
            Kind::Minus => UnaryOp::Minus,
            Kind::Bang => UnaryOp::Not,
            Kind::Tilde => UnaryOp::Complement,
            Kind::PlusPlus | Kind::MinusMinus => {
                self.cursor.advance();
                let (op, target) = (increment_operator(kind), self.nested(Self::prefix)?);
                return Some(self.node(ExprKind::Increment { op, target, is_prefix: true }, span));
            }
            Kind::LeftParen if self.kind_at(1).is_type() && self.kind_at(2) != Kind::LeftParen => {
                self.cursor.advance();
                let ty = self.type_name()?;
                self.expect(Kind::RightParen)?;
                let operand = self.nested(Self::prefix)?;
                return Some(self.node(ExprKind::Cast(ty, operand), span));
            }
            _ => return self.postfix(),
        };
        self.cursor.advance();
        let operand = self.nested(Self::prefix)?;
        Some(self.node(ExprKind::Unary(op, operand), span))
    }

    /// postfix = primary { "[" expression "]" | "(" arguments ")" | "." NAME | "++" | "--" }
    fn postfix(&mut self) -> Option<ExprId> {
        let mut left = self.primary()?;
        loop {
            let Token { kind, mut span } = self.cursor.peek();
            let node = match kind {
                Kind::LeftBracket => {
                    self.cursor.advance();
                    let index = self.nested(Self::expression)?;
                    self.expect(Kind::RightBracket)?;
                    ExprKind::Index(left, index)
                }
                Kind::LeftParen => {
                    self.cursor.advance();
                    span = self.tree[left].span;
                    ExprKind::Call(left, self.nested(|p| p.initialisers(Kind::RightParen))?)
                }
                Kind::Dot => {
                    self.cursor.advance();
                    if !self.kind().is_name() {
                        return self.expected("a field's name");
                    }
                    span = self.cursor.advance().span;
                    ExprKind::Field(left, self.intern(span))
                }
                Kind::PlusPlus | Kind::MinusMinus => {
                    self.cursor.advance();
                    ExprKind::Increment {
                        op: increment_operator(kind),
                        target: left,
                        is_prefix: false,
                    }
                }
                _ => return Some(left),
            };
            left = self.operation(node, left, span);
        }
    }

    /// primary = literal | NAME | "(" expression ")" | type "(" assignment ")"
    ///         | STRUCT_NAME "{" initialisers "}" | print
    fn primary(&mut self) -> Option<ExprId> {
        let Token { kind, span } = self.cursor.peek();
        let node = match kind {
            _ if kind.is_name() => {
                self.cursor.advance();
                let name = self.intern(span);
                match self.cursor.at(Kind::LeftBrace) && self.struct_names.contains(&name) {
                    true => ExprKind::Cast(TypeName::Named(name), self.initialiser()?),
                    false => ExprKind::Name(name),
                }
            }
            Kind::Number | Kind::Character | Kind::Text => self.literal().unwrap_or_else(|bad| {
                self.diagnostics.push(Diagnostic::error(span, bad.to_string()));
                ExprKind::Error
            }),
            Kind::True | Kind::False => ExprKind::Bool(self.cursor.advance().kind == Kind::True),
            Kind::LeftParen => {
                self.cursor.advance();
                let inner = self.nested(Self::expression)?;
                self.expect(Kind::RightParen)?;
                ExprKind::Paren(inner)
            }
            Kind::Cout if self.may_print() => self.print()?,
            _ if kind.is_type() && self.kind_at(1) == Kind::LeftParen => {
                let ty = self.type_name()?;
                self.cursor.advance();
                let operand = self.nested(Self::assignment)?;
                self.expect(Kind::RightParen)?;
                ExprKind::Cast(ty, operand)
            }
            Kind::Star | Kind::Ampersand if self.touches_name() => return self.no_pointers(),
            _ => return self.expected("an expression"),
        };
        Some(self.node(node, span))
    }

    /// Whether a name follows the next token with no blank between, as in `*p`.
    fn touches_name(&self) -> bool {
        self.kind_at(1).is_name() && self.cursor.peek().span.end == self.cursor.nth(1).span.start
    }

    /// Whether the previous token lets `cout` follow, which no operator does.
    fn may_print(&self) -> bool {
        let previous = self.cursor.previous().kind;
        previous != Kind::Equal && binary_operator(previous).is_none()
    }

    /// literal = NUMBER | CHARACTER | TEXT { TEXT }
    fn literal(&mut self) -> Result<ExprKind, BadLiteral> {
        let Token { kind, span } = self.cursor.advance();
        if kind == Kind::Character {
            return literal::character(self.file.slice(span));
        }
        if kind == Kind::Number {
            let text = self.word(span);
            let number = literal::number(text)?;
            if let ExprKind::Int(value @ 8..) = number
                && literal::is_octal(text)
            {
                let message = format!("`{text}` starts with 0, so it is octal and means {value}");
                self.diagnostics.push(Diagnostic::warning(span, message));
            }
            return Ok(number);
        }
        let mut bytes = literal::unquote(self.file.slice(span));
        while self.cursor.at(Kind::Text) {
            let next = literal::unquote(self.file.slice(self.cursor.advance().span));
            bytes = bytes.and_then(|mut bytes| {
                bytes.extend(next?);
                Ok(bytes)
            });
        }
        self.tree.strings.push(bytes?);
        Ok(ExprKind::String(self.tree.strings.len() as u32 - 1))
    }

    /// print = "cout" "<<" additive { "<<" additive }
    fn print(&mut self) -> Option<ExprKind> {
        self.cursor.advance();
        self.expect(Kind::ShiftLeft)?;
        let mut items = SmallVec::<[ExprId; 8]>::new();
        while items.is_empty() || self.cursor.eat(Kind::ShiftLeft) {
            items.push(self.binary(ADDITIVE)?);
        }
        let Token { kind, span } = self.cursor.peek();
        if binary_operator(kind).is_some() || matches!(kind, Kind::Question | Kind::Equal) {
            let message = format!("{} cannot stand bare in an item of `cout`", kind.describe());
            let help = "put the item in parentheses, as in `cout << (a < b)`";
            return self.fail(Diagnostic::error(span, message).help(help));
        }
        Some(ExprKind::Print(EntityList::from_slice(&items, &mut self.tree.expr_lists)))
    }
}
