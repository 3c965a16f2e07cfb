//! Ranges and subtype indications.

use lectern_source::{Diagnostic, Span, plural};

use super::Checker;
use super::resolve::is_universal;
use crate::ast::{self, Association};
use crate::exact::Exact;
use crate::typed::{Constraint, End, Range, StmtKind, TypeId};

impl<'a> Checker<'a> {
    /// The prefix and arguments of `A'Range [(N)]`.
    fn range_attribute_parts(&self, expr: ast::ExprId) -> Option<(ast::ExprId, &'a [Association])> {
        let (attribute, arguments) = match self.syntax(expr) {
            ast::ExprKind::Apply(attribute, arguments) => (*attribute, &arguments[..]),
            _ => (expr, &[][..]),
        };
        let ast::ExprKind::Attribute(prefix, name) = *self.syntax(attribute) else { return None };
        (self.is_core() && &self.names[name.name] == "range").then_some((prefix, arguments))
    }

    /// Whether an argument or a choice is a range rather than one value.
    pub(super) fn is_range(&mut self, expr: ast::ExprId) -> bool {
        matches!(self.syntax(expr), ast::ExprKind::Range(..) | ast::ExprKind::Constrained(..))
            || self.range_attribute_parts(expr).is_some()
            || self.denoted_type(expr).is_some()
    }

    /// A scalar range and its type, which is `expected` if the context gives one.
    pub(super) fn range(&mut self, expr: ast::ExprId, expected: Option<TypeId>) -> (Range, TypeId) {
        let span = self.span(expr);
        let (range, ty) = match *self.syntax(expr) {
            ast::ExprKind::Range(low, high) => {
                let ty = match expected.unwrap_or_else(|| self.common_type(&[low, high], span)) {
                    TypeId::UNIVERSAL_INTEGER if expected.is_none() => TypeId::INTEGER,
                    ty => self.types().base(ty),
                };
                let (low, high) = (self.expression(low, ty), self.expression(high, ty));
                let is_sound = !self.is_poison(low) && !self.is_poison(high);
                (
                    Range::Explicit { low, high, parent: ty },
                    if is_sound { ty } else { TypeId::ERROR },
                )
            }
            ast::ExprKind::Constrained(mark, inner) => {
                let parent = self.type_mark(mark);
                let parent = self.require_scalar(parent, span);
                let (range, ty) = self.range(inner, Some(parent));
                (self.within(range, parent, span), ty)
            }
            _ if let Some((prefix, arguments)) = self.range_attribute_parts(expr) => self
                .range_attribute(prefix, arguments, span)
                .unwrap_or((Range::Subtype(TypeId::ERROR), TypeId::ERROR)),
            _ => {
                let ty = match self.denote(expr).is_empty() && self.are_sound([expr]) {
                    true => {
                        self.error(span, "expected a range, such as `1 .. 10`");
                        TypeId::ERROR
                    }
                    false if self.denote(expr).is_empty() => TypeId::ERROR,
                    false => self.type_mark(expr),
                };
                let ty = self.require_scalar(ty, span);
                (Range::Subtype(ty), ty)
            }
        };
        if let Some(expected) = expected.filter(|&expected| !self.covers(expected, ty)) {
            let message = format!(
                "expected a range of {}, found one of {}",
                self.describe(expected),
                self.describe(ty)
            );
            self.error(span, message);
            return (range, TypeId::ERROR);
        }
        (range, ty)
    }

    pub(super) fn discrete_range(
        &mut self,
        expr: ast::ExprId,
        expected: Option<TypeId>,
    ) -> (Range, TypeId) {
        let (range, ty) = self.range(expr, expected);
        (range, self.require_discrete(ty, self.span(expr)))
    }

    pub(super) fn require_discrete(&mut self, ty: TypeId, span: Span) -> TypeId {
        if self.types().is_discrete(ty) || self.types().is_error(ty) {
            return ty;
        }
        let message =
            format!("expected an integer or enumeration type, found {}", self.describe(ty));
        self.error(span, message);
        TypeId::ERROR
    }

    fn require_scalar(&mut self, ty: TypeId, span: Span) -> TypeId {
        if self.types().is_scalar(ty) || self.types().is_error(ty) {
            return ty;
        }
        self.error(span, format!("{} is not a scalar type, so it has no range", self.describe(ty)));
        TypeId::ERROR
    }

    /// The one scalar type that several expressions share. Literals alone stay universal.
    pub(super) fn common_type(&mut self, exprs: &[ast::ExprId], span: Span) -> TypeId {
        if !self.are_sound(exprs.iter().copied()) {
            return TypeId::ERROR;
        }
        let mut common = self.common_types(exprs);
        common.retain(|ty| self.types().is_scalar(*ty));
        let universal = common.iter().copied().find(|&ty| is_universal(ty));
        let message = match (universal, &common[..]) {
            (Some(ty), _) | (_, &[ty]) => return self.default_type(ty),
            (_, []) => {
                let given: Vec<String> =
                    exprs.iter().map(|&expr| self.describe_readings(expr)).collect();
                format!("a range needs one scalar type, but this has {}", given.join(" and "))
            }
            _ => {
                let types: Vec<String> = common.iter().map(|&ty| self.describe(ty)).collect();
                format!("this range is ambiguous: it could be {}", types.join(" or "))
            }
        };
        self.error(span, message);
        TypeId::ERROR
    }

    /// The same range, checked against a subtype when it is evaluated.
    fn within(&mut self, range: Range, parent: TypeId, span: Span) -> Range {
        let (low, high) = match range {
            Range::Explicit { low, high, .. } => (low, high),
            _ => (
                self.bound(range, End::First, parent, span),
                self.bound(range, End::Last, parent, span),
            ),
        };
        Range::Explicit { low, high, parent }
    }

    /// The bounds, if they are static and no check of them can fail.
    pub(super) fn static_bounds(&self, range: Range) -> Option<(Exact, Exact)> {
        let types = self.types();
        match range {
            Range::Explicit { low, high, parent } => {
                let (low, high) =
                    self.program.static_value(low).zip(self.program.static_value(high))?;
                let is_inside = types.contains(parent, low)? && types.contains(parent, high)?;
                (is_inside || low > high).then(|| (low.clone(), high.clone()))
            }
            Range::Subtype(ty) => match types.constraint(ty) {
                Constraint::Static(low, high) => Some((low.clone(), high.clone())),
                Constraint::None if types.is_float(ty) => {
                    let last = if types.float_bits(ty) == 32 { f32::MAX.into() } else { f64::MAX };
                    Exact::of_float(-last).zip(Exact::of_float(last))
                }
                _ => None,
            },
            Range::Of(..) => None,
        }
    }

    /// The subtype with this range, which a declaration elaborates unless it is static.
    pub(super) fn subtype_of_range(&mut self, range: Range, ty: TypeId, span: Span) -> TypeId {
        match range {
            _ if self.types().is_error(ty) => TypeId::ERROR,
            Range::Subtype(subtype) => subtype,
            _ if let Some((low, high)) = self.static_bounds(range) => {
                self.program.types.add_subtype(ty, Constraint::Static(low, high))
            }
            _ => {
                let subtype = self.program.types.add_subtype(ty, Constraint::Dynamic);
                self.elaborate(StmtKind::Subtype(subtype, range), span);
                subtype
            }
        }
    }

    /// `mark`, `mark range L .. H`, `mark (ranges)` or Ada/CS's `range L .. H`.
    pub(super) fn subtype_indication(&mut self, expr: ast::ExprId) -> TypeId {
        let span = self.span(expr);
        match *self.syntax(expr) {
            ast::ExprKind::Range(..) | ast::ExprKind::Constrained(..) => {
                let (range, ty) = self.range(expr, None);
                self.subtype_of_range(range, ty, span)
            }
            ast::ExprKind::Apply(mark, ref ranges) => {
                let mark = self.type_mark(mark);
                let array = self.types().followed(mark);
                let array =
                    if self.types().index_constraint(mark).is_some() { mark } else { array };
                let mut indices = vec![];
                for (at, (range, ty)) in
                    self.index_ranges(array, ranges, span).into_iter().enumerate()
                {
                    let index = self.subtype_of_range(range, ty, span);
                    let parent =
                        self.types().array(array).map_or(TypeId::ERROR, |(indices, _)| indices[at]);
                    // Elaborating this second subtype checks the bounds against the index subtype.
                    if self.types().view(parent) != self.types().base(parent) && parent != index {
                        let checked = self.within(Range::Subtype(index), parent, span);
                        self.subtype_of_range(checked, ty, span);
                    }
                    indices.push(index);
                }
                if indices.is_empty() || indices.contains(&TypeId::ERROR) {
                    return TypeId::ERROR;
                }
                self.program.types.add_subtype(mark, Constraint::Index(indices.into()))
            }
            _ => self.type_mark(expr),
        }
    }

    /// The ranges of an index constraint; none if it cannot apply.
    pub(super) fn index_ranges(
        &mut self,
        array: TypeId,
        ranges: &[Association],
        span: Span,
    ) -> Vec<(Range, TypeId)> {
        let name = self.describe(array);
        let message = match self.types().array(array) {
            _ if self.types().is_error(array) => return vec![],
            _ if self.types().index_constraint(array).is_some() => {
                format!("{name} has its bounds already")
            }
            None => format!("{name} is not an array type, so it takes no bounds"),
            Some((indices, _))
                if indices.len() != ranges.len()
                    || ranges.iter().any(|r| !r.choices.is_empty()) =>
            {
                format!("{name} needs {}", plural(indices.len(), "range"))
            }
            Some((indices, _)) => {
                let indices = indices.clone();
                return ranges
                    .iter()
                    .zip(indices.iter())
                    .map(|(range, &ty)| self.discrete_range(range.value, Some(ty)))
                    .collect();
            }
        };
        self.error(span, message);
        vec![]
    }

    /// Requires a subtype that objects can be made of with no initial value.
    pub(super) fn require_bounds(&mut self, ty: TypeId, span: Span) -> TypeId {
        if !self.types().is_unconstrained_array(ty) {
            return ty;
        }
        let message = format!("{} is unconstrained, so it needs bounds here", self.describe(ty));
        let error = Diagnostic::error(span, message);
        self.report(error.help(format!("write them as in `{} (1 .. 10)`", self.types()[ty].name)));
        TypeId::ERROR
    }
}
