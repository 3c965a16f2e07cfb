//! Statements.

use cranelift_entity::EntityList;
use lectern_source::{Diagnostic, Span, Token, closest};

use super::Parser;
use crate::ast::{ExprId, ExprKind, Stmt, StmtId, StmtKind, VarId};
use crate::lexer::Kind;

enum ForHeader {
    Counted { start: StmtId, condition: Option<ExprId>, step: Option<ExprId> },
    Each { variable: VarId, range: ExprId },
}

impl Parser<'_> {
    pub(super) fn statement_node(&mut self, kind: StmtKind, start: Span) -> StmtId {
        self.tree.stmts.push(Stmt { kind, span: self.cursor.since(start) })
    }

    /// statements = { label | statement }, up to a closing brace
    pub(super) fn statements(&mut self, list: &mut Vec<StmtId>) {
        while !matches!(self.kind(), Kind::RightBrace | Kind::End) {
            let is_label = matches!(self.kind(), Kind::Case | Kind::Default) && self.at_keyword();
            list.push(self.recovering(if is_label { Self::label } else { Self::statement }));
        }
    }

    /// Parses a statement, or after a mistake skips it.
    fn recovering(&mut self, parse: fn(&mut Self) -> Option<StmtKind>) -> StmtId {
        let (position, start) = (self.cursor.position(), self.cursor.peek().span);
        let kind = parse(self).unwrap_or_else(|| {
            if !self.cursor.gave_up() {
                self.skip_statement(position);
            }
            StmtKind::Error
        });
        self.statement_node(kind, start)
    }

    /// Whether the superset's word that is next is a keyword: it is, unless the program has
    /// declared it as a name and a name could stand here.
    fn at_keyword(&self) -> bool {
        use Kind::*;
        let next = self.kind_at(1);
        !self.words_used_as_names.contains(&self.kind())
            || next.is_name()
            || next.is_reserved()
            || matches!(next, Number | Character | LeftBrace | Colon)
    }

    /// label = "case" assignment ":" | "default" ":"
    fn label(&mut self) -> Option<StmtKind> {
        let is_case = self.cursor.advance().kind == Kind::Case;
        let value = if is_case { Some(self.assignment()?) } else { None };
        self.expect(Kind::Colon)?;
        Some(StmtKind::Label(value))
    }

    /// statement = block | if | while | do | for | switch | return | "break" ";" | "continue" ";"
    ///           | "using" "namespace" "std" ";" | simple
    fn statement(&mut self) -> Option<StmtKind> {
        let Token { kind, span } = self.cursor.peek();
        match kind {
            Kind::LeftBrace => self.nested(Self::braced_statements).map(StmtKind::Block),
            Kind::If => self.if_statement(),
            Kind::While => {
                let condition = self.keyword_and_condition();
                Some(StmtKind::While { condition, body: self.body()? })
            }
            Kind::Do if self.at_keyword() => self.do_statement(),
            Kind::For => self.for_statement(),
            Kind::Switch if self.at_keyword() => {
                let value = self.keyword_and_condition();
                Some(StmtKind::Switch { value, body: self.body()? })
            }
            Kind::Return => self.return_statement(),
            Kind::Break | Kind::Continue => {
                self.cursor.advance();
                self.semicolon()?;
                Some(if kind == Kind::Break { StmtKind::Break } else { StmtKind::Continue })
            }
            Kind::Else => self.fail(Diagnostic::error(span, "this `else` has no `if`")),
            Kind::Hash => Some(self.skip_directive()),
            Kind::Name if self.at_using() => {
                (0..3).for_each(|_| _ = self.cursor.advance());
                self.semicolon().map(|()| StmtKind::Empty)
            }
            _ => self.simple_statement(),
        }
    }

    /// Refuses a line that starts with `#`. The lexer has dropped those with `#include`.
    fn skip_directive(&mut self) -> StmtKind {
        let start = self.cursor.position();
        let error = Diagnostic::error(self.cursor.advance().span, "C-- has no preprocessor");
        self.cursor.report(error.help("write a constant as `const int N = 10;`"));
        while !self.starts_line() && !self.cursor.at(Kind::End) {
            self.cursor.advance();
        }
        self.resume(start);
        StmtKind::Error
    }

    fn at_using(&self) -> bool {
        let mut words = [&b"using"[..], b"namespace", b"std"].into_iter().enumerate();
        words.all(|(ahead, word)| self.file.slice(self.cursor.nth(ahead).span) == word)
    }

    /// simple = declaration | [ expression ] ";"
    fn simple_statement(&mut self) -> Option<StmtKind> {
        if self.cursor.eat(Kind::Semicolon) {
            return Some(StmtKind::Empty);
        }
        if self.at_declaration() {
            return self.declaration();
        }
        let first = self.cursor.peek();
        let expr = self.expression()?;
        if !self.cursor.at(Kind::Semicolon)
            && first.kind == Kind::Name
            && !self.starts_line()
            && let Some(keyword) =
                closest(self.word(first.span), ["for", "if", "return", "switch", "while"])
        {
            let message = format!("`{}` does not start a statement", self.word(first.span));
            return self.fail(Diagnostic::error(first.span, message).suggest(Some(keyword)));
        }
        self.semicolon()?;
        Some(StmtKind::Expr(expr))
    }

    /// block = "{" statements "}"
    pub(super) fn braced_statements(&mut self) -> Option<EntityList<StmtId>> {
        let open = self.cursor.advance().span;
        let mut list = vec![];
        self.statements(&mut list);
        if !self.cursor.eat(Kind::RightBrace) {
            let error = self.cursor.expected(self.cursor.peek().span, "`}`");
            self.cursor.report(error.related(open, "this `{` is never closed"));
            self.is_balanced = false;
        }
        Some(EntityList::from_slice(&list, &mut self.tree.stmt_lists))
    }

    /// A function's block, which is a level of nesting only inside another function.
    pub(super) fn function_body(&mut self) -> Option<StmtId> {
        if std::mem::replace(&mut self.is_in_function, true) {
            return self.body();
        }
        let body = self.unnested_body();
        self.is_in_function = false;
        body
    }

    /// The statement under a header: one level of nesting, whether it has braces or not.
    fn body(&mut self) -> Option<StmtId> {
        self.nested(Self::unnested_body)
    }

    fn unnested_body(&mut self) -> Option<StmtId> {
        Some(self.recovering(match self.kind() {
            Kind::LeftBrace => |parser| parser.braced_statements().map(StmtKind::Block),
            _ => Self::statement,
        }))
    }

    /// KEYWORD "(" expression ")"
    fn keyword_and_condition(&mut self) -> ExprId {
        self.cursor.advance();
        let start = self.cursor.peek().span;
        self.header(Self::expression).unwrap_or_else(|| self.node(ExprKind::Error, start))
    }

    /// if = "if" "(" expression ")" statement [ "else" statement ]
    ///
    /// A chain of `else if` is taken in a loop, since it is not nesting.
    fn if_statement(&mut self) -> Option<StmtKind> {
        let mut earlier_arms = vec![];
        loop {
            let start = self.cursor.peek().span;
            let condition = self.keyword_and_condition();
            let then = self.body()?;
            let has_else = self.cursor.eat(Kind::Else);
            if has_else && self.cursor.at(Kind::If) {
                earlier_arms.push((start, condition, then));
                continue;
            }
            let otherwise = if has_else { Some(self.body()?) } else { None };
            let mut last = (start, StmtKind::If { condition, then, otherwise });
            for (start, condition, then) in earlier_arms.into_iter().rev() {
                let otherwise = Some(self.statement_node(last.1, last.0));
                last = (start, StmtKind::If { condition, then, otherwise });
            }
            return Some(last.1);
        }
    }

    /// do = "do" statement "while" "(" expression ")" ";"
    fn do_statement(&mut self) -> Option<StmtKind> {
        self.cursor.advance();
        let body = self.body()?;
        if !self.cursor.at(Kind::While) {
            return self.expected("`while`");
        }
        let condition = self.keyword_and_condition();
        self.semicolon()?;
        Some(StmtKind::DoWhile { body, condition })
    }

    /// for = "for" "(" for_header ")" statement
    fn for_statement(&mut self) -> Option<StmtKind> {
        let keyword = self.cursor.advance().span;
        let header = self.header(Self::for_header).unwrap_or_else(|| {
            let start = self.statement_node(StmtKind::Error, keyword);
            ForHeader::Counted { start, condition: None, step: None }
        });
        let body = self.body()?;
        Some(match header {
            ForHeader::Counted { start, condition, step } => {
                StmtKind::For { start, condition, step, body }
            }
            ForHeader::Each { variable, range } => StmtKind::ForEach { variable, range, body },
        })
    }

    /// for_header = type declarator ":" expression
    ///            | ( type declarators | [ expression ] ";" ) [ expression ] ";" [ expression ]
    fn for_header(&mut self) -> Option<ForHeader> {
        let first = self.cursor.peek().span;
        let start = if self.at_declaration() {
            let spec = self.type_spec()?;
            let variable = self.declarator(spec)?;
            let declarator = self.tree[variable];
            let is_bare = declarator.sizes.is_empty() && declarator.initialiser.is_none();
            if is_bare && self.cursor.eat(Kind::Colon) {
                return Some(ForHeader::Each { variable, range: self.expression()? });
            }
            self.declarators(variable)?
        } else {
            self.simple_statement()?
        };
        let start = self.statement_node(start, first);
        let condition =
            if self.cursor.at(Kind::Semicolon) { None } else { Some(self.expression()?) };
        self.expect(Kind::Semicolon)?;
        let step = if self.cursor.at(Kind::RightParen) { None } else { Some(self.expression()?) };
        Some(ForHeader::Counted { start, condition, step })
    }

    /// return = "return" [ initialiser | expression ] ";"
    fn return_statement(&mut self) -> Option<StmtKind> {
        self.cursor.advance();
        let value = match self.kind() {
            Kind::Semicolon | Kind::RightBrace => None,
            Kind::LeftBrace => Some(self.initialiser()?),
            _ => Some(self.expression()?),
        };
        self.semicolon()?;
        Some(StmtKind::Return(value))
    }
}
