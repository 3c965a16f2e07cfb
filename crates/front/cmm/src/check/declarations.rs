//! Declarations of variables and structs, and the types that they spell.

use cranelift_entity::EntityList;
use lectern_source::{Ident, Span, with_stack};
use rustc_hash::FxHashMap;

use super::{Category, Checker, Entity};
use crate::ast::{Declarator, ExprId, ExprKind, StmtId, StmtKind, TypeName, TypeSpec, VarId};
use crate::error::Problem;
use crate::types::Ty;

const LARGEST_OBJECT: u64 = 1 << 30;
const LARGEST_GLOBALS: u64 = 3 << 29;
const TYPE_WORDS: &[&str] =
    &["auto", "bool", "char", "double", "float", "int", "long", "return", "string", "void"];

/// Where a declarator stands, which decides what its sizes may be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Storage {
    Local,
    /// A global or a field.
    Fixed,
    Parameter,
}

impl Checker<'_> {
    /// None for `auto`.
    pub(super) fn resolve_type(&mut self, name: TypeName, span: Span) -> Option<Ty> {
        let name = match name {
            TypeName::Auto => return None,
            TypeName::BuiltIn(ty) => return Some(ty),
            TypeName::Named(name) => name,
        };
        Some(match self.scopes.lookup(name) {
            Some(&Entity::Type(ty)) => ty,
            Some(Entity::Unknown) => Ty::ERROR,
            _ if self.tree.skipped_names.contains(&name) => Ty::ERROR,
            _ => {
                let suggestion = self.suggestion(name, TYPE_WORDS);
                self.error(span, Problem::UnknownType { name: self.spell(name), suggestion })
            }
        })
    }

    /// The type of a parameter, a field, an array or a cast, where `auto` has nothing to go by.
    pub(super) fn explicit_type(&mut self, spec: TypeSpec) -> Ty {
        let ty = self.resolve_type(spec.name, spec.span);
        ty.unwrap_or_else(|| self.error(spec.span, Problem::CannotDeduce))
    }

    /// Applies a declarator's sizes to the type that it starts from.
    pub(super) fn declared_type(&mut self, id: VarId, mut ty: Ty, storage: Storage) -> Ty {
        let Declarator { ident, is_reference, sizes, initialiser, span, .. } = self.tree[id];
        if ty == Ty::VOID {
            ty = self.error(ident.span, Problem::VoidVariable(self.spell(ident.name)));
        } else if is_reference && !sizes.is_empty() {
            ty = self.error(span, Problem::ArrayOfReferences);
        } else if is_reference && storage == Storage::Fixed {
            ty = self.error(span, Problem::StoredReference);
        }
        for (position, &size) in self.tree[sizes].iter().enumerate().rev() {
            let is_passed = storage == Storage::Parameter && position == 0;
            let is_counted = initialiser.is_some() && position == 0;
            let length = match self.tree[size].kind {
                ExprKind::Omitted if is_passed || is_counted => Ok(None),
                ExprKind::Omitted => Err(self.error(self.tree[size].span, Problem::MissingSize)),
                _ => self.array_length(size, is_passed || storage == Storage::Local),
            };
            ty = match length {
                Ok(length) => self.checked.types.array(ty, length.filter(|_| !is_passed)),
                Err(error) => error,
            };
            ty = self.limit_size(ty, ident);
        }
        ty
    }

    /// None if it is known only at run time. One too large for any array saturates.
    fn array_length(&mut self, size: ExprId, may_vary: bool) -> Result<Option<u32>, Ty> {
        let (ty, span) = (self.expression(size).ty, self.tree[size].span);
        self.require(size, ty.is_integer(), "an array's size", "an integer");
        match self.constant_as(size, Ty::LONG) {
            _ if !ty.is_integer() => Err(Ty::ERROR),
            Some(..0) => Err(self.error(span, Problem::NegativeSize)),
            Some(length) => Ok(Some(length.try_into().unwrap_or(u32::MAX))),
            None if may_vary => Ok(None),
            None => Err(self.error(span, Problem::NotConstant("the size of this array"))),
        }
    }

    fn limit_size(&mut self, ty: Ty, ident: Ident) -> Ty {
        let types = &self.checked.types;
        let length = types.as_array(ty).and_then(|(_, length)| length).unwrap_or(0);
        if types[ty].size.max(length.into()) <= LARGEST_OBJECT {
            return ty;
        }
        self.error(ident.span, Problem::TooLarge(self.spell(ident.name)))
    }

    pub(super) fn declaration(&mut self, declarators: EntityList<VarId>) {
        let declarators = &self.tree[declarators];
        let spec = self.tree[declarators[0]].spec;
        let base = self.resolve_type(spec.name, spec.span);
        for &id in declarators {
            self.variable(id, base);
        }
    }

    /// Checks one declarator, which starts from the type `base` or, if that is none, `auto`.
    fn variable(&mut self, id: VarId, base: Option<Ty>) {
        let Declarator { spec, ident, is_reference, sizes, initialiser, .. } = self.tree[id];
        let is_global = self.is_at_file_level();
        let storage = if is_global { Storage::Fixed } else { Storage::Local };
        let base =
            if base.is_none() && !sizes.is_empty() { Some(self.explicit_type(spec)) } else { base };
        let mut ty = self.declared_type(id, base.unwrap_or(Ty::ERROR), storage);
        self.add_variable(id, ty);
        if let Some(value) = initialiser {
            let first_size = self.tree[sizes].first().map(|&size| self.tree[size].kind);
            let is_counted = matches!(first_size, Some(ExprKind::Omitted));
            self.checked.variables[id].is_unbound = is_reference || is_counted || base.is_none();
            ty = match base {
                None if is_reference && is_global => ty,
                None => self.deduced_type(value, is_reference, spec.is_const),
                Some(_) if sizes.is_empty() => self.single_initialiser(id, value, ty),
                Some(_) => self.array_initialiser(value, ty, is_counted),
            };
            let constant = (spec.is_const && !is_reference).then(|| self.constant_as(value, ty));
            let variable = &mut self.checked.variables[id];
            (variable.is_unbound, variable.is_used_early) = (false, variable.is_used);
            variable.constant = constant.flatten();
        } else if base != Some(Ty::ERROR) {
            let needs = [
                (base.is_none(), "`auto`"),
                (is_reference, "a reference"),
                (spec.is_const, "`const`"),
            ];
            if let Some(&(_, reason)) = needs.iter().find(|(applies, _)| *applies) {
                ty = self
                    .error(ident.span, Problem::NeedsInitialiser(self.spell(ident.name), reason));
            }
        }
        self.checked.variables[id].ty = self.limit_size(ty, ident);
        if is_global {
            self.count_global(id);
        }
    }

    /// Brings a variable into scope.
    pub(super) fn add_variable(&mut self, id: VarId, ty: Ty) {
        let is_global = self.is_at_file_level();
        let variable = &mut self.checked.variables[id];
        (variable.ty, variable.is_global, variable.owner) = (ty, is_global, self.context.function);
        self.context.live.push(id);
        self.declare(self.tree[id].ident, Entity::Variable(id));
    }

    fn count_global(&mut self, id: VarId) {
        let before = self.bytes_of_globals;
        self.bytes_of_globals += self.checked.types[self.checked.variables[id].ty].size;
        if before <= LARGEST_GLOBALS && self.bytes_of_globals > LARGEST_GLOBALS {
            let ident = self.tree[id].ident;
            self.error(ident.span, Problem::GlobalsTooLarge(self.spell(ident.name)));
        }
    }

    fn deduced_type(&mut self, value: ExprId, is_reference: bool, is_const: bool) -> Ty {
        let (info, span) = (self.expression(value), self.tree[value].span);
        if matches!(info.ty, Ty::VOID | Ty::INPUT) {
            let ty = self.type_name(info.ty);
            return self.error(span, Problem::Unsupported { ty, action: "kept in a variable" });
        }
        if is_reference {
            self.bind(value, info.ty, is_const);
        } else if self.checked.types.is_array(info.ty) {
            return self.error(span, Problem::WholeArray("copied"));
        }
        info.ty
    }

    /// Checks what initialises a parameter or a variable that is no array.
    pub(super) fn single_initialiser(&mut self, id: VarId, value: ExprId, ty: Ty) -> Ty {
        let Declarator { spec, is_reference, .. } = self.tree[id];
        let is_list = matches!(self.tree[value].kind, ExprKind::List(_));
        if is_reference && !(is_list && spec.is_const) {
            self.expression(value);
            self.bind(value, ty, spec.is_const);
        } else {
            self.initialiser(value, ty);
        }
        ty
    }

    /// Gives the array's type, with the length that the list sets if it `is_counted`.
    fn array_initialiser(&mut self, value: ExprId, ty: Ty, is_counted: bool) -> Ty {
        let span = self.tree[value].span;
        if !matches!(self.tree[value].kind, ExprKind::List(_)) {
            let is_sound = self.expression(value).ty != Ty::ERROR && ty != Ty::ERROR;
            return if is_sound { self.error(span, Problem::ArrayNeedsList) } else { Ty::ERROR };
        }
        let Some((element, _)) = self.checked.types.as_array(ty) else {
            self.check_loosely(value);
            return ty;
        };
        self.initialiser(value, ty);
        let parts = &self.checked.lists[&value];
        let length = parts.iter().filter(|part| part.depth == 0).count() as u32;
        if self.checked.types[element].is_dynamic {
            let mut values = parts.iter().filter_map(|part| part.value);
            if is_counted || !values.all(|value| self.constant_as(value, Ty::DOUBLE) == Some(0)) {
                return self.error(span, Problem::VariableRows);
            }
        }
        if is_counted { self.checked.types.array(element, Some(length)) } else { ty }
    }

    /// Finds the mistakes inside an initialiser that has no sound type to be held to.
    pub(super) fn check_loosely(&mut self, value: ExprId) {
        self.initialiser(value, Ty::ERROR);
    }

    /// Checks the variable of a range-`for` over this checked expression.
    pub(super) fn range_variable(&mut self, id: VarId, range: ExprId) {
        let Declarator { spec, ident, is_reference, span, .. } = self.tree[id];
        let info = self.checked.exprs[range];
        let element = self.checked.types.element(info.ty);
        self.require(range, element.is_some(), "the range of a `for`", "an array or a string");
        let element = element.unwrap_or(Ty::ERROR);
        let base = self.resolve_type(spec.name, spec.span).unwrap_or(element);
        let mut ty = self.declared_type(id, base, Storage::Local);
        let may_write = is_reference && !spec.is_const;
        let converts = ty.is_arithmetic() && element.is_arithmetic() && !may_write;
        if ty != element && !converts && ty != Ty::ERROR && element != Ty::ERROR {
            let (expected, found) = (self.type_name(element), self.type_name(ty));
            self.error(spec.span, Problem::Mismatch { expected, found });
        } else if self.checked.types.is_array(ty) && !is_reference {
            ty = self.error(ident.span, Problem::WholeArray("copied"));
        } else if may_write && info.category == Category::ConstPlace {
            self.error(span, Problem::Constant("bound to a reference"));
        }
        self.add_variable(id, ty);
        self.checked.variables[id].is_loop_variable = true;
    }

    pub(super) fn structure(&mut self, ident: Ident, members: EntityList<StmtId>) {
        let tree = self.tree;
        let mut fields = vec![];
        let mut is_whole = true;
        let mut seen = FxHashMap::default();
        for &member in &tree[members] {
            let mut kind = tree[member].kind;
            // As in C, a struct defined in another belongs to the scope around both.
            if let StmtKind::Struct { ident, fields, variables } = kind {
                with_stack(|| self.structure(ident, fields));
                kind = variables.map_or(StmtKind::Empty, |variables| tree[variables].kind);
            }
            let declarators = match kind {
                StmtKind::Declaration(declarators) => &tree[declarators],
                StmtKind::Empty => continue,
                other => {
                    if !matches!(other, StmtKind::Error) {
                        self.error(tree[member].span, Problem::BadField);
                    }
                    is_whole = false;
                    continue;
                }
            };
            let base = self.explicit_type(tree[declarators[0]].spec);
            for &id in declarators {
                let Declarator { spec, ident, initialiser, span, .. } = tree[id];
                let mut ty = self.declared_type(id, base, Storage::Fixed);
                if spec.is_const || initialiser.is_some() {
                    ty = self.error(span, Problem::BadField);
                } else if let Some(earlier) = seen.insert(ident.name, id) {
                    let problem = Problem::Redeclared(self.spell(ident.name));
                    ty = self.conflict(ident.span, problem, Entity::Variable(earlier));
                }
                self.checked.variables[id].ty = ty;
                fields.push((ident.name, ty));
            }
        }
        let ty = self.checked.types.structure(tree.name(ident.name), fields);
        let ty = if is_whole { self.limit_size(ty, ident) } else { Ty::ERROR };
        self.declare(ident, Entity::Type(ty));
    }
}
