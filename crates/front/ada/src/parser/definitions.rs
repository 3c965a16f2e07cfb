//! Type definitions.

use lectern_source::{Ident, Span};

use super::Parser;
use crate::ast::{Components, Definition, DefinitionId, DefinitionKind, Objects, VariantPart};
use crate::lexer::Kind;

impl Parser<'_> {
    pub(super) fn push_definition(&mut self, kind: DefinitionKind, start: Span) -> DefinitionId {
        let span = self.cursor.since(start);
        self.tree.definitions.push(Definition { kind, span })
    }

    /// The type of an object or a component. The core may define only an array in place.
    pub(super) fn object_definition(&mut self) -> DefinitionId {
        let start = self.span();
        match self.kind() {
            Kind::Array => self.type_definition(),
            Kind::LeftParen | Kind::Record | Kind::Access if !self.is_core() => {
                self.type_definition()
            }
            _ => {
                let subtype = self.subtype();
                self.push_definition(DefinitionKind::Subtype(subtype), start)
            }
        }
    }

    pub(super) fn type_definition(&mut self) -> DefinitionId {
        let start = self.span();
        let kind = self.nested(Self::definition_kind).unwrap_or(DefinitionKind::Incomplete);
        self.push_definition(kind, start)
    }

    fn definition_kind(&mut self) -> DefinitionKind {
        let start = self.span();
        let feature = match (self.kind(), self.kind_at(1)) {
            (Kind::Limited, _) => Some("a limited type"),
            (Kind::Tagged | Kind::Abstract, _) => Some("a tagged type"),
            (Kind::Mod, _) => Some("a modular type"),
            (Kind::Delta, _) => Some("a fixed-point type"),
            (Kind::Access, Kind::All | Kind::Constant) => Some("a general access type"),
            (Kind::Access, Kind::Procedure | Kind::Function) => Some("access to a subprogram"),
            (Kind::Name, Kind::Name) if !self.is_core() => Some("a derived type"),
            _ => None,
        };
        if let Some(feature) = feature {
            self.refuse_declaration(feature);
        }
        if self.eat(Kind::LeftParen) {
            let literals = self.list(Kind::Comma, Self::enumeration_literal);
            self.expect(Kind::RightParen);
            DefinitionKind::Enumeration(literals)
        } else if self.eat(Kind::Range) {
            self.core_only(start, "a new integer type");
            DefinitionKind::Integer(self.range())
        } else if self.eat(Kind::Digits) {
            let digits = self.expr();
            DefinitionKind::Float { digits, range: self.eat(Kind::Range).then(|| self.range()) }
        } else if self.eat(Kind::New) {
            DefinitionKind::Derived(self.subtype())
        } else if self.eat(Kind::Access) {
            DefinitionKind::Access(self.subtype())
        } else if self.eat(Kind::Array) {
            self.expect(Kind::LeftParen);
            let indices = self.list(Kind::Comma, Self::range);
            self.expect(Kind::RightParen);
            self.expect(Kind::Of);
            DefinitionKind::Array { indices, component: self.object_definition() }
        } else if self.eat(Kind::Record) {
            let components = self.components();
            self.end(start, Some(Kind::Record));
            DefinitionKind::Record(components)
        } else if self.eat(Kind::Null) {
            self.expect(Kind::Record);
            DefinitionKind::Record(Components::default())
        } else if self.eat(Kind::Private) {
            DefinitionKind::Private
        } else {
            let help = "`subtype` gives a new name or a narrower range to an existing type";
            self.report(self.expected("a type definition").help(help));
            DefinitionKind::Incomplete
        }
    }

    fn enumeration_literal(&mut self) -> Ident {
        if self.at(Kind::Character) { self.take_ident() } else { self.identifier() }
    }

    /// components = {ids ":" type [":=" expr] ";"} [variant_part] | "null" ";"
    fn components(&mut self) -> Components {
        let mut components = Components::default();
        loop {
            match self.kind() {
                Kind::Pragma => self.pragma(),
                Kind::Null => {
                    self.cursor.advance();
                    self.terminator();
                }
                Kind::Name => {
                    let names = self.list(Kind::Comma, Self::identifier);
                    self.expect(Kind::Colon);
                    let definition = self.object_definition();
                    components.fields.push(Objects {
                        names,
                        definition,
                        value: self.initial_value(),
                    });
                    self.is_damaged |= !self.terminator();
                }
                Kind::Case => {
                    components.variant = self.nested(Self::variant_part).map(Box::new);
                    return components;
                }
                _ => return components,
            }
        }
    }

    /// variant_part = "case" id ":" name "is" {"when" expr "=>" components} "end" "case" ";"
    fn variant_part(&mut self) -> VariantPart {
        if self.is_core() {
            self.abandon(self.unsupported("a variant part"));
        }
        let start = self.cursor.advance().span;
        let tag = self.identifier();
        self.expect(Kind::Colon);
        let mark = self.name();
        self.expect_landmark(Kind::Is);
        let mut arms = vec![];
        while self.eat(Kind::When) {
            let choice = self.expr();
            self.expect_landmark(Kind::Arrow);
            arms.push((choice, self.components()));
        }
        self.end(start, Some(Kind::Case));
        self.terminator();
        VariantPart { tag, mark, arms }
    }
}
