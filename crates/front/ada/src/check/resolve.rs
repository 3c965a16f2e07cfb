//! Overload resolution, second pass: down the tree with the type that the context wants, to keep
//! the one reading that fits and build it.

use lectern_source::{Diagnostic, Span, with_stack};

use super::Checker;
use super::readings::{How, Reading, Readings};
use crate::ast;
use crate::exact::Exact;
use crate::typed::{ExprId, ExprKind, TypeId, TypeKind, Types};

impl Checker<'_> {
    /// Checks a whole expression against the subtype that its context wants.
    pub(super) fn expression(&mut self, expr: ast::ExprId, expected: TypeId) -> ExprId {
        let built = self.resolve(expr, expected);
        let built = self.finish(built);
        if let Some(value) = self.program.static_value(built)
            && self.types().contains(expected, value) == Some(false)
        {
            self.warn_outside(&value.clone(), expected, self.span(expr));
        }
        built
    }

    pub(super) fn warn_outside(&mut self, value: &Exact, subtype: TypeId, span: Span) {
        let value = match self.types().contains(self.types().base(subtype), value) {
            Some(false) => format!("position {value}"),
            _ => self.types().spell_value(subtype, value),
        };
        let message =
            format!("{value} is out of range here, so this will raise `Constraint_Error`");
        self.report(Diagnostic::warning(span, message));
    }

    /// As [`Checker::expression`], for what may be part of a larger static expression, and so may
    /// lie outside its type.
    pub(super) fn resolve(&mut self, expr: ast::ExprId, expected: TypeId) -> ExprId {
        let mut fitting = self.readings(expr);
        fitting.retain(|reading| self.covers(expected, reading.ty));
        if fitting.is_empty() {
            return self.mismatch(expr, &self.describe(expected), Some(expected));
        }
        self.resolve_among(expr, fitting, Some(expected))
    }

    /// Resolves an expression whose context wants any type of a class, such as a discrete one.
    pub(super) fn resolve_in_class(
        &mut self,
        expr: ast::ExprId,
        class: fn(&Types, TypeId) -> bool,
        what: &str,
    ) -> ExprId {
        let mut fitting = self.readings(expr);
        fitting
            .retain(|reading| self.types().is_error(reading.ty) || class(self.types(), reading.ty));
        if fitting.is_empty() {
            return self.mismatch(expr, what, None);
        }
        self.resolve_among(expr, fitting, None)
    }

    fn mismatch(&mut self, expr: ast::ExprId, wanted: &str, expected: Option<TypeId>) -> ExprId {
        let (found, subject) = (self.readings[expr][0].ty, self.quote(expr));
        let message = match (expected, found) {
            (Some(TypeId::VOID), _) => {
                format!("{subject} is not a procedure call, and so not a statement")
            }
            (_, TypeId::VOID) => format!("{subject} calls a procedure, which gives no value"),
            _ => format!("expected {wanted}, found {}", self.describe_readings(expr)),
        };
        let mut error = Diagnostic::error(self.span(expr), message);
        if let Some(expected) =
            expected.filter(|&ty| self.types().is_numeric(ty) && self.types().is_numeric(found))
        {
            error = error.help(match found {
                TypeId::UNIVERSAL_INTEGER => "a real literal has a point, as in `1.0`".to_owned(),
                _ => format!(
                    "numbers convert only when asked: `{}(...)`",
                    self.types()[expected].name
                ),
            });
        } else if matches!(self.syntax(expr), ast::ExprKind::Parenthesized(_))
            && expected.is_some_and(|ty| self.types().is_composite(ty))
        {
            error = error.help("an aggregate of one component must name it, as in `(1 => X)`");
        }
        self.report(error);
        self.poison()
    }

    fn resolve_among(
        &mut self,
        expr: ast::ExprId,
        mut fitting: Readings,
        expected: Option<TypeId>,
    ) -> ExprId {
        if self.types().is_error(fitting[0].ty)
            || expected.is_some_and(|ty| self.types().is_error(ty))
        {
            return self.poison();
        }
        if fitting.len() > 1 {
            // Operators on plain literals win, unless the context asks for a type of their result.
            let is_plain = |reading: &Reading| match reading.how {
                How::Predefined(ty) => is_universal(ty),
                _ => is_universal(reading.ty),
            };
            let is_typed = expected.is_some() && fitting.iter().any(|r| is_universal(r.ty));
            if fitting.iter().any(|reading| is_plain(reading) != is_typed) {
                fitting.retain(|reading| is_plain(reading) != is_typed);
            }
        }
        let [reading] = fitting[..] else { return self.ambiguity(expr, &fitting) };
        let expected = expected.unwrap_or_else(|| self.default_type(reading.ty));
        if matches!(self.types().kind(expected), TypeKind::Pending | TypeKind::Allocator(_)) {
            let message = format!("nothing here tells the type of {}", self.describe(expected));
            let error = Diagnostic::error(self.span(expr), message);
            self.report(error.help("qualify it, as in `T'(...)`"));
            return self.poison();
        }
        let built = with_stack(|| self.build(expr, reading, expected));
        let built = self.settle(built, expected);
        self.resolved[expr] = built.into();
        built
    }

    /// The type of a literal whose context does not give one.
    pub(super) fn default_type(&self, ty: TypeId) -> TypeId {
        match ty {
            TypeId::ANY_CHARACTER => TypeId::CHARACTER,
            TypeId::ANY_STRING => self.string,
            _ => ty,
        }
    }

    fn ambiguity(&mut self, expr: ast::ExprId, readings: &[Reading]) -> ExprId {
        let mut error =
            Diagnostic::error(self.span(expr), format!("{} is ambiguous", self.quote(expr)));
        for reading in readings {
            error = match reading.how {
                How::Entity(entity) => self.with_candidate(error, entity, "it fits"),
                How::Predefined(ty) => {
                    error.help(format!("the predefined one for {} fits", self.describe(ty)))
                }
                How::Through(ty) => {
                    error.help(format!("the prefix could be {}", self.describe(ty)))
                }
                _ => error.help(format!("it could be {}", self.describe(reading.ty))),
            };
        }
        self.report(error.help("qualify an operand or the whole, as in `T'(...)`"));
        self.poison()
    }

    fn build(&mut self, expr: ast::ExprId, reading: Reading, expected: TypeId) -> ExprId {
        use ast::ExprKind as Syntax;
        let span = self.span(expr);
        match (reading.how, self.syntax(expr)) {
            (How::Built(built), _) => self.check_read(expr, built),
            (_, &Syntax::Character(byte)) => self.character(byte, expected, span),
            (_, Syntax::String | Syntax::Aggregate(_)) => self.aggregate(expr, expected),
            (_, Syntax::Null) => self.push(ExprKind::Null, expected, span),
            (_, &Syntax::Parenthesized(inner)) => {
                if self.assigned_value == Some(expr) {
                    self.assigned_value = Some(inner);
                }
                self.resolve(inner, expected)
            }
            (_, &Syntax::Unary(op, operand)) => {
                self.operation(op, &[operand], reading, expected, span)
            }
            (_, &Syntax::Binary(op, left, right)) => {
                self.operation(op, &[left, right], reading, expected, span)
            }
            (_, Syntax::Apply(prefix, arguments)) => {
                self.application(*prefix, arguments, reading, expected, span)
            }
            _ => self.name(expr, reading),
        }
    }

    /// Gives a universal value or an allocator the type that its context wants.
    fn settle(&mut self, expr: ExprId, expected: TypeId) -> ExprId {
        let (base, built) = (self.types().base(expected), &self.program.exprs[expr]);
        let (is_universal, span) = (is_universal(built.ty) && built.ty != base, built.span);
        match built.kind {
            ExprKind::Static(_) if is_universal => self.program.exprs[expr].ty = base,
            ExprKind::New(_) => self.program.exprs[expr].ty = base,
            _ if is_universal => return self.push(ExprKind::Convert(expr), base, span),
            _ => {}
        }
        expr
    }

    /// Ends a static expression, whose value must now fit its type.
    pub(super) fn finish(&mut self, expr: ExprId) -> ExprId {
        let Some(value) = self.program.static_value(expr) else { return expr };
        let (types, span) = (self.types(), self.program.exprs[expr].span);
        let base = types.base(self.program.type_of(expr));
        let fits = match value {
            Exact::Big(_) if types.is_float(base) => {
                value.to_float(types.float_bits(base)).is_finite()
            }
            _ => types.contains(base, value) != Some(false),
        };
        if fits {
            return expr;
        }
        let name = if is_universal(base) { "64 bits".to_owned() } else { self.describe(base) };
        self.fail(span, format!("the value {value} does not fit in {name}"))
    }

    pub(super) fn character(&mut self, byte: u8, ty: TypeId, span: Span) -> ExprId {
        let (base, image) = (self.types().base(ty), format!("'{}'", char::from(byte)));
        let position = match self.types().kind(base) {
            TypeKind::Enumeration(literals) => {
                literals.iter().position(|literal| *literal == image)
            }
            _ => Some(byte.into()),
        };
        match position {
            Some(position) => self.constant(Exact::Small(position as i64), base, span),
            None => self.fail(span, format!("{image} is not a value of {}", self.describe(base))),
        }
    }

    pub(super) fn condition(&mut self, expr: ast::ExprId) -> ExprId {
        self.resolve_in_class(expr, Types::is_boolean, "`Boolean`")
    }

    /// Converts or qualifies, at once if the value is static and fits.
    pub(super) fn coerce(
        &mut self,
        make: fn(ExprId) -> ExprKind,
        operand: ExprId,
        ty: TypeId,
        span: Span,
    ) -> ExprId {
        if self.is_poison(operand) || self.types().is_error(ty) {
            return self.poison();
        }
        if let Some(value) = self.program.static_value(operand) {
            let value = if self.types().is_float(ty) { value.clone() } else { value.round() };
            match self.types().contains(ty, &value) {
                Some(true) => return self.constant(value, ty, span),
                Some(false) if value.to_i64().is_some() => self.warn_outside(&value, ty, span),
                _ => {}
            }
        }
        let operand = self.finish(operand);
        self.push(make(operand), ty, span)
    }
}

pub(super) fn is_universal(ty: TypeId) -> bool {
    matches!(ty, TypeId::UNIVERSAL_INTEGER | TypeId::UNIVERSAL_REAL)
}
