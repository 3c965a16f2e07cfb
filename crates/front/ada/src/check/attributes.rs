//! Attributes.

use lectern_source::{Ident, Span, plural};

use super::Checker;
use crate::ast::{self, Association, Op};
use crate::exact::Exact;
use crate::typed::{End, ExprId, ExprKind, Range, TypeId, Types};

impl Checker<'_> {
    /// `prefix'name [(arguments)]`.
    pub(super) fn attribute(
        &mut self,
        prefix: ast::ExprId,
        name: Ident,
        arguments: &[Association],
        span: Span,
    ) -> ExprId {
        let attribute = self.spell(name.span).to_ascii_lowercase();
        let arity = match (attribute.as_str(), self.is_core()) {
            ("first" | "last", _) | ("length", true) => {
                let Some((range, ty)) = self.range_attribute(prefix, arguments, span) else {
                    return self.poison();
                };
                return match attribute.as_str() {
                    "first" => self.bound(range, End::First, ty, span),
                    "last" => self.bound(range, End::Last, ty, span),
                    _ if self
                        .denoted_type(prefix)
                        .is_some_and(|mark| self.types().is_scalar(mark)) =>
                    {
                        self.fail(span, "only an array has a `'Length`")
                    }
                    _ => self.length(range, ty, span),
                };
            }
            ("range", true) => return self.fail(span, "expected a value, found a range"),
            ("len", false) if arguments.is_empty() => {
                let text = self.expression(prefix, TypeId::TEXT);
                return self.push(ExprKind::Length(text, 0), TypeId::INTEGER, span);
            }
            ("val" | "succ" | "pred", _) | ("pos" | "image" | "value", true) => 1,
            ("min" | "max", true) => 2,
            _ => {
                let feature = format!("the attribute `'{}`", self.spell(name.span));
                self.report(self.dialect.lacks(name.span, &feature));
                return self.poison();
            }
        };
        let is_object =
            self.denoted_type(prefix).is_none() && attribute == "image" && arguments.is_empty();
        if is_object {
            let error = self.dialect.lacks(span, "`'Image` of an object");
            self.report(error.help("write `T'Image (X)`"));
            return self.poison();
        }
        let mark = self.type_mark(prefix);
        let (ty, spelling) = (self.types().base(mark), self.spell(name.span));
        let takes_floats = self.is_core() && !matches!(attribute.as_str(), "pos" | "val");
        if !(self.types().is_discrete(ty) || takes_floats && self.types().is_float(ty)) {
            let class = if takes_floats { "scalar" } else { "discrete" };
            let message =
                format!("`'{spelling}` needs a {class} type, not {}", self.describe(mark));
            return if ty == TypeId::ERROR { self.poison() } else { self.fail(span, message) };
        }
        if arguments.len() != arity || arguments.iter().any(|argument| !argument.choices.is_empty())
        {
            return self.fail(span, format!("`'{spelling}` takes {}", plural(arity, "argument")));
        }
        self.function_attribute(&attribute, ty, arguments, span)
    }

    fn function_attribute(
        &mut self,
        attribute: &str,
        ty: TypeId,
        arguments: &[Association],
        span: Span,
    ) -> ExprId {
        let first = arguments[0].value;
        match attribute {
            "succ" => self.neighbour(Op::Plus, first, ty, span),
            "pred" => self.neighbour(Op::Minus, first, ty, span),
            "pos" => {
                let value = self.resolve(first, ty);
                self.position(value, span)
            }
            "val" => {
                let position = match self.is_core() {
                    true => self.resolve_in_class(first, Types::is_integer, "an integer"),
                    false => self.resolve_in_class(first, Types::is_discrete, "a discrete value"),
                };
                self.coerce(ExprKind::Convert, position, ty, span)
            }
            "image" => {
                let value = self.expression(first, ty);
                self.push(ExprKind::Image(value), self.string, span)
            }
            "value" => {
                let text = self.expression(first, self.string);
                self.push(ExprKind::Value(text), ty, span)
            }
            _ => {
                let (left, right) = (self.resolve(first, ty), self.resolve(arguments[1].value, ty));
                let op = if attribute == "min" { Op::Min } else { Op::Max };
                self.binary(op, left, right, ty, span)
            }
        }
    }

    fn position(&mut self, value: ExprId, span: Span) -> ExprId {
        self.coerce(ExprKind::Convert, value, TypeId::UNIVERSAL_INTEGER, span)
    }

    /// The value one position up or down.
    pub(super) fn neighbour(
        &mut self,
        step: Op,
        argument: ast::ExprId,
        ty: TypeId,
        span: Span,
    ) -> ExprId {
        let value = self.resolve(argument, ty);
        if self.types().is_float(ty) {
            let value = self.finish(value);
            return self.push(ExprKind::Adjacent(step, value), ty, span);
        }
        let position = self.position(value, span);
        let one = self.constant(Exact::Small(1), TypeId::UNIVERSAL_INTEGER, span);
        let next = self.binary(step, position, one, TypeId::UNIVERSAL_INTEGER, span);
        self.coerce(ExprKind::Convert, next, ty, span)
    }

    /// The range that `'First`, `'Last`, `'Length` and `'Range` speak of, and its type.
    pub(super) fn range_attribute(
        &mut self,
        prefix: ast::ExprId,
        arguments: &[Association],
        span: Span,
    ) -> Option<(Range, TypeId)> {
        let mark = self.denoted_type(prefix);
        if let Some(scalar) = mark.filter(|&ty| self.types().is_scalar(ty) && arguments.is_empty())
        {
            return Some((Range::Subtype(scalar), scalar));
        }
        let array = mark.is_none().then(|| {
            let built = self.resolve_in_class(
                prefix,
                |types, ty| types.is_array(types.followed(ty)),
                "an array or a type",
            );
            self.follow(built)
        });
        let ty = mark
            .or(array.map(|array| self.program.type_of(array)))
            .filter(|&ty| !self.types().is_error(ty))?;
        let constraint = self.types().index_constraint(ty).cloned();
        let Some((indices, _)) =
            self.types().array(ty).filter(|_| array.is_some() || constraint.is_some())
        else {
            self.error(span, format!("{} has no bounds of its own", self.describe(ty)));
            return None;
        };
        let indices = indices.clone();
        let dimension = self.dimension(arguments, indices.len())?;
        // The bounds of a plain object are its subtype's; any other prefix must be evaluated.
        let is_plain = |mut array: ExprId| loop {
            match self.program.exprs[array].kind {
                ExprKind::Field(whole, _) if self.is_core() => array = whole,
                ref kind => return matches!(kind, ExprKind::Object(_)),
            }
        };
        let range = match (constraint, array) {
            (Some(constraint), _) if array.is_none_or(is_plain) => {
                Range::Subtype(constraint[dimension])
            }
            (_, array) => Range::Of(array?, dimension),
        };
        Some((range, indices[dimension]))
    }

    fn dimension(&mut self, arguments: &[Association], count: usize) -> Option<usize> {
        let Some(argument) = arguments.first() else { return Some(0) };
        let built = self.resolve_in_class(argument.value, Types::is_integer, "an integer");
        let number = self.program.static_value(built).and_then(Exact::to_i64);
        let dimension =
            number.filter(|&number| arguments.len() == 1 && (1..=count as i64).contains(&number));
        if dimension.is_none() && !self.is_poison(built) {
            let message = format!("the dimension must be a static number from 1 to {count}");
            self.error(self.span(argument.value), message);
        }
        dimension.map(|number| number as usize - 1)
    }

    pub(super) fn bound(&mut self, range: Range, end: End, ty: TypeId, span: Span) -> ExprId {
        let base = self.types().base(ty);
        match self.static_bounds(range) {
            Some((low, high)) => {
                self.constant(if end == End::First { low } else { high }, base, span)
            }
            None => self.push(ExprKind::Bound(range, end), base, span),
        }
    }

    fn length(&mut self, range: Range, ty: TypeId, span: Span) -> ExprId {
        const UNIVERSAL: TypeId = TypeId::UNIVERSAL_INTEGER;
        if let Range::Of(array, dimension) = range {
            return self.push(ExprKind::Length(array, dimension), UNIVERSAL, span);
        }
        let [first, last] = [End::First, End::Last].map(|end| {
            let bound = self.bound(range, end, ty, span);
            self.position(bound, span)
        });
        let [zero, one] = [0, 1].map(|value| self.constant(Exact::Small(value), UNIVERSAL, span));
        let difference = self.binary(Op::Minus, last, first, UNIVERSAL, span);
        let count = self.binary(Op::Plus, difference, one, UNIVERSAL, span);
        self.binary(Op::Max, count, zero, UNIVERSAL, span)
    }
}
