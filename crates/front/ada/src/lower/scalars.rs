//! Scalar values with what is known of them, so that needless checks are never emitted.
//!
//! Storage starts as zeros and every store is checked, so a variable holds a value of its subtype
//! or else zero. That, and not the subtype alone, is what a load may rely on.

use lectern_ir::{Cond, Opcode, Type, Value};

use super::Lowerer;
use crate::exact::Exact;
use crate::typed::{Constraint, ObjectId, TypeId};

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

    /// A number of a floating type.
    pub(super) fn float(&mut self, ty: Type, number: f64) -> Value {
        if ty == Type::F32 { self.b.f32(number as f32) } else { self.b.f64(number) }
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
            (Some(known), _) if known == neutral => right,
            (Some(_), _) => left,
            (_, Some(known)) if known == neutral => left,
            (_, Some(_)) => right,
            _ => self.b.binary(op, left, right),
        }
    }
}
