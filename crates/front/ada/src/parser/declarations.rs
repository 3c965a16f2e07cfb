//! Declarations of objects, subprograms and packages.

use lectern_source::{Diagnostic, Ident, Span};

use super::Parser;
use crate::ast::{
    Decl, DeclId, DeclKind, Definition, DefinitionKind, ExprId, Heading, Mode, Objects, Package,
};
use crate::lexer::Kind;

impl Parser<'_> {
    pub(super) fn at_declaration(&self) -> bool {
        use Kind::*;
        match (self.kind(), self.kind_at(1)) {
            (Name, Colon) => !matches!(self.kind_at(2), Loop | While | For | Declare | Begin),
            (Name, Comma) => true,
            (kind, _) => matches!(
                kind,
                Type | Subtype | Procedure | Function | Package | Use | Generic | Task | Protected
            ),
        }
    }

    pub(super) fn declarations(&mut self) -> Vec<DeclId> {
        let mut decls = vec![];
        loop {
            // Anything else that starts with a name is taken for a statement after a lost `begin`.
            let is_flawed =
                self.at(Kind::Name) && matches!(self.kind_at(1), Kind::Name | Kind::Constant);
            if self.at(Kind::For) && matches!(self.kind_at(2), Kind::Tick | Kind::Use) {
                self.refuse_declaration("a representation clause");
                self.terminator();
            } else if self.core_word(self.cursor.peek()) == Some(Kind::Generic)
                && !matches!(self.kind_at(1), Kind::Colon | Kind::Comma)
            {
                self.abandon(self.unsupported("a generic unit"));
            } else if self.at_declaration() || self.at(Kind::Pragma) || is_flawed {
                decls.extend(self.nested(Self::declaration).flatten());
            } else {
                return decls;
            }
        }
    }

    pub(super) fn declaration(&mut self) -> Option<DeclId> {
        let start = self.span();
        let kind = match self.kind() {
            Kind::Pragma => {
                self.pragma();
                return None;
            }
            Kind::Generic | Kind::Task | Kind::Protected => {
                let feature = if self.at(Kind::Generic) { "a generic unit" } else { "tasking" };
                self.abandon(self.unsupported(feature));
                return None;
            }
            Kind::Procedure | Kind::Function => self.subprogram(),
            Kind::Package => self.package(),
            _ => {
                let (kind, names) = self.declaration_up_to_semicolon();
                return Some(self.simple_declaration(kind, names, start));
            }
        };
        let span = self.cursor.since(start);
        Some(self.tree.decls.push(Decl { kind, span }))
    }

    /// Ends a declaration. If it is flawed its names are kept, so that their uses raise no error.
    pub(super) fn simple_declaration(
        &mut self,
        kind: DeclKind,
        names: Vec<Ident>,
        start: Span,
    ) -> DeclId {
        let is_sound = self.terminator();
        self.is_damaged |= !is_sound && !matches!(kind, DeclKind::Objects { .. });
        let kind = if is_sound { kind } else { DeclKind::Error(names) };
        let span = self.cursor.since(start);
        self.tree.decls.push(Decl { kind, span })
    }

    fn declaration_up_to_semicolon(&mut self) -> (DeclKind, Vec<Ident>) {
        let start = self.span();
        if self.eat(Kind::Use) {
            if matches!(self.kind(), Kind::Type | Kind::All) {
                self.report(self.unsupported("`use type`"));
                self.cursor.advance();
            }
            (DeclKind::Use(self.list(Kind::Comma, Self::name)), vec![])
        } else if self.eat(Kind::Subtype) {
            let name = self.identifier();
            self.expect(Kind::Is);
            (DeclKind::Subtype(name, self.subtype()), vec![name])
        } else if self.eat(Kind::Type) {
            let name = self.identifier();
            if self.at(Kind::LeftParen) {
                self.refuse_declaration("a discriminant");
            }
            let definition = if self.at(Kind::Semicolon) {
                self.push_definition(DefinitionKind::Incomplete, start)
            } else {
                self.expect(Kind::Is);
                self.type_definition()
            };
            (DeclKind::Type(name, definition), vec![name])
        } else {
            let names = self.list(Kind::Comma, Self::identifier);
            self.is_damaged |= !self.expect(Kind::Colon);
            (self.objects(names.clone()), names)
        }
    }

    /// ids ":" ("exception" | "constant" ":=" expr | ["constant"] type [":=" expr | "renames" name])
    fn objects(&mut self, names: Vec<Ident>) -> DeclKind {
        if self.eat(Kind::Exception) {
            if self.at(Kind::Renames) {
                self.report(self.unsupported("renaming an exception"));
            }
            return DeclKind::Exceptions(names);
        }
        let is_constant = self.eat(Kind::Constant);
        if is_constant && self.eat(Kind::Assign) {
            self.core_only(names[0].span, "a constant without a type");
            return DeclKind::Numbers(names, self.expr());
        }
        let definition = self.object_definition();
        if let (&[name], false) = (&names[..], is_constant)
            && let Definition { kind: DefinitionKind::Subtype(mark), .. } =
                self.tree.definitions[definition]
            && self.eat(Kind::Renames)
        {
            return DeclKind::Renaming { name, mark, object: self.name() };
        }
        DeclKind::Objects {
            objects: Objects { names, definition, value: self.initial_value() },
            is_constant,
        }
    }

    /// [":=" expr]
    pub(super) fn initial_value(&mut self) -> Option<ExprId> {
        if self.at(Kind::Equal) {
            self.report(self.expected("`:=`"));
        }
        self.eat(Kind::Assign).then(|| self.expr())
    }

    /// pragma = "pragma" id ["(" associations ")"] ";"
    pub(super) fn pragma(&mut self) {
        self.cursor.advance();
        self.name();
        self.terminator();
    }

    /// heading ";" | heading "is" block [designator] ";"
    fn subprogram(&mut self) -> DeclKind {
        let start = self.span();
        let heading = self.heading();
        let feature = match (self.kind(), self.kind_at(1)) {
            (Kind::Renames, _) => Some("renaming a subprogram"),
            (Kind::With, _) => Some("an aspect"),
            (Kind::Is, Kind::New) => Some("a generic instantiation"),
            (Kind::Is, Kind::Separate) => Some("`separate`"),
            (Kind::Is, Kind::LeftParen) => Some("an expression function"),
            (Kind::Is, Kind::Null | Kind::Abstract) => Some("a null or abstract subprogram"),
            _ => None,
        };
        if let Some(feature) = feature {
            // A body may follow an aspect.
            match self.at(Kind::With) {
                true => self.abandon(self.unsupported(feature)),
                false => self.refuse_declaration(feature),
            }
        }
        if !self.cursor.is_recovering() && self.eat(Kind::Semicolon) {
            return DeclKind::Subprogram(heading, None);
        }
        self.expect_landmark(Kind::Is);
        if self.cursor.previous().kind == Kind::Semicolon {
            return DeclKind::Subprogram(heading, None);
        }
        let body = self.block(start, true);
        self.closing_name(Some(heading.name), false);
        DeclKind::Subprogram(heading, Some(body))
    }

    /// heading = "procedure" id [formals] | "function" designator [formals] "return" subtype
    fn heading(&mut self) -> Heading {
        let is_function = self.cursor.advance().kind == Kind::Function;
        let name = self.designator();
        let mut formals = vec![];
        if self.at(Kind::Dot) {
            self.abandon(self.unsupported("a child unit"));
        }
        if self.eat(Kind::LeftParen) {
            if self.at(Kind::RightParen) {
                let message = "a subprogram with no parameters is declared without parentheses";
                self.report(Diagnostic::error(self.span(), message));
            }
            formals = self.list(Kind::Semicolon, Self::formal);
            if !self.cursor.is_recovering() {
                self.expect(Kind::RightParen);
            }
            while self.cursor.is_recovering()
                && !matches!(
                    self.kind(),
                    Kind::RightParen | Kind::Is | Kind::Begin | Kind::EndOfFile
                )
            {
                self.cursor.advance();
            }
        }
        let has_result = is_function && !(self.at(Kind::Is) && self.kind_at(1) == Kind::New);
        let result = (has_result && self.expect(Kind::Return)).then(|| self.subtype());
        Heading { name, formals, result }
    }

    /// formal = ids ":" ["in"] ["out"] subtype [":=" expr]
    fn formal(&mut self) -> (Mode, Objects) {
        let names = self.list(Kind::Comma, Self::identifier);
        self.expect(Kind::Colon);
        let mode = match (self.eat(Kind::In), self.eat(Kind::Out)) {
            (true, true) => Mode::InOut,
            (false, true) => Mode::Out,
            (_, false) => Mode::In,
        };
        let start = self.span();
        let subtype = self.subtype();
        let definition = self.push_definition(DefinitionKind::Subtype(subtype), start);
        if self.at(Kind::Assign) {
            self.core_only(self.span(), "a default parameter");
        }
        (mode, Objects { names, definition, value: self.initial_value() })
    }

    /// "package" id "is" {declaration} ["private" {declaration}] ["body" body] "end" [id] ";"
    /// | "package" "body" id "is" body "end" [id] ";" | "package" id "renames" name ";"
    fn package(&mut self) -> DeclKind {
        let start = self.cursor.advance().span;
        let is_body = self.eat(Kind::Body);
        let name = self.identifier();
        if !is_body && self.eat(Kind::Renames) {
            let renamed = self.name();
            self.is_damaged |= !self.terminator();
            return DeclKind::PackageRenaming(name, renamed);
        }
        self.expect_landmark(Kind::Is);
        if let Kind::New | Kind::Separate = self.kind() {
            let feature = if self.at(Kind::New) { "a generic instantiation" } else { "`separate`" };
            self.refuse_declaration(feature);
            self.terminator();
            return DeclKind::Error(vec![name]);
        }
        let visible = (!is_body).then(|| self.declarations());
        let private =
            if !is_body && self.eat(Kind::Private) { self.declarations() } else { vec![] };
        let has_body = is_body || !self.is_core() && self.eat(Kind::Body);
        let body = has_body.then(|| self.block(start, false));
        if !has_body {
            self.end(start, None);
        }
        self.closing_name(Some(name), false);
        DeclKind::Package(Box::new(Package { name, visible, private, body }))
    }
}
