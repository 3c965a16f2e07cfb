//! Statements and handlers.

use lectern_source::{Diagnostic, Ident, Span};

use super::Parser;
use crate::ast::{Arm, Block, ExprId, ExprKind, Scheme, Stmt, StmtId, StmtKind};
use crate::lexer::Kind;

impl Parser<'_> {
    /// statements = {statement}, and in the core at least one
    pub(super) fn statements(&mut self) -> Vec<StmtId> {
        use Kind::*;
        let mut stmts = vec![];
        let first = self.cursor.position();
        while !matches!(self.kind(), End | Elsif | Else | When | Exception | EndOfFile) {
            let (start, position) = (self.span(), self.cursor.position());
            let is_simple = matches!(self.kind(), Name | Null | Return)
                && !matches!(self.kind_at(1), Colon | Comma);
            let kind = match is_simple {
                true => self.statement(),
                false => self.nested(Self::statement).unwrap_or(StmtKind::Error),
            };
            if self.cursor.position() == position {
                self.cursor.advance();
            }
            let span = self.cursor.since(start);
            stmts.push(self.tree.stmts.push(Stmt { kind, span }));
        }
        if self.is_core()
            && self.cursor.position() == first
            && !self.is_damaged
            && !self.at(EndOfFile)
        {
            self.diagnostics.push(self.expected("a statement").help("write `null;` to do nothing"));
        }
        stmts
    }

    fn statement(&mut self) -> StmtKind {
        let start = self.span();
        let kind = match (self.kind(), self.kind_at(1)) {
            (Kind::If, _) => return self.if_statement(),
            (Kind::Case, _) => return self.case_statement(),
            (Kind::Loop | Kind::While | Kind::For, _) => return self.loop_statement(None),
            (Kind::Declare | Kind::Begin, _) => return self.block_statement(None),
            (Kind::Name, Kind::Colon) if !self.at_declaration() => {
                let label = Some(self.take_ident());
                self.cursor.advance();
                return match self.kind() {
                    Kind::Declare | Kind::Begin => self.block_statement(label),
                    _ => self.loop_statement(label),
                };
            }
            (Kind::LeftLabel, _) => {
                self.core_only(start, "a statement label");
                self.cursor.advance();
                let label = self.identifier();
                self.expect_landmark(Kind::RightLabel);
                return StmtKind::Label(label);
            }
            (Kind::Pragma, _) => {
                self.pragma();
                return StmtKind::Null;
            }
            (Kind::Accept | Kind::Select | Kind::Abort | Kind::Requeue, _) => {
                self.abandon(self.unsupported("tasking"));
                return StmtKind::Error;
            }
            _ if self.at_declaration() => {
                let help = "put it before `begin`, or open a `declare` block";
                let error = Diagnostic::error(start, "a declaration cannot stand among statements");
                self.diagnostics.extend((!self.is_damaged).then(|| error.help(help)));
                self.is_damaged = true;
                self.declaration();
                return StmtKind::Error;
            }
            (Kind::Name, _) => self.assignment_or_call(),
            _ => self.keyword_statement(),
        };
        if self.terminator() { kind } else { StmtKind::Error }
    }

    /// "null" | "exit" [name] ["when" expr] | "return" [expr] | "raise" [name] | "goto" name
    fn keyword_statement(&mut self) -> StmtKind {
        let optional_name = |this: &mut Self| this.at(Kind::Name).then(|| this.name());
        if self.eat(Kind::Null) {
            StmtKind::Null
        } else if self.eat(Kind::Exit) {
            let label = optional_name(self);
            StmtKind::Exit { label, condition: self.eat(Kind::When).then(|| self.expr()) }
        } else if self.eat(Kind::Return) {
            StmtKind::Return((!self.at(Kind::Semicolon)).then(|| self.expr()))
        } else if self.eat(Kind::Raise) {
            let exception = optional_name(self);
            if self.at(Kind::With) {
                self.report(self.unsupported("an exception message"));
            }
            StmtKind::Raise(exception)
        } else if self.eat(Kind::Goto) {
            StmtKind::Goto(self.name())
        } else {
            self.report(match self.kind() {
                Kind::Delay => self.unsupported("`delay`"),
                _ => self.expected("a statement"),
            });
            StmtKind::Error
        }
    }

    /// name ":=" expr | name | name "(" exprs ";" exprs {";" exprs} ")"
    fn assignment_or_call(&mut self) -> StmtKind {
        self.statement_start = (!self.is_core()).then(|| self.span());
        let (start, name) = (self.span(), self.name());
        if self.eat(Kind::Assign) {
            return StmtKind::Assign(name, self.expr());
        }
        let is_spelled = |word: &[u8]| self.file.slice(start).eq_ignore_ascii_case(word);
        if !self.at(Kind::Semicolon) && (is_spelled(b"elseif") || is_spelled(b"elif")) {
            self.abandon(Diagnostic::error(start, "Ada spells this `elsif`"));
        }
        if self.at(Kind::Equal) {
            self.report(self.expected("`:=`").help("`=` compares, and `:=` assigns"));
        }
        let mut calls = vec![name];
        if let ExprKind::Apply(callee, _) = self.tree.exprs[name].kind
            && std::mem::take(&mut self.has_open_call)
        {
            while !self.cursor.is_recovering() && self.eat(Kind::Semicolon) {
                let start = self.span();
                let arguments = self.associations();
                calls.push(self.push(ExprKind::Apply(callee, arguments), start));
            }
            self.expect(Kind::RightParen);
        }
        StmtKind::Calls(calls)
    }

    /// "if" expr "then" stmts {"elsif" expr "then" stmts} ["else" stmts] "end" "if" ";"
    fn if_statement(&mut self) -> StmtKind {
        let start = self.cursor.advance().span;
        let mut arms = vec![];
        while arms.is_empty() || self.eat(Kind::Elsif) {
            let condition = self.expr();
            self.expect_landmark(Kind::Then);
            arms.push((condition, self.statements()));
        }
        let otherwise = if self.eat(Kind::Else) { self.statements() } else { vec![] };
        self.end(start, Some(Kind::If));
        self.terminator();
        StmtKind::If { arms, otherwise }
    }

    /// "case" expr "is" {arm} "end" "case" ";"
    fn case_statement(&mut self) -> StmtKind {
        let start = self.cursor.advance().span;
        let selector = self.expr();
        self.expect_landmark(Kind::Is);
        let arms = self.arms();
        self.end(start, Some(Kind::Case));
        self.terminator();
        StmtKind::Case(selector, arms)
    }

    /// arm = "when" choice {"|" choice} "=>" stmts
    fn arms(&mut self) -> Vec<Arm> {
        let mut arms = vec![];
        while self.at(Kind::Pragma) {
            self.pragma();
        }
        while self.at(Kind::When) {
            let start = self.cursor.advance().span;
            if self.kind_at(1) == Kind::Colon {
                self.report(self.unsupported("an exception occurrence"));
            }
            let choices: Vec<ExprId> = self.list(Kind::Bar, Self::choice);
            self.expect_landmark(Kind::Arrow);
            let body = self.statements();
            arms.push(Arm { choices, body, span: self.cursor.since(start) });
        }
        arms
    }

    /// ["while" expr | "for" id "in" ["reverse"] range] "loop" stmts "end" "loop" [id] ";"
    fn loop_statement(&mut self, label: Option<Ident>) -> StmtKind {
        let start = self.span();
        let scheme = if self.eat(Kind::While) {
            Scheme::While(self.expr())
        } else if self.eat(Kind::For) {
            let variable = self.identifier();
            if self.at(Kind::Of) {
                self.report(self.unsupported("`for ... of`"));
            }
            self.expect(Kind::In);
            Scheme::For { variable, is_reverse: self.eat(Kind::Reverse), range: self.range() }
        } else {
            Scheme::Forever
        };
        self.expect_landmark(Kind::Loop);
        let body = self.statements();
        self.end(start, Some(Kind::Loop));
        self.closing_name(label, true);
        StmtKind::Loop { label, scheme, body }
    }

    /// ["declare" {declaration}] "begin" stmts [handlers] "end" [id] ";"
    fn block_statement(&mut self, label: Option<Ident>) -> StmtKind {
        let start = self.span();
        self.eat(Kind::Declare);
        let block = self.block(start, true);
        self.closing_name(label, true);
        StmtKind::Block(label, block)
    }

    /// {declaration} "begin" stmts ["exception" {arm}] "end"
    pub(super) fn block(&mut self, opened_at: Span, needs_begin: bool) -> Block {
        let decls = self.declarations();
        let has_statements = needs_begin || !matches!(self.kind(), Kind::End | Kind::Exception);
        if has_statements && !self.eat(Kind::Begin) && !self.is_damaged {
            self.diagnostics.push(self.expected("a declaration or `begin`"));
            self.is_damaged = true;
        }
        let stmts = if has_statements { self.statements() } else { vec![] };
        let has_handlers = self.eat(Kind::Exception);
        let handlers = if has_handlers { self.arms() } else { vec![] };
        if has_handlers && handlers.is_empty() && self.is_core() {
            self.report(self.expected("`when`"));
        }
        self.end(opened_at, None);
        Block { decls, stmts, handlers }
    }
}
