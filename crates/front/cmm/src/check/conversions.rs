//! Where a value meets a declared type: conversions, references and brace initialisers.

use lectern_source::with_stack;

use super::{Category, Checker, Effect, Entity, ExprInfo, Part};
use crate::Mode;
use crate::ast::{ExprId, ExprKind, UnaryOp};
use crate::error::Problem;
use crate::types::Ty;

impl Checker<'_> {
    /// Checks an expression or a list whose value is to have the type `ty`.
    pub(super) fn initialiser(&mut self, expr: ExprId, ty: Ty) -> Effect {
        let ExprKind::List(items) = self.tree[expr].kind else {
            let effect = self.expression(expr).effect;
            self.convert(expr, ty);
            return effect;
        };
        let items = &self.tree[items];
        let mut effect = Effect::None;
        if ty.is_aggregate() {
            let mut parts = Vec::with_capacity(items.len());
            self.braced_parts(items, ty, 0, &mut parts);
            let values = parts.iter().filter_map(|part| part.value);
            effect = values.map(|value| self.checked.exprs[value].effect).max().unwrap_or(effect);
            self.checked.lists.insert(expr, parts);
        } else {
            for &item in items {
                effect = with_stack(|| self.initialiser(item, ty));
            }
            self.refuse_extra(items.get(1..).unwrap_or_default(), ty);
        }
        self.checked.exprs[expr] = ExprInfo { ty, effect, ..ExprInfo::default() };
        effect
    }

    /// Spreads the items of one pair of braces over an aggregate.
    fn braced_parts(&mut self, mut items: &[ExprId], ty: Ty, depth: u32, parts: &mut Vec<Part>) {
        for &item in items {
            if !matches!(self.tree[item].kind, ExprKind::List(_)) {
                self.expression(item);
            }
        }
        self.take_parts(&mut items, ty, depth, parts);
        self.refuse_extra(items, ty);
    }

    /// Takes as many items as an aggregate has room for. A part without braces of its own takes
    /// its items from the same list.
    fn take_parts(&mut self, items: &mut &[ExprId], ty: Ty, depth: u32, parts: &mut Vec<Part>) {
        for index in 0.. {
            let types = &self.checked.types;
            let part_ty = match types.as_array(ty) {
                Some((element, length)) => {
                    length.is_none_or(|length| index < length).then_some(element)
                }
                None => types.fields(ty).get(index as usize).map(|&(_, ty)| ty),
            };
            let (Some(part_ty), Some(&item)) = (part_ty, items.first()) else { return };
            let list =
                if let ExprKind::List(list) = self.tree[item].kind { Some(list) } else { None };
            let is_whole =
                [part_ty, Ty::ERROR].contains(&self.type_of(item)) && !types.is_array(part_ty);
            let is_single = !part_ty.is_aggregate() || list.is_none() && is_whole;
            if !is_single && list.is_none() && types[part_ty].size == 0 {
                return;
            }
            parts.push(Part { index, depth, value: is_single.then_some(item) });
            if is_single || list.is_some() {
                items.split_off_first();
            }
            with_stack(|| match list {
                Some(_) if is_single => _ = self.initialiser(item, part_ty),
                Some(list) => self.braced_parts(&self.tree[list], part_ty, depth + 1, parts),
                None if is_single => self.convert(item, part_ty),
                None => self.take_parts(items, part_ty, depth + 1, parts),
            });
        }
    }

    fn refuse_extra(&mut self, extra: &[ExprId], ty: Ty) {
        if let Some(&first) = extra.first().filter(|_| ty != Ty::ERROR) {
            self.error(self.tree[first].span, Problem::TooManyInitialisers(self.type_name(ty)));
        }
    }

    /// Requires a checked expression to convert to `ty`.
    pub(super) fn convert(&mut self, expr: ExprId, ty: Ty) {
        let from = self.type_of(expr);
        if ty == Ty::DOUBLE {
            self.widen_literal(expr);
        }
        if ty == Ty::BYTES && matches!(self.tree[expr].kind, ExprKind::String(_)) {
            self.checked.exprs[expr].ty = ty;
            return;
        }
        let converts = from == ty
            || from.is_arithmetic() && ty.is_arithmetic()
            || (from, ty) == (Ty::INPUT, Ty::BOOL);
        if converts {
            self.record_conversion(expr, ty);
        } else {
            self.mismatch(expr, ty, "");
        }
    }

    fn mismatch(&mut self, expr: ExprId, expected: Ty, suffix: &str) {
        let found = self.type_of(expr);
        if found != Ty::ERROR && expected != Ty::ERROR {
            let (expected, found) = (self.type_name(expected) + suffix, self.type_name(found));
            self.error(self.tree[expr].span, Problem::Mismatch { expected, found });
        }
    }

    /// Has an unsuffixed floating literal, signed or not, read at double precision.
    pub(super) fn widen_literal(&mut self, expr: ExprId) {
        let layers = std::iter::successors(Some(expr), |&expr| match self.tree[expr].kind {
            ExprKind::Paren(inner) | ExprKind::Unary(UnaryOp::Plus | UnaryOp::Minus, inner) => {
                Some(inner)
            }
            _ => None,
        });
        let core = layers.clone().last().map(|core| self.tree[core].kind);
        if let Some(ExprKind::Float { has_suffix: false, .. }) = core {
            layers.for_each(|layer| self.checked.exprs[layer].ty = Ty::DOUBLE);
        }
    }

    /// Requires that a reference to `ty` can be bound to a checked expression. A `const` one takes
    /// any value that converts, in a temporary.
    pub(super) fn bind(&mut self, expr: ExprId, ty: Ty, is_const: bool) {
        let ExprInfo { ty: from, category, .. } = self.checked.exprs[expr];
        if category != Category::Value && from == ty {
            self.mark_aliased(expr);
        }
        if is_const {
            self.convert(expr, ty);
        } else if from != ty {
            self.mismatch(expr, ty, "&");
        } else {
            self.require_writable(expr, "bound to a reference");
        }
    }

    /// Requires a checked expression to be an array that the parameter type `ty` takes.
    pub(super) fn pass_array(&mut self, expr: ExprId, ty: Ty, is_const: bool) {
        let (types, info) = (&self.checked.types, self.checked.exprs[expr]);
        let is_array =
            types.is_array(info.ty) || info.ty == Ty::BYTES && self.mode == Mode::Library;
        if !is_array || types.element(info.ty) != types.element(ty) {
            self.mismatch(expr, ty, "");
        } else if info.category == Category::ConstPlace && !is_const {
            self.error(
                self.tree[expr].span,
                Problem::Constant("passed as an array that may change"),
            );
        }
    }

    pub(super) fn require_writable(&mut self, expr: ExprId, action: &'static str) {
        let ExprInfo { ty, category, entity, .. } = self.checked.exprs[expr];
        let span = self.tree[expr].span;
        match category {
            _ if ty == Ty::ERROR => ty,
            Category::Place => ty,
            Category::ConstPlace => self.conflict(span, Problem::Constant(action), entity),
            Category::Value => self.error(span, Problem::NotAPlace(action)),
        };
    }

    /// Notes that a place is handed on, so that its variable can be reached without its name.
    pub(super) fn mark_aliased(&mut self, place: ExprId) {
        match self.tree[place].kind {
            ExprKind::Paren(inner)
            | ExprKind::Comma(_, inner)
            | ExprKind::Increment { target: inner, .. }
            | ExprKind::Assign { target: inner, .. } => with_stack(|| self.mark_aliased(inner)),
            _ => {
                if let Entity::Variable(variable) = self.checked.exprs[place].entity {
                    self.checked.variables[variable].is_aliased = true;
                }
            }
        }
    }
}
