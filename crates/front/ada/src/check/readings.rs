//! Overload resolution, first pass: up the tree, to find each expression's *readings*, the types
//! that it could have whatever its context. `resolve.rs` then comes down and picks one.
//!
//! Each node is visited twice in all, so no depth of nesting makes the work explode.

use lectern_source::{Span, with_stack};
use smallvec::{SmallVec, smallvec};

use super::Checker;
use super::scopes::EntityId;
use crate::ast::{self, Op};
use crate::exact::Exact;
use crate::lexer::unquote;
use crate::typed::{Allocation, ExprId, ExprKind, Range, TypeId, TypeKind};

pub(super) type Readings = SmallVec<[Reading; 1]>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Reading {
    pub ty: TypeId,
    pub how: How,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum How {
    /// The context cannot change its meaning, so it is built already.
    Built(ExprId),
    /// A literal or an aggregate, which the context gives a type.
    Literal,
    /// An enumeration literal, or a call.
    Entity(EntityId),
    /// A component, slice or designated object of a prefix of this type.
    Through(TypeId),
    /// A predefined operator or function of this type.
    Predefined(TypeId),
    Inner,
}

const POISONED: Reading = Reading { ty: TypeId::ERROR, how: How::Literal };

impl Checker<'_> {
    /// Never empty: an expression with no reading is reported, and reads as an error.
    pub(super) fn readings(&mut self, expr: ast::ExprId) -> Readings {
        if self.readings[expr].is_empty() {
            let found = with_stack(|| self.find_readings(expr));
            self.readings[expr] = if found.is_empty() { smallvec![POISONED] } else { found };
        }
        self.readings[expr].clone()
    }

    /// Finds the readings of several expressions, and tells whether all are free of errors.
    pub(super) fn are_sound(&mut self, exprs: impl IntoIterator<Item = ast::ExprId>) -> bool {
        let mut is_sound = true;
        for expr in exprs {
            let first = self.readings(expr)[0];
            is_sound &= !self.types().is_error(first.ty);
        }
        is_sound
    }

    fn find_readings(&mut self, expr: ast::ExprId) -> Readings {
        use ast::ExprKind as Syntax;
        let span = self.span(expr);
        let literal = |ty| smallvec![Reading { ty, how: How::Literal }];
        let built = match *self.syntax(expr) {
            Syntax::Error => return Readings::new(),
            Syntax::Integer => self.number(span, TypeId::UNIVERSAL_INTEGER, TypeId::INTEGER),
            Syntax::Real => self.number(span, TypeId::UNIVERSAL_REAL, TypeId::FLOAT),
            Syntax::Character(_) => return literal(TypeId::ANY_CHARACTER),
            Syntax::String if self.is_core() => return literal(TypeId::ANY_STRING),
            Syntax::String => {
                self.push(ExprKind::Bytes(unquote(self.file.slice(span))), TypeId::TEXT, span)
            }
            Syntax::Null => return literal(TypeId::ANY_ACCESS),
            Syntax::Aggregate(_) if self.is_core() => return literal(TypeId::ANY_COMPOSITE),
            Syntax::Aggregate(_) => {
                self.fail(span, "an Ada/CS aggregate must name its type, as in `Point'(1, 2)`")
            }
            Syntax::Name(_) | Syntax::Select(..) | Syntax::Dereference(_) => {
                return self.name_readings(expr);
            }
            Syntax::Apply(prefix, ref arguments) => {
                return self.apply_readings(expr, prefix, arguments);
            }
            Syntax::Attribute(prefix, name) => self.attribute(prefix, name, &[], span),
            Syntax::Qualified(mark, operand) => self.qualified(mark, operand, span),
            Syntax::Parenthesized(inner) => {
                let mut types: SmallVec<[TypeId; 4]> =
                    self.readings(inner).iter().map(|r| r.ty).collect();
                types.sort_unstable_by_key(|&ty| self.types().base(ty));
                types.dedup_by_key(|ty| self.types().base(*ty));
                return types.into_iter().map(|ty| Reading { ty, how: How::Inner }).collect();
            }
            Syntax::Unary(op, operand) => return self.operator_readings(op, &[operand], span),
            Syntax::Binary(op, left, right) => {
                return self.operator_readings(op, &[left, right], span);
            }
            Syntax::Membership { value, range, is_negated } => {
                let test = self.membership(value, range, span);
                if is_negated {
                    self.push(ExprKind::Unary(Op::Not, test), TypeId::BOOLEAN, span)
                } else {
                    test
                }
            }
            Syntax::Allocator(subject) => self.allocator(subject, span),
            Syntax::Range(..) | Syntax::Constrained(..) | Syntax::Unbounded(_) => {
                self.fail(span, "expected a value, found a range")
            }
            Syntax::Others => self.fail(span, "`others` must stand alone, as the last choice"),
        };
        self.built(built)
    }

    pub(super) fn built(&self, expr: ExprId) -> Readings {
        smallvec![Reading { ty: self.program.type_of(expr), how: How::Built(expr) }]
    }

    fn number(&mut self, span: Span, in_core: TypeId, in_ada_cs: TypeId) -> ExprId {
        match Exact::of_literal(self.file.slice(span)) {
            Ok(value) if in_ada_cs == TypeId::INTEGER && !value.is_integer() => {
                self.fail(span, "an integer literal cannot have a negative exponent")
            }
            Ok(value) => {
                self.constant(value, if self.is_core() { in_core } else { in_ada_cs }, span)
            }
            Err(message) => self.fail(span, message),
        }
    }

    fn membership(&mut self, value: ast::ExprId, range: ast::ExprId, span: Span) -> ExprId {
        let (range, ty) = match *self.syntax(range) {
            ast::ExprKind::Range(low, high) => {
                let ty = self.common_type(&[value, low, high], span);
                self.range(range, Some(ty))
            }
            _ if let Some(mark) = self.denoted_type(range) => (Range::Subtype(mark), mark),
            _ => self.range(range, None),
        };
        let value = self.expression(value, self.types().base(ty));
        let bounds = self.static_bounds(range).zip(self.program.static_value(value));
        match bounds.map(|((low, high), value)| low <= *value && *value <= high) {
            Some(is_member) => self.constant(is_member.into(), TypeId::BOOLEAN, span),
            None => self.push(ExprKind::Membership(value, range), TypeId::BOOLEAN, span),
        }
    }

    fn allocator(&mut self, subject: ast::ExprId, span: Span) -> ExprId {
        let (mut bounds, mut value) = (vec![], None);
        let subtype = match *self.syntax(subject) {
            ast::ExprKind::Qualified(mark, operand) => {
                let qualified = *value.insert(self.qualified(mark, operand, span));
                self.program.type_of(qualified)
            }
            ast::ExprKind::Apply(mark, ref ranges) => {
                let mark = self.type_mark(mark);
                bounds = self
                    .index_ranges(mark, ranges, span)
                    .into_iter()
                    .map(|(range, _)| range)
                    .collect();
                mark
            }
            _ => {
                let mark = self.type_mark(subject);
                self.require_bounds(mark, span)
            }
        };
        if self.types().is_error(subtype) || !self.require_complete(subtype, span) {
            return self.poison();
        }
        self.frame.calls += u32::from(self.has_calls_in_defaults);
        let name = format!("an allocator of {}", self.describe(subtype));
        let ty = self.program.types.add(name.into(), TypeKind::Allocator(subtype));
        self.push(ExprKind::New(Box::new(Allocation { subtype, bounds, value })), ty, span)
    }

    /// Whether an expression that reads as `found` may stand where `expected` is wanted.
    pub(super) fn covers(&self, expected: TypeId, found: TypeId) -> bool {
        let types = self.types();
        let (expected, found) = (types.base(expected), types.base(found));
        match found {
            _ if expected == found || expected == TypeId::ERROR => true,
            TypeId::ERROR => true,
            TypeId::UNIVERSAL_INTEGER => types.is_integer(expected),
            TypeId::UNIVERSAL_REAL => types.is_float(expected),
            TypeId::ANY_CHARACTER => types.is_character(expected),
            TypeId::ANY_STRING => {
                types.vector_component(expected).is_some_and(|c| types.is_character(c))
            }
            TypeId::ANY_COMPOSITE => types.is_composite(expected),
            TypeId::ANY_ACCESS => types.designated(expected).is_some(),
            _ => match (types.kind(expected), types.kind(found)) {
                (&TypeKind::Access(wanted), &TypeKind::Allocator(made)) => {
                    types.base(wanted) == types.base(made)
                }
                _ => {
                    !self.is_core()
                        && (self.stands_for(found, expected) || self.stands_for(expected, found))
                }
            },
        }
    }

    /// Ada/CS takes an anonymous array for an unconstrained one of the same make.
    fn stands_for(&self, anonymous: TypeId, unconstrained: TypeId) -> bool {
        let types = self.types();
        let (
            TypeKind::Array { indices, component, is_anonymous: true, .. },
            TypeKind::Array { indices: others, component: other, is_bounded: false, .. },
        ) = (types.kind(anonymous), types.kind(unconstrained))
        else {
            return false;
        };
        let bases =
            |indices: &[TypeId]| indices.iter().map(|&ty| types.base(ty)).collect::<Vec<_>>();
        bases(indices) == bases(others) && types.match_statically(*component, *other)
    }

    /// Whether some reading of an analysed expression fits a type.
    pub(super) fn may_be(&self, expr: ast::ExprId, expected: TypeId) -> bool {
        self.readings[expr].iter().any(|reading| self.covers(expected, reading.ty))
    }

    /// The base types that all of these analysed expressions can have at once.
    pub(super) fn common_types(&self, exprs: &[ast::ExprId]) -> SmallVec<[TypeId; 4]> {
        let mut common = SmallVec::new();
        for reading in exprs.iter().flat_map(|&expr| &self.readings[expr]) {
            let ty = self.types().base(reading.ty);
            if !common.contains(&ty) && exprs.iter().all(|&expr| self.may_be(expr, ty)) {
                common.push(ty);
            }
        }
        // In Ada/CS two array types can each stand for the other, which is still one reading.
        common.dedup_by(|a, b| self.covers(*a, *b) && self.covers(*b, *a));
        common
    }

    /// What an analysed expression could be, for a message.
    pub(super) fn describe_readings(&self, expr: ast::ExprId) -> String {
        let mut types: Vec<String> =
            self.readings[expr].iter().map(|r| self.describe(r.ty)).collect();
        types.dedup();
        types.join(" or ")
    }

    /// `mark'(operand)`.
    fn qualified(&mut self, mark: ast::ExprId, operand: ast::ExprId, span: Span) -> ExprId {
        let ty = self.type_mark(mark);
        let is_aggregate = match *self.syntax(operand) {
            // Ada/CS writes an aggregate of one component with no name for it.
            ast::ExprKind::Parenthesized(inner) => {
                !self.is_core()
                    && self.types().is_composite(ty)
                    && self.are_sound([inner])
                    && !self.may_be(inner, ty)
            }
            _ => true,
        };
        let value =
            if is_aggregate { self.aggregate(operand, ty) } else { self.resolve(operand, ty) };
        self.coerce(ExprKind::Qualify, value, ty, span)
    }

    /// `mark (operand)`.
    pub(super) fn conversion(&mut self, ty: TypeId, operand: ast::ExprId, span: Span) -> ExprId {
        let value = self.resolve_in_class(operand, |_, ty| ty != TypeId::VOID, "a value");
        let (types, from) = (self.types(), self.program.type_of(value));
        let root = |ty| types[types.base(ty)].root;
        let is_convertible =
            |a, b| types.is_integer(a) && types.is_integer(b) || root(a) == root(b);
        let is_allowed = match types.array(ty).zip(types.array(from)) {
            Some(((to, to_component), (from, from_component))) => {
                to.len() == from.len()
                    && to.iter().zip(from.iter()).all(|(&a, &b)| is_convertible(a, b))
                    && types.match_statically(to_component, from_component)
            }
            None => root(ty) == root(from) || types.is_numeric(ty) && types.is_numeric(from),
        };
        if !is_allowed && !types.is_error(ty) && !types.is_error(from) {
            let message =
                format!("{} cannot be converted to {}", self.describe(from), self.describe(ty));
            return self.fail(span, message);
        }
        self.coerce(ExprKind::Convert, value, ty, span)
    }
}
