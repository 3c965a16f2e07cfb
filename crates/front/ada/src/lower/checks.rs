//! Run-time checks, and what is known of a value so that needless ones are never emitted.
//!
//! Storage starts as zeros and every store is checked, so a variable holds a value of its subtype
//! or else zero. That, and not the subtype alone, is what a load may rely on.

use lectern_ir::{Cond, Failure, Opcode, Type, Value};

use super::Lowerer;
use crate::Dialect;
use crate::exact::Exact;
use crate::typed::{Constraint, ExceptionId, ObjectId, Range, TypeId};

/// A value that is not composite. If it is discrete, its position lies in `low ..= high`.
#[derive(Clone, Copy)]
pub(super) struct Scalar {
    pub value: Value,
    pub low: i64,
    pub high: i64,
    /// A range with run-time bounds that it is sure to lie in.
    pub within: Option<RangeName>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum RangeName {
    Subtype(TypeId),
    Dimension(ObjectId, u16),
}

/// Bounds are positions, so never of the IR's type `bool`.
#[derive(Clone, Copy)]
pub(super) struct Bounds {
    pub low: Scalar,
    pub high: Scalar,
    pub name: Option<RangeName>,
}

/// Why an exception was raised. `ada_cause` in the library has the words for each.
#[derive(Clone, Copy)]
pub(super) enum Cause {
    Explicit,
    Range,
    Index,
    Length,
    Overflow,
    Division,
    Null,
    Variant,
    NoReturn,
    Elaboration,
    TooLarge,
    BadValue,
    BadInput,
}

impl Scalar {
    pub(super) fn between(value: Value, low: i64, high: i64) -> Scalar {
        Scalar { value, low, high, within: None }
    }

    pub(super) fn constant(self) -> Option<i64> {
        (self.low == self.high).then_some(self.low)
    }
}

/// The least and greatest values of an IR type.
pub(super) fn limits(ty: Type) -> (i64, i64) {
    match ty {
        Type::Bool => (0, 1),
        Type::I32 => (i32::MIN.into(), i32::MAX.into()),
        _ => (i64::MIN, i64::MAX),
    }
}

impl Lowerer<'_> {
    /// What is raised is one integer, so raising allocates nothing: the exception's number, then
    /// five bits of cause and 27 of line.
    pub(super) fn occurrence_of(&mut self, exception: ExceptionId, cause: Cause) -> Value {
        self.b.int(
            Type::I64,
            i64::from(exception.as_u32()) << 32 | (cause as i64) << 27 | i64::from(self.b.line()),
        )
    }

    pub(super) fn occurrence(&mut self, cause: Cause) -> Value {
        let exception = match cause {
            Cause::Overflow | Cause::Division if self.dialect == Dialect::AdaCs => {
                ExceptionId::NUMERIC_ERROR
            }
            Cause::NoReturn | Cause::Elaboration => ExceptionId::PROGRAM_ERROR,
            Cause::TooLarge => ExceptionId::STORAGE_ERROR,
            Cause::BadInput => ExceptionId::DATA_ERROR,
            _ => ExceptionId::CONSTRAINT_ERROR,
        };
        self.occurrence_of(exception, cause)
    }

    pub(super) fn raise(&mut self, occurrence: Value) {
        let boxed = self.b.op(Opcode::Box, Type::Any, &[occurrence]);
        self.b.raise(boxed);
    }

    pub(super) fn check(&mut self, condition: Value, cause: Cause) {
        if self.b.body().bits_of(condition) != Some(1) {
            let occurrence = self.occurrence(cause);
            self.b.check(condition, Failure { function: self.raise, args: &[occurrence] });
        }
    }

    pub(super) fn check_order(&mut self, cond: Cond, left: Scalar, right: Scalar, cause: Cause) {
        let holds = self.compare(cond, left, right);
        self.check(holds, cause);
    }

    pub(super) fn int(&mut self, ty: Type, value: i64) -> Scalar {
        Scalar::between(self.b.int(ty, value), value, value)
    }

    /// A value of which nothing is known.
    pub(super) fn unknown(&self, value: Value) -> Scalar {
        let (low, high) = limits(self.b.type_of(value));
        Scalar::between(value, low, high)
    }

    /// A value that comes from a variable, a parameter or a result of this subtype.
    pub(super) fn stored(&self, value: Value, ty: TypeId) -> Scalar {
        let range = match self.types.constraint(ty) {
            _ if !self.types.is_discrete(ty) => None,
            Constraint::Dynamic => {
                self.subtypes.get(&self.types.view(ty)).map(|range| range.hull())
            }
            _ => self.types.static_range(ty),
        };
        range.map_or_else(
            || self.unknown(value),
            |(low, high)| Scalar::between(value, low.min(0), high.max(0)),
        )
    }

    pub(super) fn exact(&mut self, value: &Exact, ty: Type) -> Scalar {
        let float = match ty {
            Type::F32 => self.b.f32(value.to_float(32) as f32),
            Type::F64 => self.b.f64(value.to_float(64)),
            _ => return self.int(ty, value.to_i64().expect("the checker has seen that it fits")),
        };
        self.unknown(float)
    }

    /// The same position in another integer or Boolean type, which must be able to hold it.
    pub(super) fn resize(&mut self, scalar: Scalar, to: Type) -> Scalar {
        let value = match (self.b.type_of(scalar.value), to) {
            (from, _) if from == to => scalar.value,
            _ if let Some(constant) = scalar.constant() => self.b.int(to, constant),
            (_, Type::Bool) => self.b.compare_with_zero(Cond::Ne, scalar.value),
            (Type::Bool, _) => self.b.op(Opcode::Zext, to, &[scalar.value]),
            (_, Type::I64) => self.b.op(Opcode::Sext, to, &[scalar.value]),
            _ => self.b.op(Opcode::Trunc, to, &[scalar.value]),
        };
        let (least, greatest) = limits(to);
        Scalar {
            value,
            low: scalar.low.clamp(least, greatest),
            high: scalar.high.clamp(least, greatest),
            ..scalar
        }
    }

    /// A Boolean as an integer; anything else as it is.
    pub(super) fn position(&mut self, scalar: Scalar) -> Scalar {
        if self.b.type_of(scalar.value) == Type::Bool {
            self.resize(scalar, Type::I32)
        } else {
            scalar
        }
    }

    /// Brings two numbers to the wider of their types.
    pub(super) fn unify(&mut self, left: Scalar, right: Scalar) -> (Scalar, Scalar) {
        let types = [left, right].map(|scalar| self.b.type_of(scalar.value));
        let common = match types {
            [Type::I64, _] | [_, Type::I64] => Type::I64,
            [Type::Bool | Type::I32, _] => Type::I32,
            _ => return (left, right),
        };
        (self.resize(left, common), self.resize(right, common))
    }

    /// A signed comparison, which is a constant if what is known decides it.
    pub(super) fn compare(&mut self, cond: Cond, left: Scalar, right: Scalar) -> Value {
        let is_sure = |cond| match cond {
            Cond::Eq => left.constant().is_some() && left.constant() == right.constant(),
            Cond::Ne => left.high < right.low || right.high < left.low,
            Cond::Lt => left.high < right.low,
            Cond::Le => left.high <= right.low,
            Cond::Gt => left.low > right.high,
            Cond::Ge => left.low >= right.high,
            _ => false,
        };
        if is_sure(cond) || is_sure(cond.negated()) {
            return self.b.bool(is_sure(cond));
        }
        let is_identity = matches!(cond, Cond::Eq | Cond::Ne)
            && self.b.type_of(left.value) == self.b.type_of(right.value);
        let (left, right) = if is_identity { (left, right) } else { self.unify(left, right) };
        self.b.compare(cond, left.value, right.value)
    }

    /// `and` or `or` of two conditions, either of which may be a constant.
    pub(super) fn combine(&mut self, op: Opcode, left: Value, right: Value) -> Value {
        let neutral = i64::from(op == Opcode::And);
        match (self.b.body().bits_of(left), self.b.body().bits_of(right)) {
            (Some(known), _) => {
                if known == neutral {
                    right
                } else {
                    left
                }
            }
            (_, Some(known)) => {
                if known == neutral {
                    left
                } else {
                    right
                }
            }
            _ => self.b.binary(op, left, right),
        }
    }

    pub(super) fn subtype_bounds(&mut self, ty: TypeId) -> Bounds {
        let (ty, position) = (self.types.view(ty), self.position_type(ty));
        match self.types.constraint(ty) {
            Constraint::Static(low, high) => Bounds {
                low: self.exact(low, position),
                high: self.exact(high, position),
                name: None,
            },
            Constraint::Dynamic => self.subtype_dimension(ty).bounds,
            _ => {
                let [low, high] = [f64::NEG_INFINITY, f64::INFINITY].map(|end| {
                    let value = if position == Type::F32 {
                        self.b.f32(end as f32)
                    } else {
                        self.b.f64(end)
                    };
                    self.unknown(value)
                });
                Bounds { low, high, name: None }
            }
        }
    }

    pub(super) fn bounds(&mut self, range: Range) -> Bounds {
        match range {
            Range::Subtype(ty) => self.subtype_bounds(ty),
            Range::Of(array, dimension) => self.array(array).dimensions[dimension].bounds,
            Range::Explicit { low, high, parent } => {
                let (low, high) = (self.scalar(low), self.scalar(high));
                let bounds = Bounds { low, high, name: None };
                self.bounds_within(bounds, parent)
            }
        }
    }

    /// Checks that a range is empty or lies in a subtype, and gives it in that subtype's type.
    pub(super) fn bounds_within(&mut self, bounds: Bounds, parent: TypeId) -> Bounds {
        let position = self.position_type(parent);
        if *self.types.constraint(parent) != Constraint::None {
            let outer = self.subtype_bounds(parent);
            self.check_nested(bounds, outer, Cause::Range);
        }
        let [low, high] = [bounds.low, bounds.high].map(|end| {
            let (least, greatest) = limits(position);
            if self.b.type_of(end.value) == Type::I64 && position == Type::I32 {
                let whole = Bounds {
                    low: self.int(Type::I64, least),
                    high: self.int(Type::I64, greatest),
                    name: None,
                };
                self.check_in(end, whole);
            }
            self.resize(end, position)
        });
        Bounds { low, high, ..bounds }
    }

    /// Checks that a range is empty or lies within another.
    pub(super) fn check_nested(&mut self, inner: Bounds, outer: Bounds, cause: Cause) {
        if inner.name.is_some() && inner.name == outer.name {
            return;
        }
        let starts_inside = self.compare(Cond::Ge, inner.low, outer.low);
        let ends_inside = self.compare(Cond::Le, inner.high, outer.high);
        let is_inside = self.combine(Opcode::And, starts_inside, ends_inside);
        if self.b.body().bits_of(is_inside) != Some(1) {
            let is_empty = self.compare(Cond::Gt, inner.low, inner.high);
            let is_legal = self.combine(Opcode::Or, is_inside, is_empty);
            self.check(is_legal, cause);
        }
    }

    pub(super) fn is_in(&mut self, scalar: Scalar, bounds: Bounds) -> Value {
        if scalar.within.is_some() && scalar.within == bounds.name {
            return self.b.bool(true);
        }
        // Between two constants, one unsigned comparison tests both ends.
        if let Some((low, high)) = bounds.low.constant().zip(bounds.high.constant())
            && scalar.low < low
            && low < high
            && high < scalar.high
        {
            let (scalar, first) = self.unify(scalar, bounds.low);
            let offset = if low == 0 {
                scalar.value
            } else {
                self.b.binary(Opcode::Sub, scalar.value, first.value)
            };
            let last = self.b.int(self.b.type_of(offset), high.wrapping_sub(low));
            return self.b.compare(Cond::ULe, offset, last);
        }
        let (above, below) = (
            self.compare(Cond::Ge, scalar, bounds.low),
            self.compare(Cond::Le, scalar, bounds.high),
        );
        self.combine(Opcode::And, above, below)
    }

    /// A range check, after which more is known of the value.
    pub(super) fn check_in(&mut self, scalar: Scalar, bounds: Bounds) -> Scalar {
        let is_inside = self.is_in(scalar, bounds);
        self.check(is_inside, Cause::Range);
        let (low, high) = (scalar.low.max(bounds.low.low), scalar.high.min(bounds.high.high));
        if low > high {
            scalar
        } else {
            Scalar { low, high, within: scalar.within.or(bounds.name), ..scalar }
        }
    }

    /// Checks a value against a subtype, and gives it in that subtype's IR type.
    pub(super) fn constrain(&mut self, scalar: Scalar, ty: TypeId) -> Scalar {
        let checked = match self.types.constraint(ty) {
            Constraint::None => return scalar,
            Constraint::Index(_) => {
                let fits = self.designates_subtype(scalar.value, ty);
                self.check(fits, Cause::Index);
                return scalar;
            }
            _ => {
                let bounds = self.subtype_bounds(ty);
                self.check_in(scalar, bounds)
            }
        };
        let wanted = self.value_type(ty);
        self.resize(checked, wanted)
    }

    /// As [`Lowerer::constrain`], for what was stored under the subtype `from`. Copying a variable
    /// that was never assigned raises nothing.
    pub(super) fn constrain_stored(&mut self, scalar: Scalar, from: TypeId, to: TypeId) -> Scalar {
        let is_nested = |((a, b), (c, d))| c <= a && b <= d;
        if self.types.view(from) == self.types.view(to)
            || self.types.static_range(from).zip(self.types.static_range(to)).is_some_and(is_nested)
        {
            let wanted = self.value_type(to);
            return self.resize(scalar, wanted);
        }
        self.constrain(scalar, to)
    }
}
