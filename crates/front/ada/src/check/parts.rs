//! Names with a prefix: components, indices, slices and `.all`, and the calls and conversions that
//! look just like them.

use lectern_source::{Diagnostic, Ident, Span, closest, plural};
use smallvec::SmallVec;

use super::Checker;
use super::readings::{How, Reading, Readings};
use super::scopes::{Entities, EntityKind};
use crate::ast::{self, Association, Op};
use crate::typed::{ExprId, ExprKind, TypeId, TypeKind};

impl Checker<'_> {
    /// `prefix.all`, or a component of a record.
    pub(super) fn selection_readings(&mut self, expr: ast::ExprId) -> Readings {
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
}
