//! Names: what they denote, and their readings as objects and parts of objects.

use lectern_source::{
    Diagnostic, Ident, MOST_SUGGESTIONS, Name, Span, closest, plural, with_stack,
};
use smallvec::SmallVec;

use super::Checker;
use super::expressions::{How, Reading, Readings};
use super::predefined::FILES;
use super::scopes::{Entities, EntityId, EntityKind, Labelled, ScopeId};
use crate::ast::{self, Association, Mode, Op};
use crate::exact::Exact;
use crate::typed::{ExprId, ExprKind, Role, TypeId, TypeKind};

impl Checker<'_> {
    /// What a direct or an expanded name denotes. It is empty for any other expression, and if
    /// there is an error it is the entity that stands for errors.
    pub(super) fn denote(&mut self, expr: ast::ExprId) -> Entities {
        if let Some(known) = &self.denoted[expr] {
            return known.clone();
        }
        let (span, found) = match *self.syntax(expr) {
            ast::ExprKind::Name(name) => {
                let span = self.span(expr);
                let found = self.lookup(name);
                if found.is_empty() {
                    self.report_undeclared(name, span);
                }
                (span, found)
            }
            ast::ExprKind::Select(prefix, selector) => match with_stack(|| self.region(prefix)) {
                Some(scope) => (selector.span, self.select(prefix, scope, selector)),
                None => {
                    self.denoted[expr] = Some(Entities::new());
                    return Entities::new();
                }
            },
            _ => return Entities::new(),
        };
        let is_pending =
            found.first().is_some_and(|&first| self.kind_of(first) == EntityKind::Pending);
        if is_pending {
            self.error(
                span,
                format!("`{}` cannot be used in its own declaration", self.spell(span)),
            );
        }
        let found = if is_pending || found.is_empty() {
            Entities::from_elem(EntityId::ERROR, 1)
        } else {
            found
        };
        self.denoted[expr].insert(found).clone()
    }

    /// The package, or the enclosing subprogram, block or loop, that a prefix names.
    pub(super) fn region(&mut self, prefix: ast::ExprId) -> Option<ScopeId> {
        self.denote(prefix).into_iter().find_map(|entity| {
            let entity = &self.symbols.entities[entity];
            entity.region.filter(|&scope| {
                entity.kind == EntityKind::Package || self.symbols.scopes[scope].is_open
            })
        })
    }

    fn select(&mut self, prefix: ast::ExprId, scope: ScopeId, selector: Ident) -> Entities {
        let found = self.symbols.select(scope, selector.name);
        let is_in_ada = self.units.get("ada") == Some(&scope);
        if !found.is_empty() || is_in_ada && self.has_lost_names {
            return found;
        }
        let (name, owner) = (self.spell(selector.span), self.quote(prefix));
        let mut declared = self.symbols.scopes[scope].entities.iter().copied();
        let hidden = declared.find(|&entity| self.symbols.entities[entity].name == selector.name);
        let suggestion = closest(&name, self.symbols.spellings(scope));
        let error = |message: String| Diagnostic::error(selector.span, message);
        self.report(match hidden {
            Some(entity) => {
                self.with_declaration(error(format!("`{name}` is private to {owner}")), entity)
            }
            None if is_in_ada => error(format!("`Ada.{name}` is not named in a `with` clause")),
            None if self.units.values().any(|&unit| unit == scope) && suggestion.is_none() => {
                self.dialect.lacks(selector.span, &format!("`{name}` of {owner}"))
            }
            None => error(format!("{owner} declares no `{name}`")).suggest(suggestion),
        });
        found
    }

    fn report_undeclared(&mut self, name: Name, span: Span) {
        if self.has_lost_names {
            return;
        }
        let spelling = self.spell(span);
        if let Some(feature) = self.missing_feature(name) {
            // A program with files goes on to use `Open`, `Close` and the like.
            self.has_lost_names = feature == FILES;
            return self.report(self.dialect.lacks(span, feature));
        }
        let mut error = Diagnostic::error(span, format!("`{spelling}` is not declared"));
        let exporters: Vec<ScopeId> =
            self.symbols.exported(name).map(|e| self.symbols.entities[e].scope).collect();
        if exporters.iter().filter(|&&scope| self.symbols.is_in_view(scope)).count() > 1 {
            error.message =
                format!("`{spelling}` is declared by several used packages, so it needs a prefix");
        } else if let Some(&package) = exporters.first() {
            error.message = format!("`{spelling}` is not visible here");
            let package = self.symbols.scopes[package].path.trim_end_matches('.');
            error =
                error.help(format!("the package {package} has it: add a prefix or a `use` clause"));
        } else if let Some(advice) = self.library_advice(name) {
            error = error.help(advice);
        } else if self.diagnostics.error_count() < MOST_SUGGESTIONS {
            error = error.suggest(closest(&spelling, self.symbols.spellings_in_view()));
        }

        self.report(error);
    }

    /// What kind of thing an entity is, for a message.
    pub(super) fn describe_entity(&self, entity: EntityId) -> &'static str {
        self.kind_of(entity).describe(&self.program)
    }

    /// The one entity that a name must denote, if `pick` accepts it.
    pub(super) fn denote_as<T>(
        &mut self,
        expr: ast::ExprId,
        what: &str,
        pick: impl Fn(&Self, EntityId) -> Option<T>,
    ) -> Option<T> {
        let entity = self.denote(expr).first().copied();
        let picked = entity.and_then(|entity| pick(self, entity));
        let error = |found: &str| {
            Diagnostic::error(self.span(expr), format!("{} is {found}not {what}", self.quote(expr)))
        };
        match entity {
            _ if picked.is_some() => {}
            Some(entity) if self.kind_of(entity) == EntityKind::Error => {}
            Some(entity) => {
                let error = error(&format!("{}, ", self.describe_entity(entity)));
                self.report(self.with_declaration(error, entity));
            }
            None => {
                let error = error("");
                let is_cause = match *self.syntax(expr) {
                    ast::ExprKind::Select(prefix, _) => self.are_sound([prefix]),
                    ref other => !matches!(other, ast::ExprKind::Error),
                };
                self.diagnostics.extend(is_cause.then_some(error));
            }
        }
        picked
    }

    pub(super) fn type_mark(&mut self, expr: ast::ExprId) -> TypeId {
        if let ast::ExprKind::Attribute(_, name) = *self.syntax(expr) {
            self.report(
                self.dialect.lacks(name.span, &format!("`'{}` as a type", self.spell(name.span))),
            );
            return TypeId::ERROR;
        }
        let pick = |this: &Self, entity| match this.kind_of(entity) {
            EntityKind::Type(ty) => Some(ty),
            _ => None,
        };
        self.denote_as(expr, "a type", pick).unwrap_or(TypeId::ERROR)
    }

    pub(super) fn denoted_type(&mut self, expr: ast::ExprId) -> Option<TypeId> {
        match self.denote(expr).first().map(|&entity| self.kind_of(entity)) {
            Some(EntityKind::Type(ty)) => Some(ty),
            _ => None,
        }
    }

    /// The readings of a name that does not end in parentheses.
    pub(super) fn name_readings(&mut self, expr: ast::ExprId) -> Readings {
        let (entities, span) = (self.denote(expr), self.span(expr));
        let Some(&entity) = entities.first() else { return self.selection_readings(expr) };
        let built = match self.kind_of(entity) {
            kind if kind.is_overloadable() => {
                let readings = self.call_readings(&entities, &[]);
                if readings.is_empty() {
                    self.report_no_match(expr, &entities, &[], span);
                }
                return readings;
            }
            EntityKind::Error => return Readings::new(),
            EntityKind::Object(_, Some(value)) | EntityKind::Number(value) => {
                let exact = self.program.static_value(value).cloned().unwrap_or(Exact::ZERO);
                self.constant(exact, self.program.type_of(value), span)
            }
            EntityKind::Object(id, None) => {
                let object = &mut self.program.objects[id];
                object.is_captured |= self.is_in_default || object.owner != self.frame.subprogram;
                let (ty, is_early) =
                    (object.ty, object.role == Role::Deferred && !self.is_in_default);
                match is_early {
                    true => self.fail(span, format!("{} has no value yet", self.quote(expr))),
                    false => self.push(ExprKind::Object(id), ty, span),
                }
            }
            _ => {
                self.denote_as(expr, "a value", |_, _| None::<()>);
                return Readings::new();
            }
        };
        self.built(built)
    }

    /// `prefix.all`, or a component of a record.
    fn selection_readings(&mut self, expr: ast::ExprId) -> Readings {
        let (prefix, selector) = match *self.syntax(expr) {
            ast::ExprKind::Select(prefix, selector) => (prefix, Some(selector)),
            ast::ExprKind::Dereference(prefix) => (prefix, None),
            _ => unreachable!("a direct name denotes something"),
        };
        if !self.are_sound([prefix]) {
            return Readings::new();
        }
        let types = self.types();
        let part = |ty| match selector {
            Some(selector) => {
                let fields = types.fields(types.followed(ty))?;
                fields.iter().find(|field| field.name == selector.name).map(|field| field.ty)
            }
            None => types.designated(ty),
        };
        let readings = self.through(prefix, part);
        let whole = types.followed(self.readings[prefix][0].ty);
        if readings.is_empty() && !types.is_error(whole) {
            let (subject, ty) = (self.quote(prefix), self.describe(whole));
            let error = match (selector, types.fields(whole)) {
                (Some(selector), Some(fields)) => {
                    let name = self.spell(selector.span);
                    let known = fields.iter().map(|field| field.spelling.as_str());
                    Diagnostic::error(selector.span, format!("{ty} has no component `{name}`"))
                        .suggest(closest(&name, known))
                }
                _ => {
                    let wanted = if selector.is_some() { "a record" } else { "an access value" };
                    self.wrong_prefix(format!("{subject} is not {wanted}"), whole, self.span(expr))
                }
            };
            self.report(error);
        }
        readings
    }

    fn wrong_prefix(&self, message: String, ty: TypeId, span: Span) -> Diagnostic {
        let is_private = matches!(self.types().kind(ty), TypeKind::Hidden { .. });
        let remark = if is_private { ", which is private or incomplete here" } else { "" };
        Diagnostic::error(span, format!("{message}: its type is {}{remark}", self.describe(ty)))
    }

    /// A reading for each type of the prefix that has such a part.
    fn through(&self, prefix: ast::ExprId, part: impl Fn(TypeId) -> Option<TypeId>) -> Readings {
        let mut readings = Readings::new();
        for whole in &self.readings[prefix] {
            let how = How::Through(self.types().base(whole.ty));
            if let Some(ty) =
                part(whole.ty).filter(|_| readings.iter().all(|other| other.how != how))
            {
                readings.push(Reading { ty, how });
            }
        }
        readings
    }

    /// The readings of `prefix (arguments)`.
    pub(super) fn apply_readings(
        &mut self,
        expr: ast::ExprId,
        prefix: ast::ExprId,
        arguments: &[Association],
    ) -> Readings {
        let span = self.span(expr);
        if let ast::ExprKind::Attribute(subject, name) = *self.syntax(prefix) {
            let built = self.attribute(subject, name, arguments, span);
            return self.built(built);
        }
        if let Some(op) = self.operator_named_by(prefix) {
            return self.prefix_operator_readings(op, prefix, arguments, span);
        }
        let entities = self.denote(prefix);
        let is_slice = matches!(arguments, [only] if self.is_range(only.value));
        let is_sound = is_slice || self.are_sound(arguments.iter().map(|argument| argument.value));
        let first = entities.first().map(|&entity| self.kind_of(entity));
        if let Some(EntityKind::Type(ty)) = first {
            let built = match arguments {
                [only] if only.choices.is_empty() => self.conversion(ty, only.value, span),
                _ => self.fail(span, "a conversion takes one operand"),
            };
            return self.built(built);
        }
        let is_call = first.is_some_and(EntityKind::is_overloadable);
        if is_call {
            self.readings[prefix] = self.call_readings(&entities, &[]);
        }
        if !(is_call || self.are_sound([prefix])) {
            return Readings::new();
        }
        let types = self.types();
        let mut readings = self.through(prefix, |ty| match is_slice {
            true => {
                types.vector_component(types.followed(ty)).map(|_| types.base(types.followed(ty)))
            }
            false => self.indexing(types.followed(ty), arguments).ok(),
        });
        if is_call && !is_slice {
            readings.extend(self.call_readings(&entities, arguments));
        }
        if readings.is_empty() {
            self.report_unapplied(prefix, is_call.then_some(&entities), arguments, is_slice, span);
        }
        // A faulty argument fits anything, so a lack of readings is news but their presence is not.
        if is_sound { readings } else { Readings::new() }
    }

    fn report_unapplied(
        &mut self,
        prefix: ast::ExprId,
        callees: Option<&Entities>,
        arguments: &[Association],
        is_slice: bool,
        span: Span,
    ) {
        if let Some(callees) = callees {
            // What was lost may have included the overload that takes a faulty argument.
            let is_in_doubt = is_slice || self.has_lost_names;
            if !is_in_doubt || self.are_sound(arguments.iter().map(|argument| argument.value)) {
                self.report_no_match(prefix, callees, arguments, span);
            }
            return;
        }
        let (ty, subject) =
            (self.types().followed(self.readings[prefix][0].ty), self.quote(prefix));
        let Some((indices, _)) = self.types().array(ty) else {
            let error =
                self.wrong_prefix(format!("{subject} is not an array or a subprogram"), ty, span);
            return self.diagnostics.extend((!self.types().is_error(ty)).then_some(error));
        };
        match self.indexing(ty, arguments) {
            _ if is_slice => self.error(span, "only an array of one dimension has slices"),
            Err(Some(at)) if !arguments[at].choices.is_empty() => {
                self.error(span, "an index cannot be named")
            }
            Err(Some(at)) => _ = self.resolve(arguments[at].value, self.types().base(indices[at])),
            _ => {
                let (has, given) = (plural(indices.len(), "dimension"), arguments.len());
                self.error(span, format!("{subject} has {has}, but is indexed in {given}"));
            }
        }
    }

    /// The component that these indices give, or which of them does not fit.
    fn indexing(&self, ty: TypeId, arguments: &[Association]) -> Result<TypeId, Option<usize>> {
        let (indices, component) = self
            .types()
            .array(ty)
            .filter(|(indices, _)| indices.len() == arguments.len())
            .ok_or(None)?;
        let fits = |(argument, &index): (&Association, _)| {
            argument.choices.is_empty() && self.may_be(argument.value, index)
        };
        arguments
            .iter()
            .zip(indices.iter())
            .position(|pair| !fits(pair))
            .map_or(Ok(component), |at| Err(Some(at)))
    }

    /// The operator that `"+"` or `P."+"` names.
    pub(super) fn operator_named_by(&self, prefix: ast::ExprId) -> Option<Op> {
        let (ast::ExprKind::Name(name) | ast::ExprKind::Select(_, Ident { name, .. })) =
            *self.syntax(prefix)
        else {
            return None;
        };
        let is_quoted = self.file.slice(self.span(prefix)).ends_with(b"\"");
        if is_quoted { Op::named(&self.names[name]) } else { None }
    }

    // Building the chosen reading.

    /// A prefix of this type, followed if it is an access value.
    pub(super) fn follow(&mut self, built: ExprId) -> ExprId {
        let (ty, span) = (self.program.type_of(built), self.program.exprs[built].span);
        match self.types().designated(ty) {
            Some(designated) if !self.require_complete(designated, span) => self.poison(),
            Some(designated) => self.push(ExprKind::Dereference(built), designated, span),
            None => built,
        }
    }

    pub(super) fn name(&mut self, expr: ast::ExprId, reading: Reading) -> ExprId {
        let span = self.span(expr);
        match (reading.how, self.syntax(expr)) {
            (How::Entity(entity), _) => self.call(entity, &[], span),
            (How::Through(whole), &ast::ExprKind::Select(prefix, selector)) => {
                let prefix = self.resolve(prefix, whole);
                let record = self.follow(prefix);
                let fields = self.types().fields(self.program.type_of(record));
                match fields
                    .and_then(|fields| fields.iter().position(|field| field.name == selector.name))
                {
                    Some(index) => self.push(ExprKind::Field(record, index), reading.ty, span),
                    None => self.poison(),
                }
            }
            (How::Through(whole), &ast::ExprKind::Dereference(prefix)) => {
                let prefix = self.resolve(prefix, whole);
                self.follow(prefix)
            }
            _ => unreachable!("a name is an entity or a part of its prefix"),
        }
    }

    pub(super) fn application(
        &mut self,
        prefix: ast::ExprId,
        arguments: &[Association],
        reading: Reading,
        expected: TypeId,
        span: Span,
    ) -> ExprId {
        if let Some(op) = self.operator_named_by(prefix) {
            return self.prefix_operation(op, arguments, reading, expected, span);
        }
        let whole = match reading.how {
            How::Through(whole) => whole,
            How::Entity(entity) => return self.call(entity, arguments, span),
            _ => return self.intrinsic_neighbour(prefix, arguments[0].value, reading.ty, span),
        };
        let array = self.resolve(prefix, whole);
        let array = self.follow(array);
        let Some((indices, _)) = self.types().array(self.program.type_of(array)) else {
            return array;
        };
        let indices: SmallVec<[TypeId; 4]> =
            indices.iter().map(|&ty| self.types().base(ty)).collect();
        let kind = if self.is_range(arguments[0].value) {
            if !self.is_core() {
                self.report(self.dialect.lacks(span, "a slice"));
            }
            ExprKind::Slice(array, self.range(arguments[0].value, Some(indices[0])).0)
        } else {
            let values =
                arguments.iter().zip(indices).map(|(index, ty)| self.expression(index.value, ty));
            ExprKind::Index(array, values.collect())
        };
        self.push(kind, reading.ty, span)
    }

    /// Ada/CS does not let a scalar `out` parameter be read.
    pub(super) fn check_read(&mut self, expr: ast::ExprId, built: ExprId) -> ExprId {
        if let (false, ExprKind::Object(id)) = (self.is_core(), &self.program.exprs[built].kind)
            && self.program.objects[*id].role == Role::Parameter(Mode::Out)
            && self.types().is_scalar(self.program.objects[*id].ty)
            && self.target != Some(expr)
        {
            let message =
                format!("{} is an `out` parameter, so it cannot be read", self.quote(expr));
            self.report(Diagnostic::error(self.span(expr), message).help("make it `in out`"));
        }
        built
    }

    /// Why a name is no variable, if it is none.
    pub(super) fn why_constant(&self, mut expr: ExprId) -> Option<&'static str> {
        loop {
            expr = match self.program.exprs[expr].kind {
                ExprKind::Field(whole, _)
                | ExprKind::Index(whole, _)
                | ExprKind::Slice(whole, _) => whole,
                ExprKind::Error | ExprKind::Dereference(_) => return None,
                ExprKind::Static(_) => return Some("it is constant"),
                ExprKind::Call(..) => return Some("it comes from a function call"),
                ExprKind::Object(id) => {
                    return match self.program.objects[id].role {
                        Role::Constant | Role::Deferred | Role::Renaming { is_variable: false } => {
                            Some("it is constant")
                        }
                        Role::Parameter(Mode::In) => Some("an `in` parameter is read-only"),
                        Role::LoopVariable => Some("a loop's variable is read-only"),
                        _ => None,
                    };
                }
                _ => return Some("it is an expression"),
            };
        }
    }

    /// Requires what is about to be changed to be a variable.
    pub(super) fn require_variable(&mut self, expr: ast::ExprId, built: ExprId, change: &str) {
        let is_parenthesized = matches!(self.syntax(expr), ast::ExprKind::Parenthesized(_));
        if let Some(reason) =
            self.why_constant(built).or(is_parenthesized.then_some("it is in parentheses"))
        {
            self.error(
                self.span(expr),
                format!("{} cannot be {change}: {reason}", self.quote(expr)),
            );
        }
    }
}

impl EntityKind {
    pub(crate) fn describe(self, program: &crate::typed::Program) -> &'static str {
        match self {
            EntityKind::Pending | EntityKind::Error => "a faulty declaration",
            EntityKind::Object(id, _) => match program.objects[id].role {
                Role::Variable | Role::Renaming { is_variable: true } => "a variable",
                Role::Parameter(_) => "a parameter",
                Role::LoopVariable => "a loop variable",
                _ => "a constant",
            },
            EntityKind::Number(_) => "a named number",
            EntityKind::Type(_) => "a type",
            EntityKind::Literal(..) => "an enumeration literal",
            EntityKind::Subprogram(id) if program.subprograms[id].result == TypeId::VOID => {
                "a procedure"
            }
            EntityKind::Subprogram(_) => "a function",
            EntityKind::Intrinsic(_) => "a predefined subprogram",
            EntityKind::Exception(_) => "an exception",
            EntityKind::Package => "a package",
            EntityKind::Label(_, Labelled::Loop) => "the label of a loop",
            EntityKind::Label(_, Labelled::Block) => "the label of a block",
            EntityKind::Label(_, Labelled::Statement) => "a statement label",
        }
    }
}
