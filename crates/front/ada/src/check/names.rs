//! Names: what they denote, their readings as values, and whether they may be read or changed.

use lectern_source::{Diagnostic, Ident, MOST_SUGGESTIONS, Name, Span, closest, with_stack};

use super::Checker;
use super::predefined::FILES;
use super::readings::Readings;
use super::scopes::{Entities, EntityId, EntityKind, ScopeId};
use crate::ast::{self, Mode};
use crate::exact::Exact;
use crate::typed::{ExprId, ExprKind, Role, TypeId};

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
            let message = format!("`{}` cannot be used in its own declaration", self.spell(span));
            self.error(span, message);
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
                let error = error(&format!("{}, ", self.kind_of(entity).describe(&self.program)));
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
            let feature = format!("`'{}` as a type", self.spell(name.span));
            self.report(self.dialect.lacks(name.span, &feature));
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
            let message = format!("{} cannot be {change}: {reason}", self.quote(expr));
            self.error(self.span(expr), message);
        }
    }
}
