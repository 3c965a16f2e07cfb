//! Declarations of variables, functions and structs.

use cranelift_entity::EntityList;
use lectern_source::{Diagnostic, Ident, Span};
use smallvec::SmallVec;

use super::Parser;
use crate::ast::{Declarator, ExprId, ExprKind, Function, StmtKind, TypeName, TypeSpec, VarId};
use crate::foreign;
use crate::lexer::Kind;
use crate::types::Ty;

impl Parser<'_> {
    pub(super) fn at_declaration(&self) -> bool {
        let next = self.kind_at(1);
        match self.kind() {
            Kind::Const | Kind::Struct => next.is_type() || next.is_name(),
            Kind::Name if next.is_name() => true,
            // Only a struct's name tells `a & b;` from a reference.
            Kind::Name if matches!(next, Kind::Ampersand | Kind::Star) => {
                let name = self.tree.names.get(self.word(self.cursor.peek().span));
                name.is_some_and(|name| self.struct_names.contains(&name))
            }
            Kind::Name => next.is_type(),
            kind => kind.is_type(),
        }
    }

    /// type_name = "auto" | "void" | "bool" | "char" | "int" | "long" [ "long" ] [ "int" ]
    ///           | "float" | "double" | "string" | [ "struct" ] NAME
    pub(super) fn type_name(&mut self) -> Option<TypeName> {
        let ty = match self.kind() {
            Kind::Void => Ty::VOID,
            Kind::Bool => Ty::BOOL,
            Kind::Char => Ty::CHAR,
            Kind::Int => Ty::INT,
            Kind::Long => Ty::LONG,
            Kind::Float => Ty::FLOAT,
            Kind::Double => Ty::DOUBLE,
            Kind::String => Ty::STRING,
            Kind::Auto => {
                self.cursor.advance();
                return Some(TypeName::Auto);
            }
            Kind::Name if self.kind_at(1).is_type() => {
                let span = self.cursor.advance().span;
                self.diagnostics.push(foreign::refusal(self.word(span), span));
                // What a `typedef` declares is no variable, so its uses must not be judged as such.
                if self.word(span) == "typedef" {
                    self.cursor.fail_silently();
                    return None;
                }
                return self.nested(Self::type_name);
            }
            Kind::Name if let Some(error) = self.foreign_word(self.cursor.peek()) => {
                return self.fail(error);
            }
            Kind::Name | Kind::Struct => {
                self.cursor.eat(Kind::Struct);
                return Some(TypeName::Named(self.new_name()?.name));
            }
            _ => return self.expected("a type"),
        };
        let start = self.cursor.advance().span;
        if ty == Ty::LONG && self.cursor.eat(Kind::Double) {
            self.diagnostics.push(foreign::refusal("long double", self.cursor.since(start)));
            return Some(TypeName::BuiltIn(Ty::DOUBLE));
        }
        if ty == Ty::LONG {
            self.cursor.eat(Kind::Long);
            self.cursor.eat(Kind::Int);
        }
        Some(TypeName::BuiltIn(ty))
    }

    /// type = [ "const" ] type_name [ "const" ]
    pub(super) fn type_spec(&mut self) -> Option<TypeSpec> {
        let start = self.cursor.peek().span;
        let leads = self.cursor.eat(Kind::Const);
        let name = self.type_name()?;
        let may_follow = self.kind_at(1).is_name() || self.kind_at(1) == Kind::Ampersand;
        let follows = may_follow && self.cursor.eat(Kind::Const);
        Some(TypeSpec { name, is_const: leads || follows, span: self.cursor.since(start) })
    }

    /// declaration = struct | function | type declarators
    pub(super) fn declaration(&mut self) -> Option<StmtKind> {
        if self.cursor.at(Kind::Struct) && self.kind_at(2) == Kind::LeftBrace {
            return self.structure();
        }
        let spec = self.type_spec()?;
        if self.cursor.at(Kind::Ampersand) && self.kind_at(2) == Kind::LeftParen {
            let span = self.cursor.advance().span;
            self.diagnostics.push(Diagnostic::error(span, "a function cannot return a reference"));
        }
        if self.kind_at(1) == Kind::LeftParen {
            if matches!(self.kind_at(2), Kind::Number | Kind::Character | Kind::Text) {
                let message = "a variable cannot be initialised in parentheses";
                let error = Diagnostic::error(self.cursor.nth(1).span, message);
                return self.fail(error.help("write `=`, as in `int x = 3;`"));
            }
            return self.function(spec);
        }
        let first = self.declarator(spec)?;
        self.declarators(first)
    }

    /// declarators = declarator { "," declarator } ";"
    pub(super) fn declarators(&mut self, first: VarId) -> Option<StmtKind> {
        let mut all = SmallVec::<[VarId; 8]>::from_slice(&[first]);
        while self.cursor.eat(Kind::Comma) {
            all.push(self.declarator(self.tree[first].spec)?);
        }
        self.semicolon()?;
        Some(StmtKind::Declaration(EntityList::from_slice(&all, &mut self.tree.declarator_lists)))
    }

    /// declarator = [ "&" ] NAME sizes [ "=" initialiser | "{" initialisers "}" ]
    pub(super) fn declarator(&mut self, spec: TypeSpec) -> Option<VarId> {
        let start = self.cursor.peek().span;
        let is_reference = self.cursor.eat(Kind::Ampersand);
        let ident = self.new_name()?;
        let sizes = self.sizes(EntityList::new())?;
        let has_list = self.cursor.at(Kind::LeftBrace) && !self.starts_line();
        let initialiser = match has_list || self.cursor.eat(Kind::Equal) {
            true => Some(self.initialiser()?),
            false => None,
        };
        let span = self.cursor.since(start);
        let declarator = Declarator { spec, ident, is_reference, sizes, initialiser, span };
        Some(self.tree.declarators.push(declarator))
    }

    /// sizes = { "[" [ expression ] "]" }
    fn sizes(&mut self, mut sizes: EntityList<ExprId>) -> Option<EntityList<ExprId>> {
        if self.cursor.eat(Kind::LeftBracket) {
            let size = match self.cursor.at(Kind::RightBracket) {
                true => self.node(ExprKind::Omitted, self.cursor.previous().span),
                false => self.expression()?,
            };
            self.expect(Kind::RightBracket)?;
            sizes.push(size, &mut self.tree.expr_lists);
            return self.nested(|parser| parser.sizes(sizes));
        }
        Some(sizes)
    }

    /// function = type NAME "(" parameters ")" ( block | ";" )
    fn function(&mut self, result: TypeSpec) -> Option<StmtKind> {
        let ident = self.new_name()?;
        let params = self.header(Self::parameters);
        let body = if self.cursor.at(Kind::LeftBrace) {
            Some(self.function_body()?)
        } else if self.cursor.eat(Kind::Semicolon) || params.is_none() {
            None
        } else {
            return self.expected("`{` or `;`");
        };
        Some(StmtKind::Function(self.tree.functions.push(Function { result, ident, params, body })))
    }

    /// parameters = [ "void" | parameter { "," parameter } ]
    fn parameters(&mut self) -> Option<EntityList<VarId>> {
        let mut params = EntityList::new();
        if self.cursor.at(Kind::Void) && self.kind_at(1) == Kind::RightParen {
            self.cursor.advance();
        }
        let mut has_more = !self.cursor.at(Kind::RightParen);
        while has_more {
            params.push(self.parameter()?, &mut self.tree.declarator_lists);
            has_more = self.cursor.eat(Kind::Comma);
        }
        Some(params)
    }

    /// parameter = type sizes [ "&" ] [ NAME ] sizes
    fn parameter(&mut self) -> Option<VarId> {
        let spec = self.type_spec()?;
        let sizes = self.sizes(EntityList::new())?;
        let is_reference = self.cursor.eat(Kind::Ampersand);
        let is_type =
            !matches!(spec.name, TypeName::Named(name) if !self.struct_names.contains(&name));
        let ident = match self.kind() {
            Kind::Comma | Kind::RightParen if !is_type => {
                return self.fail(Diagnostic::error(spec.span, "this parameter needs a type"));
            }
            Kind::Comma | Kind::RightParen => self.no_name(spec.span),
            _ => self.new_name()?,
        };
        let (sizes, span) = (self.sizes(sizes)?, self.cursor.since(spec.span));
        let initialiser = None;
        let declarator = Declarator { spec, ident, is_reference, sizes, initialiser, span };
        Some(self.tree.declarators.push(declarator))
    }

    fn no_name(&mut self, span: Span) -> Ident {
        Ident { name: self.tree.names.intern(""), span }
    }

    /// struct = "struct" NAME "{" { declaration } "}" ( declarators | ";" )
    fn structure(&mut self) -> Option<StmtKind> {
        self.cursor.advance();
        let ident = self.new_name()?;
        self.struct_names.insert(ident.name);
        let fields = self.nested(Self::braced_statements)?;
        let start = self.cursor.peek().span;
        let variables = if self.kind().is_name() && !self.at_declaration() {
            let spec =
                TypeSpec { name: TypeName::Named(ident.name), is_const: false, span: ident.span };
            let first = self.declarator(spec)?;
            let kind = self.declarators(first)?;
            Some(self.statement_node(kind, start))
        } else {
            self.semicolon()?;
            None
        };
        Some(StmtKind::Struct { ident, fields, variables })
    }
}
