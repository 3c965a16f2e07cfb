//! Aggregates and string literals.

use std::borrow::Cow;
use std::rc::Rc;

use lectern_source::{Diagnostic, Span, closest, with_stack};

use super::Checker;
use super::choices::Coverage;
use crate::ast::{self, Association};
use crate::exact::Exact;
use crate::lexer::unquote;
use crate::typed::{Aggregate, ExprId, ExprKind, Field, TypeId, TypeKind};

impl<'a> Checker<'a> {
    pub(super) fn aggregate(&mut self, expr: ast::ExprId, ty: TypeId) -> ExprId {
        let span = self.span(expr);
        let built = match self.types().kind(ty) {
            TypeKind::Error => self.poison(),
            TypeKind::Array { .. } => {
                let has_bounds = self.types().index_constraint(ty).is_some()
                    || self.assigned_value == Some(expr);
                self.array_aggregate(expr, ty, 0, has_bounds)
            }
            TypeKind::Record(fields) => {
                let (fields, associations) =
                    (fields.clone(), self.associations(expr).unwrap_or_default());
                self.record_aggregate(&associations, &fields, ty, span)
            }
            _ => self.fail(span, format!("expected {}, found an aggregate", self.describe(ty))),
        };
        self.resolved[expr] = built.into();
        built
    }

    fn associations(&self, expr: ast::ExprId) -> Option<Cow<'a, [Association]>> {
        match *self.syntax(expr) {
            ast::ExprKind::Aggregate(ref associations) => Some(Cow::Borrowed(associations)),
            ast::ExprKind::Parenthesized(value) if !self.is_core() => {
                Some(Cow::Owned(vec![Association { choices: vec![], value }]))
            }
            _ => None,
        }
    }

    fn record_aggregate(
        &mut self,
        associations: &[Association],
        fields: &Rc<[Field]>,
        ty: TypeId,
        span: Span,
    ) -> ExprId {
        let mut values: Vec<Option<ExprId>> = vec![None; fields.len()];
        let errors = self.diagnostics.error_count();
        // Where the search for the next positional component starts; none after a named one.
        let mut next = Some(0);
        for (position, Association { choices, value }) in associations.iter().enumerate() {
            let is_open =
                |at: &usize| values[*at].is_none() && self.is_in_variant(&fields[*at], &values);
            let chosen: Vec<usize> = if choices.is_empty() {
                next.and_then(|next| (next..fields.len()).find(is_open)).into_iter().collect()
            } else if self.is_others(choices, position + 1 == associations.len()) {
                (0..fields.len()).filter(is_open).collect()
            } else {
                choices
                    .iter()
                    .filter_map(|&choice| self.component_named(choice, fields, ty))
                    .collect()
            };
            let at = self.span(*value);
            let Some(&first) = chosen.first() else {
                if self.diagnostics.error_count() == errors {
                    let message =
                        format!("no component of {} is left for this value", self.describe(ty));
                    self.error(at, message);
                }
                continue;
            };
            next = next.filter(|_| choices.is_empty()).map(|_| first + 1);
            let built = self.expression(*value, fields[first].ty);
            for index in chosen {
                let Field { spelling, ty, is_tag, .. } = &fields[index];
                if values[index].replace(built).is_some() {
                    self.error(at, format!("`{spelling}` is given two values"));
                } else if !self.covers(*ty, fields[first].ty) {
                    let message =
                        format!("`{spelling}` has another type than `{}`", fields[first].spelling);
                    self.error(at, message);
                } else if *is_tag
                    && self.program.static_value(built).is_none()
                    && !self.is_poison(built)
                {
                    self.error(at, format!("the tag `{spelling}` needs a static value"));
                }
            }
        }
        let is_wrong = |(field, value): &(&Field, &Option<ExprId>)| {
            value.is_some() != self.is_in_variant(field, &values)
        };
        match fields
            .iter()
            .zip(&values)
            .find(is_wrong)
            .filter(|_| self.diagnostics.error_count() == errors)
        {
            Some((field, None)) => {
                self.fail(span, format!("no value is given for `{}`", field.spelling))
            }
            Some((field, _)) => {
                self.fail(span, format!("`{}` belongs to another variant", field.spelling))
            }
            None => self.push(ExprKind::Record(values), ty, span),
        }
    }

    fn is_in_variant(&self, field: &Field, values: &[Option<ExprId>]) -> bool {
        field.guard.is_none_or(|(tag, wanted)| {
            values[tag].and_then(|tag| self.program.static_value(tag))
                == Some(&Exact::Small(wanted))
        })
    }

    fn component_named(
        &mut self,
        choice: ast::ExprId,
        fields: &[Field],
        ty: TypeId,
    ) -> Option<usize> {
        let found = fields.iter().position(|field| self.is_name(choice, field.name));
        if found.is_none() {
            let span = self.span(choice);
            let message =
                format!("{} is not a component of {}", self.quote(choice), self.describe(ty));
            let error = Diagnostic::error(span, message);
            let known = fields.iter().map(|field| field.spelling.as_str());
            self.report(error.suggest(closest(&self.spell(span), known)));
        }
        found
    }

    fn array_aggregate(
        &mut self,
        expr: ast::ExprId,
        ty: TypeId,
        dimension: usize,
        has_bounds: bool,
    ) -> ExprId {
        let span = self.span(expr);
        let (indices, component) = self.types().array(ty).expect("it is an array type");
        let (index, is_last) = (indices[dimension], dimension + 1 == indices.len());
        if is_last
            && matches!(self.syntax(expr), ast::ExprKind::String)
            && self.types().is_character(component)
        {
            return self.string_literal(component, ty, span);
        }
        let Some(associations) = self.associations(expr) else {
            return self.fail(span, "expected a row of the array, as an aggregate");
        };
        let (mut aggregate, mut coverage) = (Aggregate::default(), Coverage::default());
        for (position, Association { choices, value }) in associations.iter().enumerate() {
            let value = match is_last {
                true => self.expression(*value, component),
                false => with_stack(|| self.array_aggregate(*value, ty, dimension + 1, has_bounds)),
            };
            if choices.is_empty() {
                aggregate.positional.push(value);
            } else if self.is_others(choices, position + 1 == associations.len()) {
                aggregate.others = Some(value);
            } else {
                for &choice in choices {
                    let range = self.choice(choice, index);
                    let is_plain =
                        |range| self.static_positions(range).is_some_and(|(low, high)| low <= high);
                    if let Some(range) = range.filter(|&range| {
                        associations.len() + choices.len() == 2 && !is_plain(range)
                    }) {
                        aggregate.computed = Some((range, value));
                    } else if let Some((low, high)) =
                        self.cover(&mut coverage, range, index, self.span(choice))
                    {
                        aggregate.named.push((low, high, value));
                    }
                }
            }
        }
        aggregate.named.sort_unstable_by_key(|&(low, ..)| low);
        match (aggregate.others, coverage.extent()) {
            (_, Some(_)) if !aggregate.positional.is_empty() => {
                self.error(span, "an array aggregate cannot mix positional and named components");
            }
            (Some(_), _) if !has_bounds => {
                let error =
                    Diagnostic::error(span, "`others` needs bounds, and nothing here gives them");
                self.report(error.help("qualify the aggregate with a constrained subtype"));
            }
            (None, Some(extent)) => self.require_coverage(&coverage, extent, index, span),
            (None, None)
                if aggregate.positional.is_empty()
                    && aggregate.computed.is_none()
                    && !coverage.is_in_doubt =>
            {
                self.error(span, "an array aggregate needs a component");
            }
            _ => {}
        }
        self.push(ExprKind::Array(Box::new(aggregate)), ty, span)
    }

    /// Plain bytes where that is possible, and otherwise an aggregate of characters.
    fn string_literal(&mut self, component: TypeId, ty: TypeId, span: Span) -> ExprId {
        let text = unquote(self.file.slice(span));
        if self.types().view(component) == TypeId::CHARACTER {
            return self.push(ExprKind::Bytes(text), ty, span);
        }
        let positional =
            text.into_iter().map(|byte| self.character(byte, component, span)).collect();
        self.push(
            ExprKind::Array(Box::new(Aggregate { positional, ..Aggregate::default() })),
            ty,
            span,
        )
    }
}
