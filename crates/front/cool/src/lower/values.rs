//! The form of a value, which its static type decides.
//!
//! | Static type | Form |
//! |---|---|
//! | Int, Bool | `i32`, `bool` |
//! | String | a reference to bytes, never null |
//! | any other class but Object | a reference to its record; null is void |
//! | Object | `any`: one of those references, or an integer: 2n for the Int n, 2b + 1 for the Bool b |
//!
//! So an Int or a Bool never needs an object of its own.

use lectern_ir::{Cond, Opcode, Shape, Type, Value};

use super::Lowerer;
use crate::program::{ClassId, Ty};

pub(super) const STRING: Type = Type::Ref(Shape::BYTES);

impl Lowerer<'_> {
    pub(super) fn type_of(&self, ty: Ty) -> Type {
        match self.class_of(ty) {
            ClassId::INT => Type::I32,
            ClassId::BOOL => Type::Bool,
            ClassId::STRING => STRING,
            ClassId::OBJECT if ty != Ty::SelfType => Type::Any,
            class => self.reference_to(class),
        }
    }

    pub(super) fn reference_to(&self, class: ClassId) -> Type {
        Type::Ref(self.layouts[class].shape)
    }

    pub(super) fn shape_of(&mut self, ty: Ty) -> Shape {
        let ty = self.type_of(ty);
        self.b.types().scalar(ty)
    }

    /// What a variable holds before it is assigned.
    pub(super) fn default_value(&mut self, ty: Ty) -> Value {
        match self.type_of(ty) {
            STRING => self.b.bytes(b""),
            ty => self.b.int(ty, 0),
        }
    }

    /// A value in the form of an ancestor of its type. Only Object's differs.
    pub(super) fn widen(&mut self, value: Value, to: Type) -> Value {
        let from = self.b.type_of(value);
        if to != Type::Any || from == Type::Any {
            return value;
        }
        let contents = match from {
            Type::I32 | Type::Bool => {
                let extend = if from == Type::I32 { Opcode::Sext } else { Opcode::Zext };
                let (number, one) = (self.b.op(extend, Type::I64, &[value]), self.b.i32(1));
                let doubled = self.b.binary(Opcode::Shl, number, one);
                if from == Type::I32 { doubled } else { self.with_one(Opcode::Or, doubled) }
            }
            _ => value,
        };
        self.b.op(Opcode::Box, Type::Any, &[contents])
    }

    /// A value in the form of the class that it is known to have.
    pub(super) fn narrow(&mut self, value: Value, to: Type) -> Value {
        match (self.b.type_of(value), to) {
            (Type::Any, Type::I32) => {
                let (contents, one) =
                    (self.b.op(Opcode::Unbox, Type::I64, &[value]), self.b.i32(1));
                let halved = self.b.binary(Opcode::Sar, contents, one);
                self.b.op(Opcode::Trunc, Type::I32, &[halved])
            }
            (Type::Any, Type::Bool) => {
                let contents = self.b.op(Opcode::Unbox, Type::I64, &[value]);
                let falsehood = self.b.int(Type::I64, 1);
                self.b.compare(Cond::Ne, contents, falsehood)
            }
            (Type::Any, Type::Ref(_)) => self.b.op(Opcode::Unbox, to, &[value]),
            (from @ Type::Ref(_), Type::Ref(_)) if from != to => {
                self.b.op(Opcode::Cast, to, &[value])
            }
            _ => self.widen(value, to),
        }
    }

    fn with_one(&mut self, op: Opcode, number: Value) -> Value {
        let one = self.b.int(Type::I64, 1);
        self.b.binary(op, number, one)
    }

    /// Whether an Object that holds an integer stands for an Int, or else for a Bool.
    pub(super) fn stands_for(&mut self, object: Value, class: ClassId) -> Value {
        let contents = self.b.op(Opcode::Unbox, Type::I64, &[object]);
        let tag = self.with_one(Opcode::And, contents);
        self.b.compare_with_zero(if class == ClassId::INT { Cond::Eq } else { Cond::Ne }, tag)
    }

    pub(super) fn compare_with_void(&mut self, cond: Cond, value: Value) -> Value {
        match self.b.type_of(value) {
            Type::I32 | Type::Bool | STRING => self.b.bool(cond == Cond::Ne),
            _ if value == self.this || self.b.body()[value].op == Opcode::New => {
                self.b.bool(cond == Cond::Ne)
            }
            _ => self.b.compare_with_zero(cond, value),
        }
    }

    pub(super) fn check_not_void(&mut self, value: Value, failure: &str) {
        let is_present = self.compare_with_void(Cond::Ne, value);
        if self.b.body().bits_of(is_present).is_none() {
            self.check(is_present, failure, &[]);
        }
    }

    /// `=` on anything but two values of static type String.
    pub(super) fn equal(&mut self, left: Value, right: Value) -> Value {
        let types = [left, right].map(|side| self.b.type_of(side));
        if types != [Type::Any; 2] {
            let common = if types.contains(&Type::Any) { Type::Any } else { types[0] };
            let (left, right) = (self.widen(left, common), self.widen(right, common));
            return self.b.compare(Cond::Eq, left, right);
        }
        let [first, second] = [left, right].map(|side| self.b.is_instance(side, Shape::BYTES));
        let are_strings = self.b.binary(Opcode::And, first, second);
        let by_content = |this: &mut Self| {
            let [left, right] = [left, right].map(|side| this.narrow(side, STRING));
            let [text, start, count] = this.whole(left);
            this.b.call_routine("cool_part_equals", &[text, start, count, right])
        };
        self.choose(are_strings, Type::Bool, by_content, |this| {
            this.b.compare(Cond::Eq, left, right)
        })
    }

    /// A string as a range of itself.
    pub(super) fn whole(&mut self, text: Value) -> [Value; 3] {
        [text, self.b.i32(0), self.b.length(text)]
    }
}
