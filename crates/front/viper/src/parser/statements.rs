//! Blocks and statements.

use lectern_source::Diagnostic;

use super::Parser;
use crate::ast::{Block, ExprId, Stmt, StmtId, StmtKind, Type, Variable};
use crate::lexer::Kind;

/// Where a statement stands, which decides whether it may be a `return`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Context {
    Function,
    InnerBlock,
    /// Outside any function.
    Fragment,
}

impl Parser<'_> {
    /// block = "{" { statement } "}"
    pub(super) fn block(&mut self, context: Context) -> Block {
        let open = self.cursor.peek().span;
        let mut statements = vec![];
        if !self.cursor.eat(Kind::LeftBrace) {
            // Whether a `}` was written for it is anyone's guess, so the function is given up.
            self.fail::<()>(self.unexpected("`{`").help("every body needs its braces"));
            self.give_up_function();
            return Block { statements, span: open };
        }
        while !self.cursor.eat(Kind::RightBrace) {
            if let Kind::End | Kind::Def = self.kind() {
                self.fail::<()>(self.unexpected("`}`").related(open, "this block is still open"));
                self.is_whole = false;
                break;
            }
            if !self.skip_foreign_comment() {
                statements.push(self.statement(context));
            }
        }
        Block { statements, span: self.cursor.since(open) }
    }

    fn inner_block(&mut self) -> Block {
        self.nested(|this| this.block(Context::InnerBlock)).unwrap_or_default()
    }

    /// statement = if | while | declaration | expr ";"
    pub(super) fn statement(&mut self, context: Context) -> StmtId {
        let (start, first) = (self.cursor.position(), self.cursor.peek().span);
        let kind = match (self.kind(), self.at_type()) {
            (_, Some(ty)) => self.declaration(ty),
            (Kind::If, _) => self.if_statement(),
            (Kind::Name, _) if self.refused_arm == Some(start) => self.if_statement(),
            (Kind::While, _) => StmtKind::While(self.condition(), self.inner_block()),
            (Kind::Return, _) => self.return_statement(context),
            _ => self.terminated_expr(start).map_or(StmtKind::Error, StmtKind::Expr),
        };
        self.tree.statements.push(Stmt { kind, span: self.cursor.since(first) })
    }

    /// declaration = type ID "=" expr ";"
    fn declaration(&mut self, ty: Type) -> StmtKind {
        let start = self.cursor.position();
        let keyword = self.cursor.advance().span;
        let Some(ident) = self.name() else {
            self.skip_statement(start);
            return StmtKind::Error;
        };
        let variable =
            self.tree.variables.push(Variable { ident, ty, span: self.cursor.since(keyword) });
        let value = if self.cursor.eat(Kind::Equal) {
            self.terminated_expr(start)
        } else {
            self.fail::<()>(self.unexpected("`=`").help("every variable needs an initial value"));
            self.skip_statement(start);
            None
        };
        StmtKind::Declaration(variable, self.or_error(value))
    }

    /// if = "if" condition block "else" block
    fn if_statement(&mut self) -> StmtKind {
        let keyword = self.cursor.peek().span;
        let (condition, then) = (self.condition(), self.inner_block());
        let mut otherwise = Block::default();
        if self.cursor.eat(Kind::Else) && !self.cursor.at(Kind::If) {
            otherwise = self.inner_block();
        } else if self.cursor.previous().kind == Kind::Else || self.at_elif() {
            // The further arm is then parsed as the next statement.
            self.refused_arm = Some(self.cursor.position());
            let error = Diagnostic::error(self.cursor.peek().span, "Viper has no `else if`");
            self.note(error.help("write `else { if (...) { ... } else { ... } }`"));
        } else {
            let error = self.cursor.expected(self.cursor.peek().span, "`else`");
            let error = error.related(keyword, "every `if` needs an `else`");
            self.note(error.help("add `else { }` after its block"));
        }
        StmtKind::If(condition, then, otherwise)
    }

    fn at_elif(&self) -> bool {
        self.file.slice(self.cursor.peek().span) == b"elif"
    }

    /// condition = "(" expr ")", after the keyword that the cursor is at.
    fn condition(&mut self) -> ExprId {
        self.cursor.advance();
        let start = self.cursor.position();
        let condition = self.expect(Kind::LeftParen).and_then(|()| self.expr());
        let condition = condition.filter(|_| self.expect(Kind::RightParen).is_some());
        if condition.is_none() {
            use Kind::*;
            self.refuse_further_operators();
            self.skip_until(start, |kind| matches!(kind, LeftBrace | RightBrace | Def));
            if !self.cursor.at(LeftBrace) {
                self.cursor.fail_silently();
            }
        }
        self.or_error(condition)
    }

    /// return = "return" expr ";"
    fn return_statement(&mut self, context: Context) -> StmtKind {
        let (start, keyword) = (self.cursor.position(), self.cursor.peek().span);
        let misplaced = || {
            Diagnostic::error(keyword, "`return` can only be the last statement of a function")
                .help("keep the result in a variable, and return that at the end")
        };
        if context == Context::InnerBlock {
            self.note(misplaced());
        }
        self.cursor.advance();
        let value = if self.cursor.at(Kind::Semicolon) {
            if context != Context::InnerBlock {
                let error = Diagnostic::error(keyword, "`return` needs a value");
                self.note(error.help("a `void` function just ends, with no `return`"));
            }
            self.cursor.advance();
            None
        } else {
            self.terminated_expr(start)
        };
        let is_last = match self.kind() {
            Kind::Def => context == Context::Function,
            next => matches!(next, Kind::RightBrace | Kind::End),
        };
        if context != Context::InnerBlock
            && value.is_some()
            && !is_last
            && !self.at_foreign_comment()
        {
            self.note(misplaced());
        }
        StmtKind::Return(self.or_error(value))
    }

    /// The expression and `;` that end the statement that began at token `start`.
    fn terminated_expr(&mut self, start: usize) -> Option<ExprId> {
        let first = self.tokens[start];
        let value = self.expr().filter(|_| {
            if self.cursor.eat(Kind::Semicolon) {
                return true;
            }
            let error = self.unexpected("`;`");
            // A `;` that is missing at the end of a line or block is taken as read.
            let ends_here = self.starts_line() || self.cursor.at(Kind::RightBrace);
            if ends_here && !self.cursor.at(Kind::LeftBrace) && self.known_mistake().is_none() {
                self.note(error.help("add `;` here"));
                return true;
            }
            self.fail::<()>(self.suggest_keyword(error, first)).is_some()
        });
        if value.is_none() {
            self.skip_statement(start);
        }
        value
    }
}
