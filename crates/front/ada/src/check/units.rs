//! Subprograms and packages.

use lectern_source::{Diagnostic, Ident, Span, plural};
use smol_str::SmolStr;

use super::scopes::{EntityId, EntityKind, ScopeId};
use super::{Checker, Frame};
use crate::ast::{self, Heading, Mode, Op};
use crate::typed::{Body, Formal, Role, StmtKind, Subprogram, SubprogramId, TypeId};

impl Checker<'_> {
    /// All the text is the body of an implicit procedure. A main procedure declared there takes
    /// its place as what runs.
    pub(super) fn root(&mut self) {
        self.new_subprogram("ada_program".into(), Span::default(), vec![], TypeId::VOID);
        self.declare_standard();
        self.symbols.open(ScopeId::ROOT);
        let block = self.block(&self.tree.root);
        self.symbols.close();
        if let ([only], []) = (&block.decls[..], &block.stmts[..])
            && let StmtKind::Body(id) = self.program.stmts[*only].kind
            && let Subprogram { formals, result: TypeId::VOID, .. } = &self.program.subprograms[id]
            && formals.is_empty()
        {
            self.program.main = id;
        }
        self.program.subprograms[SubprogramId::ROOT].body = Body::Source(block);
    }

    pub(super) fn new_subprogram(
        &mut self,
        name: SmolStr,
        span: Span,
        formals: Vec<Formal>,
        result: TypeId,
    ) -> SubprogramId {
        let (parent, body) = (self.frame.subprogram, Body::Missing);
        let id = self.program.subprograms.next_key();
        formals.iter().for_each(|formal| self.program.objects[formal.object].owner = id);
        let subprogram = Subprogram {
            name,
            span,
            formals,
            result,
            parent,
            body,
            is_called: false,
            may_be_called_early: false,
        };
        self.program.subprograms.push(subprogram)
    }

    pub(super) fn subprogram(&mut self, heading: &Heading, body: Option<&ast::Block>, span: Span) {
        let (scope, id) = self.heading(heading);
        let (current, kind) = (self.symbols.current(), EntityKind::Subprogram(id));
        let forward =
            self.symbols.here(heading.name.name).find_map(|entity| match self.kind_of(entity) {
                other @ EntityKind::Subprogram(declared)
                    if body.is_some() && self.clash(kind, other) =>
                {
                    self.symbols.scopes[current]
                        .forward
                        .get(&declared)
                        .map(|&calls| (entity, declared, calls))
                }
                _ => None,
            });
        let (entity, id) = match forward {
            Some((entity, declared, calls)) => {
                self.symbols.scopes[current].forward.remove(&declared);
                self.program.subprograms[declared].may_be_called_early = calls != self.frame.calls;
                self.conform(entity, declared, id, scope);
                (entity, declared)
            }
            None => (self.declare(heading.name, kind), id),
        };
        let Some(body) = body else {
            self.symbols.scopes[current].forward.insert(id, self.frame.calls);
            return self.elaborate(StmtKind::Specification(id), span);
        };
        if self.frame.is_in_specification {
            self.error(heading.name.span, "a subprogram's body belongs in the package's body");
        }
        self.symbols.entities[entity].region = Some(scope);
        self.symbols.open(scope);
        let result = self.program.subprograms[id].result;
        for formal in self.program.subprograms[id].formals.clone() {
            self.require_complete(formal.ty, heading.name.span);
        }
        let outer = std::mem::replace(
            &mut self.frame,
            Frame { subprogram: id, result: Some(result), ..Frame::default() },
        );
        let block = self.block(body);
        if result != TypeId::VOID && !self.frame.has_return && !self.is_cut_off {
            let message =
                format!("the function `{}` has no `return`", self.spell(heading.name.span));
            self.error(heading.name.span, message);
        }
        self.frame = outer;
        self.symbols.close();
        self.program.subprograms[id].body = Body::Source(block);
        self.elaborate(StmtKind::Body(id), span);
    }

    /// Checks a heading in the scope that its body will have.
    fn heading(&mut self, heading: &Heading) -> (ScopeId, SubprogramId) {
        let scope = self.open_named(heading.name.span);
        let (mut formals, mut entities) = (vec![], vec![]);
        for &(mode, ast::Objects { ref names, definition, value }) in &heading.formals {
            entities.extend(names.iter().map(|&name| self.declare(name, EntityKind::Pending)));
            let ty = self.definition(definition, None);
            let ast::Definition { ref kind, span } = self.tree.definitions[definition];
            if let ast::DefinitionKind::Subtype(indication) = *kind {
                self.require_plain_mark(indication);
            }
            if mode != Mode::In && heading.result.is_some() {
                self.error(span, "a function's parameters must have the mode `in`");
            } else if mode != Mode::In && value.is_some() {
                self.error(span, "only an `in` parameter can have a default");
            }
            let default = value.map(|value| self.default_value(value, ty));
            for name in names {
                let object = self.new_object(self.spell(name.span), ty, Role::Parameter(mode));
                formals.push(Formal { name: name.name, object, ty, mode, default });
            }
        }
        let result = heading.result.map_or(TypeId::VOID, |result| {
            self.require_plain_mark(result);
            self.subtype_indication(result)
        });
        for (formal, entity) in formals.iter().zip(entities) {
            self.symbols.entities[entity].kind = EntityKind::Object(formal.object, None);
        }
        self.symbols.close();
        self.check_operator(heading.name, &formals, result);
        (
            scope,
            self.new_subprogram(self.spell(heading.name.span), heading.name.span, formals, result),
        )
    }

    fn require_plain_mark(&mut self, indication: ast::ExprId) {
        if self.is_core()
            && matches!(
                self.syntax(indication),
                ast::ExprKind::Apply(..) | ast::ExprKind::Constrained(..)
            )
        {
            let message = "a heading names its types without constraints";
            let error = Diagnostic::error(self.span(indication), message);
            self.report(error.help("declare a subtype, and name that"));
        }
    }

    fn check_operator(&mut self, name: Ident, formals: &[Formal], result: TypeId) {
        let spelling = self.spell(name.span);
        if !spelling.starts_with('"') {
            return;
        }
        let exists = |op: &Op| self.is_core() || !matches!(op, Op::Xor | Op::Rem | Op::NotEqual);
        let message = match Op::named(&self.names[name.name]).filter(exists) {
            None => format!("{spelling} is not an operator that can be declared"),
            Some(_) if result == TypeId::VOID => "an operator must be a function".to_owned(),
            Some(Op::NotEqual) if self.types().base(result) == TypeId::BOOLEAN => {
                "a Boolean \"/=\" cannot be declared: it comes with \"=\"".to_owned()
            }
            Some(op) if !op.takes(formals.len()) => {
                format!("{spelling} cannot take {}", plural(formals.len(), "operand"))
            }
            Some(_) if formals.iter().any(|formal| formal.default.is_some()) => {
                "an operator's parameters cannot have defaults".to_owned()
            }
            Some(_) => return,
        };
        self.error(name.span, message);
    }

    /// Requires a body's heading to repeat the declaration's, whose parameters it then stands for.
    fn conform(
        &mut self,
        entity: EntityId,
        declared: SubprogramId,
        body: SubprogramId,
        scope: ScopeId,
    ) {
        let (subprograms, types) = (&self.program.subprograms, self.types());
        let same_subtype = |a, b| types.match_statically(a, b) || !self.is_core();
        let mut pairs = subprograms[declared].formals.iter().zip(&subprograms[body].formals);
        let span = subprograms[body].span;
        if !pairs.all(|(a, b)| a.name == b.name && a.mode == b.mode && same_subtype(a.ty, b.ty))
            || !same_subtype(subprograms[declared].result, subprograms[body].result)
        {
            let message =
                "this heading must repeat the declaration's parameter names, modes and subtypes";
            self.report(self.with_declaration(Diagnostic::error(span, message), entity));
        }
        self.program.subprograms[declared].span = span;
        for (&entity, formal) in self.symbols.scopes[scope]
            .entities
            .iter()
            .zip(&self.program.subprograms[declared].formals)
        {
            self.symbols.entities[entity].kind = EntityKind::Object(formal.object, None);
        }
    }

    pub(super) fn package(&mut self, package: &ast::Package, span: Span) {
        let name = package.name;
        if !self.is_core() && self.symbols.current() != ScopeId::ROOT {
            self.report(self.dialect.lacks(name.span, "a nested package"));
        }
        let declared = self.symbols.here(name.name).find_map(|entity| {
            self.symbols.entities[entity]
                .region
                .filter(|&scope| self.symbols.scopes[scope].declaration == Some(entity))
        });
        let scope = match (&package.visible, declared) {
            (None, Some(scope)) => scope,
            (Some(_), Some(scope)) if self.symbols.scopes[scope].is_bare_body => {
                let body = self.symbols.scopes[scope]
                    .declaration
                    .and_then(|entity| self.symbols.entities[entity].span);
                let message = "this body comes before its specification";
                let error = Diagnostic::error(body.unwrap_or(span), message);
                self.report(error.related(name.span, "the specification"));
                self.has_lost_names = true;
                return;
            }
            (None, None) if self.is_core() => {
                let message =
                    format!("the package `{}` has no specification here", self.spell(name.span));
                return self.error(name.span, message);
            }
            _ => self.specification(package),
        };
        let Some(body) = &package.body else { return };
        if self.frame.is_in_specification {
            self.error(name.span, "a package's body cannot stand in a specification");
        }
        if std::mem::replace(&mut self.symbols.scopes[scope].has_body, true) {
            let message = format!("the package `{}` has a body already", self.spell(name.span));
            return self.error(name.span, message);
        }
        self.symbols.open(scope);
        self.reveal(scope, true);
        let inner = Frame {
            subprogram: self.frame.subprogram,
            calls: self.frame.calls,
            ..Frame::default()
        };
        let outer = std::mem::replace(&mut self.frame, inner);
        // The package's objects live as long as those around it.
        self.declarations(&body.decls);
        let block = self.block_statements(body, vec![]);
        self.elaborate(StmtKind::Block(block), span);
        self.frame = Frame { calls: self.frame.calls, ..outer };
        self.reveal(scope, false);
        self.symbols.close();
    }

    fn specification(&mut self, package: &ast::Package) -> ScopeId {
        let entity = self.declare(package.name, EntityKind::Package);
        let scope = self.open_named(package.name.span);
        self.symbols.entities[entity].region = Some(scope);
        self.symbols.scopes[scope].declaration = Some(entity);
        self.symbols.scopes[scope].is_bare_body = package.visible.is_none();
        let outer = (self.frame.is_in_specification, self.frame.is_in_visible_part);
        (self.frame.is_in_specification, self.frame.is_in_visible_part) = (true, true);
        self.declarations(package.visible.as_deref().unwrap_or_default());
        self.symbols.export(0);
        self.frame.is_in_visible_part = false;
        self.declarations(&package.private);
        (self.frame.is_in_specification, self.frame.is_in_visible_part) = outer;
        self.require_completions(scope, false);
        self.reveal(scope, false);
        self.symbols.close();
        scope
    }

    fn reveal(&mut self, package: ScopeId, reveal: bool) {
        for &ty in &self.symbols.scopes[package].private_types {
            self.program.types.reveal(ty, reveal);
        }
    }
}
