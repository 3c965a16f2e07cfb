//! Type declarations.

use std::rc::Rc;

use lectern_source::{Diagnostic, Ident, Name, Span, with_stack};
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::Checker;
use super::choices::Coverage;
use super::scopes::{EntityKind, ScopeId};
use crate::ast::{self, Components, DefinitionId, DefinitionKind};
use crate::exact::Exact;
use crate::typed::{Constraint, ExprId, Field, Range, StmtKind, TypeId, TypeKind, Types};

/// A record's fields so far, and where each name was declared.
#[derive(Default)]
struct FieldList {
    fields: Vec<Field>,
    spans: FxHashMap<Name, Span>,
}

impl Checker<'_> {
    /// Declares a type or a subtype, which may complete a private or incomplete type.
    pub(super) fn declare_type(&mut self, name: Ident, define: impl FnOnce(&mut Self) -> TypeId) {
        let is_open = |&ty: &TypeId| {
            matches!(self.types()[ty].kind, TypeKind::Hidden { completion: None, .. })
        };
        let earlier = self.symbols.here(name.name).find_map(|entity| match self.kind_of(entity) {
            EntityKind::Type(ty) if self.symbols.entities[entity].span.is_some() => {
                Some(ty).filter(is_open)
            }
            _ => None,
        });
        let Some(hidden) = earlier else {
            let entity = self.declare(name, EntityKind::Pending);
            self.symbols.entities[entity].kind = EntityKind::Type(define(self));
            return;
        };
        let mut full = define(self);
        let is_private =
            self.symbols.scopes[self.symbols.current()].private_types.contains(&hidden);
        if self.find_part(full, |part| part == hidden).is_some() {
            let message = format!("`{}` contains itself", self.spell(name.span));
            let error = Diagnostic::error(name.span, message);
            self.report(error.help("use an access type to break the circle"));
            full = TypeId::ERROR;
        } else if is_private {
            full = self.require_bounds(full, name.span);
        }
        self.program.types[hidden].kind =
            TypeKind::Hidden { completion: Some(full), is_revealed: true };
        self.uncompleted -= 1;
    }

    /// The first type that passes a test, of this one and those that its objects hold.
    fn find_part(&self, ty: TypeId, test: impl Fn(TypeId) -> bool) -> Option<TypeId> {
        let (mut pending, mut seen) = (vec![ty], FxHashSet::default());
        while let Some(ty) = pending.pop() {
            match &self.types()[self.types()[ty].base].kind {
                _ if test(ty) => return Some(ty),
                _ if !seen.insert(ty) => {}
                TypeKind::Hidden { completion, .. } => pending.extend(completion),
                TypeKind::Array { component, .. } => pending.push(*component),
                TypeKind::Record(fields) => pending.extend(fields.iter().map(|field| field.ty)),
                _ => {}
            }
        }
        None
    }

    /// An object can exist only once its type is completely known.
    pub(super) fn require_complete(&mut self, ty: TypeId, span: Span) -> bool {
        let is_open = |ty| {
            ty != TypeId::LINE_END
                && matches!(self.types()[ty].kind, TypeKind::Hidden { completion: None, .. })
        };
        let open = (self.uncompleted > 0 && !self.is_in_default)
            .then(|| self.find_part(ty, is_open))
            .flatten();
        if let Some(open) = open {
            let message =
                format!("{} cannot be used before its full declaration", self.describe(open));
            self.error(span, message);
        }
        open.is_none()
    }

    pub(super) fn new_type(&mut self, name: SmolStr, kind: TypeKind) -> TypeId {
        let ty = self.program.types.add(name, kind);
        self.homes[ty] = self.symbols.current();
        if self.types().vector_component(ty).is_some() {
            self.vector_types.push(ty);
        }
        ty
    }

    pub(super) fn named_subtype(&mut self, name: Ident, indication: ast::ExprId) -> TypeId {
        let first_new = self.types().next_id();
        let ty = self.subtype_indication(indication);
        if ty >= first_new {
            self.program.types[ty].name = self.spell(name.span);
        }
        ty
    }

    /// The subtype that a definition gives. Only a type declaration has a name for it.
    pub(super) fn definition(&mut self, id: DefinitionId, name: Option<Ident>) -> TypeId {
        let ast::Definition { ref kind, span } = self.tree.definitions[id];
        let spelling =
            |anonymous| name.map_or(SmolStr::new_static(anonymous), |name| self.spell(name.span));
        match *kind {
            DefinitionKind::Subtype(indication) => self.subtype_indication(indication),
            DefinitionKind::Enumeration(ref literals) => {
                self.enumeration(spelling("an anonymous enumeration"), literals)
            }
            DefinitionKind::Integer(range) => self.integer_type(spelling(""), range),
            DefinitionKind::Float { digits, range } => self.float_type(spelling(""), digits, range),
            DefinitionKind::Derived(parent) => self.derived_type(spelling(""), parent),
            DefinitionKind::Access(designated) => {
                let name = spelling("an anonymous access type");
                let designated = self.subtype_indication(designated);
                self.new_type(name, TypeKind::Access(designated))
            }
            DefinitionKind::Array { ref indices, component } => self.array_type(
                spelling("an anonymous array"),
                name.is_none(),
                indices,
                component,
                span,
            ),
            DefinitionKind::Record(ref components) => {
                let (name, mut list) = (spelling("an anonymous record"), FieldList::default());
                self.components(components, None, &mut list);
                self.new_type(name, TypeKind::Record(list.fields.into()))
            }
            DefinitionKind::Private | DefinitionKind::Incomplete => {
                let ty = self.new_type(
                    spelling(""),
                    TypeKind::Hidden { completion: None, is_revealed: false },
                );
                self.uncompleted += 1;
                if matches!(kind, DefinitionKind::Private) {
                    if !self.frame.is_in_visible_part {
                        self.error(span, "a private type belongs in the visible part of a package");
                    }
                    let scope = self.symbols.current();
                    self.symbols.scopes[scope].private_types.push(ty);
                }
                ty
            }
        }
    }

    fn enumeration(&mut self, name: SmolStr, literals: &[Ident]) -> TypeId {
        let image = |literal: &Ident| match &self.names[literal.name] {
            quoted if quoted.starts_with('\'') => SmolStr::new(quoted),
            word => word.to_ascii_uppercase().into(),
        };
        let ty = self.new_type(name, TypeKind::Enumeration(literals.iter().map(image).collect()));
        for (position, &literal) in (0..).zip(literals) {
            self.declare(literal, EntityKind::Literal(ty, position));
        }
        ty
    }

    /// A static value of any type of a class.
    fn static_number(
        &mut self,
        expr: ast::ExprId,
        class: fn(&Types, TypeId) -> bool,
        what: &str,
    ) -> Option<Exact> {
        let built = self.resolve_in_class(expr, class, what);
        let built = self.finish(built);
        let value = self.program.static_value(built).cloned();
        if value.is_none() && !self.is_poison(built) {
            let message = format!("{} must be static to define a type", self.quote(expr));
            self.error(self.span(expr), message);
        }
        value
    }

    fn static_ends(
        &mut self,
        range: ast::ExprId,
        class: fn(&Types, TypeId) -> bool,
        what: &str,
    ) -> Option<(Exact, Exact)> {
        let ast::ExprKind::Range(low, high) = *self.syntax(range) else {
            self.error(self.span(range), "expected `low .. high`");
            return None;
        };
        self.static_number(low, class, what).zip(self.static_number(high, class, what))
    }

    fn integer_type(&mut self, name: SmolStr, range: ast::ExprId) -> TypeId {
        let Some((low, high)) = self.static_ends(range, Types::is_integer, "an integer") else {
            return TypeId::ERROR;
        };
        let fits = |bits: &u32| {
            [&low, &high]
                .iter()
                .all(|end| matches!(end.to_i64().map(|end| end >> (bits - 1)), Some(0 | -1)))
        };
        let base = self.new_type(
            name,
            TypeKind::Integer { bits: [8, 16, 32].into_iter().find(fits).unwrap_or(64) },
        );
        self.program.types.add_subtype(base, Constraint::Static(low, high))
    }

    fn float_type(
        &mut self,
        name: SmolStr,
        digits: ast::ExprId,
        range: Option<ast::ExprId>,
    ) -> TypeId {
        let Some(count) = self.static_number(digits, Types::is_integer, "an integer") else {
            return TypeId::ERROR;
        };
        let Some(count @ 1..=15) = count.to_i64() else {
            let feature = format!("a float of {count} digits");
            self.report(
                self.dialect.lacks(self.span(digits), &feature).help("1 to 15 are allowed"),
            );
            return TypeId::ERROR;
        };
        let base = self.new_type(name, TypeKind::Float { digits: count as u32 });
        match range.and_then(|range| self.static_ends(range, Types::is_float, "a real number")) {
            Some((low, high)) => {
                self.program.types.add_subtype(base, Constraint::Static(low, high))
            }
            None => base,
        }
    }

    fn derived_type(&mut self, name: SmolStr, indication: ast::ExprId) -> TypeId {
        let (parent, span) = (self.subtype_indication(indication), self.span(indication));
        if !self.types().is_scalar(parent) {
            let error = self.dialect.lacks(span, "a type derived from one that is not scalar");
            self.diagnostics.extend((!self.types().is_error(parent)).then_some(error));
            return TypeId::ERROR;
        }
        let parent_base = self.types().base(parent);
        let base = self.new_type(name, self.types().kind(parent).clone());
        self.program.types[base].root = self.types()[parent_base].root;
        if !self.types().is_numeric(base) {
            self.inherit_literals(self.homes[parent_base], parent_base, base);
        }
        match self.types().constraint(parent).clone() {
            _ if self.types().view(parent) == parent_base => base,
            Constraint::Dynamic => {
                let subtype = self.program.types.add_subtype(base, Constraint::Dynamic);
                self.elaborate(StmtKind::Subtype(subtype, Range::Subtype(parent)), span);
                subtype
            }
            constraint => self.program.types.add_subtype(base, constraint),
        }
    }

    fn inherit_literals(&mut self, home: ScopeId, parent: TypeId, derived: TypeId) {
        for entity in self.symbols.scopes[home].entities.clone() {
            let entity = &self.symbols.entities[entity];
            if let EntityKind::Literal(ty, position) = entity.kind
                && ty == parent
            {
                self.symbols.add(
                    entity.name,
                    entity.spelling.clone(),
                    entity.span,
                    EntityKind::Literal(derived, position),
                );
            }
        }
    }

    fn array_type(
        &mut self,
        name: SmolStr,
        is_anonymous: bool,
        ranges: &[ast::ExprId],
        component: DefinitionId,
        span: Span,
    ) -> TypeId {
        let mut unbounded = 0;
        let mut index = |&range: &ast::ExprId| match *self.syntax(range) {
            ast::ExprKind::Unbounded(mark) => {
                unbounded += 1;
                let ty = self.type_mark(mark);
                self.require_discrete(ty, self.span(mark))
            }
            _ => {
                let (range, ty) = self.discrete_range(range, None);
                self.subtype_of_range(range, ty, span)
            }
        };
        let indices: Rc<[TypeId]> = ranges.iter().map(&mut index).collect();
        let component = self.component_subtype(component);
        if unbounded != 0 && unbounded != ranges.len() {
            self.error(span, "either every index has `range <>`, or none has");
        }
        if indices.contains(&TypeId::ERROR) || component == TypeId::ERROR {
            return TypeId::ERROR;
        }
        let is_bounded = unbounded == 0;
        let base = self.new_type(
            name,
            TypeKind::Array { indices: indices.clone(), component, is_anonymous, is_bounded },
        );
        if is_bounded {
            self.program.types.add_subtype(base, Constraint::Index(indices))
        } else {
            base
        }
    }

    fn component_subtype(&mut self, id: DefinitionId) -> TypeId {
        let (ty, span) = (with_stack(|| self.definition(id, None)), self.tree.definitions[id].span);
        let is_incomplete =
            matches!(self.types().kind(ty), TypeKind::Hidden { completion: None, .. })
                && !self.symbols.scopes[self.homes[ty]].private_types.contains(&ty);
        if is_incomplete && !self.require_complete(ty, span) {
            return TypeId::ERROR;
        }
        self.require_bounds(ty, span)
    }

    fn components(
        &mut self,
        components: &Components,
        guard: Option<(usize, i64)>,
        list: &mut FieldList,
    ) {
        for ast::Objects { names, definition, value } in &components.fields {
            let ty = self.component_subtype(*definition);
            let default = value.map(|value| self.default_value(value, ty));
            for &name in names {
                self.add_field(list, name, ty, default, guard);
            }
        }
        let Some(variant) = &components.variant else { return };
        let ty = self.type_mark(variant.mark);
        let ty = self.require_discrete(ty, self.span(variant.mark));
        let (tag, mut coverage) = (list.fields.len(), Coverage::default());
        self.add_field(list, variant.tag, ty, None, guard).is_tag = true;
        for (choice, components) in &variant.arms {
            let (range, span) = (self.choice(*choice, ty), self.span(*choice));
            let (low, high) = self.cover(&mut coverage, range, ty, span).unwrap_or_default();
            if low != high {
                self.error(span, "a variant is chosen by one value");
            }
            with_stack(|| self.components(components, Some((tag, low)), list));
        }
    }

    fn add_field<'l>(
        &mut self,
        list: &'l mut FieldList,
        name: Ident,
        ty: TypeId,
        default: Option<ExprId>,
        guard: Option<(usize, i64)>,
    ) -> &'l mut Field {
        let spelling = self.spell(name.span);
        if let Some(earlier) = list.spans.insert(name.name, name.span) {
            let message = format!("the record has two components called `{spelling}`");
            let error = Diagnostic::error(name.span, message);
            self.report(error.related(earlier, "declared here"));
        }
        list.fields.push_mut(Field { name: name.name, spelling, ty, default, guard, is_tag: false })
    }

    /// The default of a component or a parameter, which is evaluated wherever it is needed.
    pub(super) fn default_value(&mut self, value: ast::ExprId, ty: TypeId) -> ExprId {
        self.is_in_default = true;
        let built = self.expression(value, ty);
        self.is_in_default = false;
        built
    }
}
