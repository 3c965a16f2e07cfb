//! Declarative parts, and the declarations of objects.

use lectern_source::{Diagnostic, Ident, Span, with_stack};
use smallvec::SmallVec;
use smol_str::SmolStr;

use super::Checker;
use super::scopes::{EntityId, EntityKind, ScopeId};
use crate::ast::{self, DeclId, DeclKind};
use crate::exact::Exact;
use crate::typed::{
    Body, ExprId, ExprKind, Object, ObjectId, Role, StmtKind, TypeId, TypeKind, Types,
};

impl Checker<'_> {
    pub(super) fn declarations(&mut self, decls: &[DeclId]) {
        for &decl in decls {
            with_stack(|| self.declaration(decl));
        }
    }

    fn declaration(&mut self, id: DeclId) {
        let ast::Decl { ref kind, span } = self.tree.decls[id];
        match *kind {
            DeclKind::Error(ref names) => {
                for &name in names {
                    if self.symbols.here(name.name).next().is_none() {
                        self.declare(name, EntityKind::Error);
                    }
                }
            }
            DeclKind::Objects { ref objects, is_constant } => {
                self.objects(objects, is_constant, span)
            }
            DeclKind::Numbers(ref names, value) => self.numbers(names, value),
            DeclKind::Exceptions(ref names) => {
                for &name in names {
                    let id = self.program.exceptions.push(self.full_name(name.span));
                    self.declare(name, EntityKind::Exception(id));
                }
            }
            DeclKind::Renaming { name, mark, object } => self.renaming(name, mark, object, span),
            DeclKind::Type(name, definition) => {
                self.declare_type(name, |this| this.definition(definition, Some(name)))
            }
            DeclKind::Subtype(name, indication) => {
                self.declare_type(name, |this| this.named_subtype(name, indication))
            }
            DeclKind::Subprogram(ref heading, ref body) => {
                self.subprogram(heading, body.as_ref(), span)
            }
            DeclKind::Package(ref package) => self.package(package, span),
            DeclKind::PackageRenaming(name, renamed) => {
                let region = self.package_named(renamed);
                let entity = self.declare(
                    name,
                    if region.is_some() { EntityKind::Package } else { EntityKind::Error },
                );
                self.symbols.entities[entity].region = region;
            }
            DeclKind::With(ref units) => units.iter().for_each(|&unit| self.with_clause(unit)),
            DeclKind::Use(ref packages) => {
                for &package in packages {
                    match self.package_named(package) {
                        Some(package) => self.symbols.use_package(package),
                        None => self.has_lost_names = true,
                    }
                }
            }
        }
    }

    fn package_named(&mut self, expr: ast::ExprId) -> Option<ScopeId> {
        self.denote_as(expr, "a package", |this, entity| {
            this.symbols.entities[entity]
                .region
                .filter(|_| this.kind_of(entity) == EntityKind::Package)
        })
    }

    pub(super) fn new_object(&mut self, name: SmolStr, ty: TypeId, role: Role) -> ObjectId {
        self.program.objects.push(Object {
            name,
            ty,
            role,
            owner: self.frame.subprogram,
            is_captured: false,
        })
    }

    /// The deferred constant that a declaration completes.
    fn deferred(&self, name: Ident) -> Option<(EntityId, ObjectId)> {
        self.symbols.here(name.name).find_map(|entity| match self.kind_of(entity) {
            EntityKind::Object(id, _) if self.program.objects[id].role == Role::Deferred => {
                Some((entity, id))
            }
            _ => None,
        })
    }

    fn objects(&mut self, objects: &ast::Objects, is_constant: bool, span: Span) {
        let ast::Objects { ref names, definition, value } = *objects;
        let mut declare =
            |&name: &Ident| match self.deferred(name).filter(|_| is_constant && value.is_some()) {
                Some((entity, id)) => (entity, Some(id)),
                None => (self.declare(name, EntityKind::Pending), None),
            };
        let entities: SmallVec<[_; 2]> = names.iter().map(&mut declare).collect();
        let (mut ty, at) =
            (self.definition(definition, None), self.tree.definitions[definition].span);
        let is_deferred =
            is_constant && value.is_none() && self.is_core() && self.frame.is_in_visible_part;
        if is_constant && value.is_none() && !is_deferred {
            self.error(span, "a constant needs an initial value");
        } else if !is_deferred && !self.require_complete(ty, at) {
            ty = TypeId::ERROR;
        } else if !is_deferred && (value.is_none() || !(self.is_core() || is_constant)) {
            ty = self.require_bounds(ty, at);
        }
        let value = value.map(|value| self.expression(value, ty));
        self.frame.calls += u32::from(self.has_calls_in_defaults);
        let role = match is_constant {
            _ if is_deferred => Role::Deferred,
            true => Role::Constant,
            false => Role::Variable,
        };
        let known = value.filter(|_| is_constant).and_then(|value| self.static_constant(value, ty));
        for (&name, (entity, deferred)) in names.iter().zip(entities) {
            let id = deferred.unwrap_or_else(|| self.new_object(self.spell(name.span), ty, role));
            if !self.covers(self.program.objects[id].ty, ty) {
                let error =
                    Diagnostic::error(at, "the deferred constant was declared with another type");
                self.report(self.with_declaration(error, entity));
            }
            let object = &mut self.program.objects[id];
            object.role = role;
            let known = known.filter(|_| deferred.is_none());
            // A deferred constant of an unconstrained type may get its bounds here.
            if self.program.types.is_array(object.ty) {
                object.ty = ty;
            }
            self.symbols.entities[entity].kind = EntityKind::Object(id, known);
            if !is_deferred && known.is_none() {
                self.elaborate(StmtKind::Object(id, value), name.span);
            }
        }
    }

    /// The value of a constant that is static, as its type can hold it.
    fn static_constant(&mut self, value: ExprId, ty: TypeId) -> Option<ExprId> {
        let types = self.types();
        let exact = self
            .program
            .static_value(value)
            .filter(|exact| types.contains(ty, exact) == Some(true))?;
        let exact = if types.is_float(ty) {
            Exact::of_float(exact.to_float(types.float_bits(ty)))?
        } else {
            exact.clone()
        };
        Some(self.constant(exact, ty, self.program.exprs[value].span))
    }

    fn numbers(&mut self, names: &[Ident], value: ast::ExprId) {
        let entities: Vec<EntityId> =
            names.iter().map(|&name| self.declare(name, EntityKind::Pending)).collect();
        let built = self.resolve_in_class(value, Types::is_numeric, "a number");
        let is_integer = self.types().is_integer(self.program.type_of(built));
        let kind = match self.program.static_value(built) {
            Some(exact) => {
                let ty =
                    if is_integer { TypeId::UNIVERSAL_INTEGER } else { TypeId::UNIVERSAL_REAL };
                EntityKind::Number(self.constant(exact.clone(), ty, self.span(value)))
            }
            None => {
                let error =
                    Diagnostic::error(self.span(value), "a named number needs a static value");
                let error =
                    error.help("give the constant a type, and it may be computed at run time");
                self.diagnostics.extend((!self.is_poison(built)).then_some(error));
                EntityKind::Error
            }
        };
        entities.into_iter().for_each(|entity| self.symbols.entities[entity].kind = kind);
    }

    fn renaming(&mut self, name: Ident, mark: ast::ExprId, renamed: ast::ExprId, span: Span) {
        let entity = self.declare(name, EntityKind::Pending);
        let mark = self.type_mark(mark);
        let built = self.expression(renamed, self.types().base(mark));
        // The new name keeps the object's own constraints, whatever the mark says.
        let role = Role::Renaming { is_variable: self.why_constant(built).is_none() };
        let id = self.new_object(self.spell(name.span), self.program.type_of(built), role);
        let is_static = matches!(self.program.exprs[built].kind, ExprKind::Static(_));
        self.symbols.entities[entity].kind = EntityKind::Object(id, is_static.then_some(built));
        if !is_static {
            self.elaborate(StmtKind::Renaming(id, built), span);
        }
    }

    /// Reports what a scope has declared and left unfinished. Bodies may yet follow a package's
    /// specification.
    pub(super) fn require_completions(&mut self, scope: ScopeId, needs_bodies: bool) {
        if self.is_cut_off {
            return;
        }
        for at in 0..self.symbols.scopes[scope].entities.len() {
            let id = self.symbols.scopes[scope].entities[at];
            let missing = match self.kind_of(id) {
                EntityKind::Object(object, _)
                    if self.program.objects[object].role == Role::Deferred =>
                {
                    self.program.objects[object].role = Role::Constant;
                    "no value in the private part"
                }
                EntityKind::Type(ty)
                    if self.homes[ty] == scope
                        && matches!(
                            self.types()[ty].kind,
                            TypeKind::Hidden { completion: None, .. }
                        ) =>
                {
                    if !needs_bodies && !self.symbols.scopes[scope].private_types.contains(&ty) {
                        continue;
                    }
                    self.program.types[ty].kind =
                        TypeKind::Hidden { completion: Some(TypeId::ERROR), is_revealed: true };
                    self.uncompleted -= 1;
                    "no full declaration"
                }
                _ if needs_bodies && self.lacks_body(id) => {
                    self.report_stray_body(id);
                    "no body"
                }
                _ => continue,
            };
            let entity = &self.symbols.entities[id];
            let message = format!("`{}` has {missing}", entity.spelling);
            self.error(entity.span.unwrap_or_default(), message);
        }
    }

    /// A body that differs from a declaration in its result alone was probably meant for it.
    fn report_stray_body(&mut self, declaration: EntityId) {
        let subprogram = |entity| match self.kind_of(entity) {
            EntityKind::Subprogram(id) => Some(&self.program.subprograms[id]),
            _ => None,
        };
        let Some(declared) = subprogram(declaration) else { return };
        let homonyms = self.symbols.here(self.symbols.entities[declaration].name);
        let stray =
            homonyms.filter(|&other| other > declaration).filter_map(subprogram).find(|other| {
                matches!(other.body, Body::Source(_))
                    && self.have_same_types(&other.formals, &declared.formals)
            });
        if let Some(span) = stray.map(|stray| stray.span) {
            let error =
                Diagnostic::error(span, "this body has another result than its declaration");
            self.report(self.with_declaration(error, declaration));
        }
    }

    fn lacks_body(&self, id: EntityId) -> bool {
        let entity = &self.symbols.entities[id];
        match (entity.kind, entity.region.map(|scope| &self.symbols.scopes[scope])) {
            (EntityKind::Subprogram(id), _) => {
                matches!(self.program.subprograms[id].body, Body::Missing)
            }
            (EntityKind::Type(ty), _) => {
                matches!(self.types()[ty].kind, TypeKind::Hidden { completion: None, .. })
            }
            (EntityKind::Package, Some(package))
                if package.declaration == Some(id) && !package.has_body =>
            {
                package.entities.iter().any(|&inner| with_stack(|| self.lacks_body(inner)))
            }
            _ => false,
        }
    }
}
