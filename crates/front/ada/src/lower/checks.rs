//! Run-time checks: of ranges, of subtypes, and what a failed one raises.

use lectern_ir::{Cond, Failure, Opcode, Type, Value};

use super::Lowerer;
use super::scalars::{Bounds, Scalar, limits};
use crate::Dialect;
use crate::typed::{Constraint, ExceptionId, Range, TypeId};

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
                    let value = self.float(position, end);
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
