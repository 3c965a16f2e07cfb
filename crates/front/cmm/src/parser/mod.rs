//! Tokens to a tree, by recursive descent.
//!
//! A function that meets a mistake reports it and gives `None`, which travels up to the nearest
//! header or statement. That skips to its own end, and parsing goes on from there.

mod declarations;
mod expressions;
mod recovery;
mod statements;

use cranelift_entity::EntityList;
use lectern_source::{
    Cursor, Diagnostic, Diagnostics, Ident, Name, SourceFile, Span, Token, TokenKind, with_stack,
};
use rustc_hash::FxHashSet;

use crate::ast::Tree;
use crate::lexer::Kind;

/// The tree, and whether its blocks are as the author meant them, so that it is worth checking.
pub(crate) fn parse(
    file: &SourceFile,
    tokens: &[Token<Kind>],
    diagnostics: &mut Diagnostics,
) -> (Tree, bool) {
    let mut parser = Parser {
        file,
        tokens,
        cursor: Cursor::new(tokens),
        tree: Tree::for_tokens(tokens.len()),
        diagnostics,
        struct_names: FxHashSet::default(),
        declared_names: FxHashSet::default(),
        words_used_as_names: vec![],
        is_balanced: true,
        is_in_function: false,
    };
    parser.program();
    let Parser { cursor, tree, is_balanced, diagnostics, .. } = parser;
    let is_whole = is_balanced && !cursor.gave_up();
    diagnostics.extend(cursor.into_errors());
    (tree, is_whole)
}

struct Parser<'a> {
    file: &'a SourceFile,
    tokens: &'a [Token<Kind>],
    cursor: Cursor<'a, Kind>,
    tree: Tree,
    /// For what does not upset the parse, such as a bad literal.
    diagnostics: &'a mut Diagnostics,
    struct_names: FxHashSet<Name>,
    declared_names: FxHashSet<Name>,
    /// Those of the superset's keywords that the program has declared as names.
    words_used_as_names: Vec<Kind>,
    is_balanced: bool,
    is_in_function: bool,
}

impl<'a> Parser<'a> {
    /// program = { statement }
    ///
    /// The checker decides which statements may stand outside a function.
    fn program(&mut self) {
        let mut items = vec![];
        loop {
            self.statements(&mut items);
            if self.cursor.at(Kind::End) {
                break;
            }
            let brace = self.cursor.advance().span;
            self.cursor.report(Diagnostic::error(brace, "this `}` closes nothing"));
            self.cursor.recovered();
            self.is_balanced = false;
        }
        self.tree.items = EntityList::from_slice(&items, &mut self.tree.stmt_lists);
    }

    fn kind(&self) -> Kind {
        self.cursor.peek().kind
    }

    fn kind_at(&self, ahead: usize) -> Kind {
        self.cursor.nth(ahead).kind
    }

    /// The text of a name or a number.
    fn word(&self, span: Span) -> &'a str {
        str::from_utf8(self.file.slice(span)).expect("names and numbers are ASCII")
    }

    fn intern(&mut self, span: Span) -> Name {
        let word = self.word(span);
        self.tree.names.intern(word)
    }

    fn starts_line(&self) -> bool {
        let line = |span| self.file.locate(span).line;
        line(self.cursor.peek().span) > line(self.cursor.previous().span)
    }

    /// Parses one level deeper.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        if !self.cursor.enter() {
            return None;
        }
        let parsed = with_stack(|| parse(self));
        self.cursor.leave();
        parsed
    }

    /// A name that is being declared.
    fn new_name(&mut self) -> Option<Ident> {
        let Token { kind, span } = self.cursor.peek();
        if kind.is_reserved() && !self.starts_line() {
            let message = format!("{} is a keyword, so it cannot be a name", kind.describe());
            return self.fail(Diagnostic::error(span, message).help("choose another name"));
        }
        if kind == Kind::Star {
            return self.no_pointers();
        }
        if !kind.is_name() {
            return self.expected("a name");
        }
        if kind != Kind::Name && !self.words_used_as_names.contains(&kind) {
            self.words_used_as_names.push(kind);
        }
        self.cursor.advance();
        let name = self.intern(span);
        self.declared_names.insert(name);
        Some(Ident { name, span })
    }
}
