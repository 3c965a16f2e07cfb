//! Recursive descent over classes and features, and recovery from errors.
//!
//! A rule that fails records its error and returns [`Failed`], which travels up to the nearest
//! list of items that end in `;`.

mod expressions;
mod fragment;

use lectern_source::{Cursor, Ident, Name, Span, Token};

use crate::ast::{Attribute, Class, Declaration, ExprId, Feature, Method, Tree, VariableId};
use crate::lexer::Kind;

/// An error is taken for an effect of the previous one until this many tokens have been accepted.
const SETTLING_TOKENS: usize = 3;

/// Where parsing resumes after an error.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Recovery {
    /// After the faulty item, whose end is found by matching brackets.
    Balanced,
    /// At the very next token that may end the item, as with an LR parser's error productions.
    Panic,
}

#[derive(Clone, Copy, Debug)]
pub struct SyntaxError {
    /// The index of the first token that cannot continue the program.
    pub token: usize,
    pub wanted: Wanted,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wanted {
    Token(Kind),
    TypeName,
    ObjectName,
    Feature,
    Expression,
    /// Anything but a second comparison.
    EndOfComparison,
    LessNesting,
}

/// Adds the classes in `tokens` to the tree. With [`Recovery::Balanced`], those are the ones that
/// came through, less their faulty features; otherwise errors leave the tree of no use.
pub fn parse(tokens: &[Token<Kind>], tree: &mut Tree, recovery: Recovery) -> Vec<SyntaxError> {
    let mut parser = Parser::new(tokens, tree, recovery);
    parser.program();
    parser.errors
}

/// As [`parse`], for features or expressions with no class around them. They become a class `Main`
/// that inherits IO, and the expressions its method `fragment`.
pub(crate) fn parse_fragment(tokens: &[Token<Kind>], tree: &mut Tree) -> Vec<SyntaxError> {
    let mut parser = Parser::new(tokens, tree, Recovery::Balanced);
    if let Ok(class) = parser.fragment() {
        parser.tree.classes.push(class);
    }
    parser.errors
}

struct Failed;
type Parsed<T> = Result<T, Failed>;

struct Parser<'a> {
    tokens: &'a [Token<Kind>],
    cursor: Cursor<'a, Kind>,
    tree: &'a mut Tree,
    object: Name,
    this: Name,
    recovery: Recovery,
    errors: Vec<SyntaxError>,
    /// How many errors there were, with those that did not count.
    failures: usize,
    /// The position of the first token at which an error counts again.
    quiet_until: usize,
    /// How many `{` and `case` are open in this class.
    open: i32,
    /// Whether those all close, once an error has raised the question.
    is_balanced: Option<bool>,
}

impl<'a> Parser<'a> {
    fn new(tokens: &'a [Token<Kind>], tree: &'a mut Tree, recovery: Recovery) -> Parser<'a> {
        tree.exprs.reserve(tokens.len() / 2);
        Parser {
            tokens,
            cursor: Cursor::new(tokens),
            object: tree.symbols.name("Object"),
            this: tree.symbols.name("self"),
            tree,
            recovery,
            errors: vec![],
            failures: 0,
            quiet_until: 0,
            open: 0,
            is_balanced: None,
        }
    }

    /// program = (class ";")+
    fn program(&mut self) {
        loop {
            (self.open, self.is_balanced) = (0, None);
            let start = self.cursor.position();
            match self.terminated(Self::class) {
                Ok(class) => self.tree.classes.push(class),
                Err(Failed) if self.recovery == Recovery::Panic => {
                    let _ = self.skip_past(&[Kind::Semicolon]);
                }
                Err(Failed) => {
                    self.skip_to_class();
                    self.skip_names_since(start);
                }
            }
            if self.cursor.at(Kind::End) {
                return;
            }
        }
    }

    /// class = "class" TYPE ["inherits" TYPE] "{" (feature ";")* "}"
    fn class(&mut self) -> Parsed<Class> {
        let start = self.expect(Kind::Class)?;
        let name = self.type_name()?;
        let parent = match self.cursor.eat(Kind::Inherits) {
            true => self.type_name()?,
            false => Ident { name: self.object, span: name.span },
        };
        self.expect(Kind::LeftBrace)?;
        let features = match self.cursor.at(Kind::RightBrace) {
            true => vec![],
            false => self.items(Kind::RightBrace, Self::sound_feature)?,
        };
        let end = self.expect(Kind::RightBrace)?;
        Ok(Class { name, parent, features, span: start.to(end) })
    }

    /// A feature that has lost a statement or a branch might have another type, so it goes whole.
    fn sound_feature(&mut self) -> Parsed<Feature> {
        let failures = self.failures;
        let feature = self.feature()?;
        let is_sound = self.failures == failures || self.recovery == Recovery::Panic;
        if is_sound { Ok(feature) } else { Err(Failed) }
    }

    /// feature = ID formals ":" TYPE "{" expr "}" | ID ":" TYPE ["<-" expr]
    fn feature(&mut self) -> Parsed<Feature> {
        if !matches!(self.cursor.peek().kind, Kind::ObjectName(_)) {
            return self.fail(Wanted::Feature);
        }
        if self.cursor.nth(1).kind != Kind::LeftParen {
            let (declared, init) = (self.declaration()?, self.initializer()?);
            return Ok(Feature::Attribute(Attribute { declared, init }));
        }
        let name = self.object_name()?;
        let formals = match self.parenthesized(Self::variable) {
            Err(Failed) if self.recovery == Recovery::Panic => {
                self.skip_past(&[Kind::RightParen]).map(|_| vec![])?
            }
            formals => formals?,
        };
        self.expect(Kind::Colon)?;
        let result = self.type_name()?;
        self.expect(Kind::LeftBrace)?;
        let body = self.expr()?;
        self.expect(Kind::RightBrace)?;
        Ok(Feature::Method(Method { name, formals, result, body }))
    }

    /// declaration = ID ":" TYPE
    fn declaration(&mut self) -> Parsed<Declaration> {
        let name = self.object_name()?;
        self.expect(Kind::Colon)?;
        Ok(Declaration { name, ty: self.type_name()? })
    }

    fn variable(&mut self) -> Parsed<VariableId> {
        let declaration = self.declaration()?;
        Ok(self.tree.variables.push(declaration))
    }

    /// initializer = ["<-" expr]
    fn initializer(&mut self) -> Parsed<Option<ExprId>> {
        self.cursor.eat(Kind::Assign).then(|| self.expr()).transpose()
    }

    /// "(" [item ("," item)*] ")"
    fn parenthesized<T>(&mut self, item: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        self.expect(Kind::LeftParen)?;
        let mut items = vec![];
        let mut has_more = !self.cursor.at(Kind::RightParen);
        while has_more {
            items.push(item(self)?);
            has_more = self.cursor.eat(Kind::Comma);
        }
        self.expect(Kind::RightParen)?;
        Ok(items)
    }

    /// (item ";")+, up to the token that closes the list.
    fn items<T>(&mut self, closer: Kind, item: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let (mut items, level) = (vec![], self.open);
        loop {
            let start = self.cursor.position();
            match self.terminated(&item) {
                Ok(item) => items.push(item),
                Err(Failed) => {
                    self.skip_item(level, closer)?;
                    // One bracket deep, the items are features.
                    if level == 1 {
                        self.skip_names_since(start);
                    }
                }
            }
            if self.cursor.at(closer) {
                return Ok(items);
            }
        }
    }

    fn terminated<T>(&mut self, item: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let item = item(self)?;
        self.expect(Kind::Semicolon)?;
        Ok(item)
    }

    // Single tokens.

    fn advance(&mut self) -> Token<Kind> {
        let token = self.cursor.advance();
        self.open += depth_change(token.kind);
        token
    }

    fn expect(&mut self, kind: Kind) -> Parsed<Span> {
        if self.cursor.at(kind) { Ok(self.advance().span) } else { self.fail(Wanted::Token(kind)) }
    }

    fn type_name(&mut self) -> Parsed<Ident> {
        match self.cursor.peek().kind {
            Kind::TypeName(name) => Ok(Ident { name, span: self.advance().span }),
            _ => self.fail(Wanted::TypeName),
        }
    }

    fn object_name(&mut self) -> Parsed<Ident> {
        match self.cursor.peek().kind {
            Kind::ObjectName(name) => Ok(Ident { name, span: self.advance().span }),
            _ => self.fail(Wanted::ObjectName),
        }
    }

    // Errors.

    #[cold]
    fn fail<T>(&mut self, wanted: Wanted) -> Parsed<T> {
        self.failures += 1;
        let token = self.cursor.position();
        if token >= self.quiet_until {
            self.errors.push(SyntaxError { token, wanted });
        }
        Err(Failed)
    }

    fn skip_names_since(&mut self, start: usize) {
        for token in &self.tokens[start..self.cursor.position()] {
            if let Kind::ObjectName(name) | Kind::TypeName(name) = token.kind {
                self.tree.skipped_names.insert(name);
            }
        }
    }

    /// Skips the rest of a faulty item of a list that lies `level` brackets deep. It fails if the
    /// list cannot go on.
    fn skip_item(&mut self, level: i32, closer: Kind) -> Parsed<()> {
        if self.recovery == Recovery::Panic {
            return self.skip_past(&[Kind::Semicolon]).map(drop);
        }
        // With a bracket missing, there is no telling where anything in this class ends.
        if !self.class_is_balanced() {
            return Err(Failed);
        }
        loop {
            let kind = self.cursor.peek().kind;
            if self.open + depth_change(kind) < level || matches!(kind, Kind::Class | Kind::End) {
                self.quiet_until = self.cursor.position() + SETTLING_TOKENS;
                return if kind == closer { Ok(()) } else { Err(Failed) };
            }
            self.advance();
            if kind == Kind::Semicolon && self.open == level {
                self.quiet_until = self.cursor.position() + 1;
                return Ok(());
            }
        }
    }

    fn class_is_balanced(&mut self) -> bool {
        let rest = (0..).map(|ahead| self.cursor.nth(ahead).kind);
        let rest = rest.take_while(|kind| !matches!(kind, Kind::Class | Kind::End));
        *self
            .is_balanced
            .get_or_insert_with(|| self.open + rest.map(depth_change).sum::<i32>() == 0)
    }

    fn skip_to_class(&mut self) {
        while !matches!(self.cursor.peek().kind, Kind::Class | Kind::End) {
            self.advance();
        }
        self.quiet_until = self.cursor.position();
    }

    /// Drops tokens until it can accept one of these.
    fn skip_past(&mut self, ends: &[Kind]) -> Parsed<Kind> {
        while !ends.contains(&self.cursor.peek().kind) {
            if self.advance().kind == Kind::End {
                return Err(Failed);
            }
        }
        self.quiet_until = self.cursor.position() + SETTLING_TOKENS;
        Ok(self.advance().kind)
    }
}

fn depth_change(kind: Kind) -> i32 {
    match kind {
        Kind::LeftBrace | Kind::Case => 1,
        Kind::RightBrace | Kind::Esac => -1,
        _ => 0,
    }
}
