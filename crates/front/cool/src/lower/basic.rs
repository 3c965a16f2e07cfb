//! The methods of the basic classes, and the comparison of strings.

use lectern_ir::{Cond, Opcode, Shape, Type, Value};

use super::Lowerer;
use super::classes::Service;
use super::values::STRING;
use crate::ast::{ExprId, ExprKind};
use crate::program::{Basic, Body, ClassId, Ty};

impl Lowerer<'_> {
    /// The body of a basic method, for a receiver in any form that is not void.
    pub(super) fn basic(&mut self, method: Basic, receiver: Value, args: &[Value]) -> Value {
        match method {
            Basic::Abort => {
                self.fail_for_class("fail_cool_abort", receiver);
                self.default_value(Ty::OBJECT)
            }
            Basic::TypeName => self.class_name(receiver),
            Basic::Copy => self.copy(receiver),
            Basic::OutString | Basic::OutInt => {
                let routine =
                    if method == Basic::OutInt { "io_write_i32" } else { "io_write_bytes" };
                self.b.call_routine(routine, args);
                receiver
            }
            Basic::InString => self.b.call_routine("io_read_cool_string", &[]),
            Basic::InInt => self.b.call_routine("io_read_cool_int", &[]),
            Basic::Length => self.b.length(receiver),
            Basic::Concat => self.b.call_routine("cool_concat", &[receiver, args[0]]),
            Basic::Substr => {
                let range @ [text, start, count] = self.checked_range(receiver, args[0], args[1]);
                self.uses_characters = true;
                match self.b.body().bits_of(count) {
                    Some(1) => self.b.call_routine("cool_character", &[text, start]),
                    _ => self.b.call_routine("cool_substr", &range),
                }
            }
        }
    }

    pub(super) fn class_name(&mut self, value: Value) -> Value {
        match self.b.type_of(value) {
            Type::I32 => self.b.bytes(b"Int"),
            Type::Bool => self.b.bytes(b"Bool"),
            STRING => self.b.bytes(b"String"),
            Type::Any => self.object_or_value(value, STRING, Self::class_name, |this| {
                let of_integer = |this: &mut Self| {
                    let is_int = this.stands_for(value, ClassId::INT);
                    this.choose(
                        is_int,
                        STRING,
                        |this| this.b.bytes(b"Int"),
                        |this| this.b.bytes(b"Bool"),
                    )
                };
                let is_string = this.b.is_instance(value, Shape::BYTES);
                this.choose(is_string, STRING, |this| this.b.bytes(b"String"), of_integer)
            }),
            _ => self.serve(Service::ClassName, value),
        }
    }

    /// Values never change, so each is its own copy.
    fn copy(&mut self, value: Value) -> Value {
        match self.b.type_of(value) {
            Type::I32 | Type::Bool | STRING => value,
            Type::Any => self.object_or_value(value, Type::Any, Self::copy, |_| value),
            _ => self.serve(Service::Clone, value),
        }
    }

    /// Tells the objects that have a record from the Ints, Bools and Strings.
    pub(super) fn object_or_value(
        &mut self,
        either: Value,
        form: Type,
        of_object: impl FnOnce(&mut Self, Value) -> Value,
        of_value: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let has_record = self.b.is_instance(either, self.layouts[ClassId::OBJECT].shape);
        let with_record = |this: &mut Self| {
            let object = this.narrow(either, this.reference_to(ClassId::OBJECT));
            let result = of_object(this, object);
            this.widen(result, form)
        };
        self.choose(has_record, form, with_record, of_value)
    }

    /// Each test is unsigned, and so refuses a negative number too.
    fn checked_range(&mut self, text: Value, start: Value, count: Value) -> [Value; 3] {
        let length = self.b.length(text);
        let is_one_byte = self.b.body().bits_of(count) == Some(1);
        let starts_inside =
            self.b.compare(if is_one_byte { Cond::ULt } else { Cond::ULe }, start, length);
        self.check(starts_inside, "fail_cool_substr", &[start, count, length]);
        if !is_one_byte {
            let room = self.b.binary(Opcode::Sub, length, start);
            let ends_inside = self.b.compare(Cond::ULe, count, room);
            self.check(ends_inside, "fail_cool_substr", &[start, count, length]);
        }
        [text, start, count]
    }

    /// `=` on Strings. One side may be a `substr`, which is compared where it lies.
    pub(super) fn equal_strings(&mut self, left: ExprId, right: ExprId) -> Value {
        let (range, other, other_value) = if self.is_substr(right) || self.literal(left).is_some() {
            let value = self.expr(left);
            (self.range(right), left, value)
        } else {
            (self.range(left), right, self.expr(right))
        };
        let [text, start, count] = range;
        match self.literal(other) {
            Some([]) => self.b.compare_with_zero(Cond::Eq, count),
            Some(&[byte]) => {
                let byte = self.b.i32((byte as i8).into());
                self.b.call_routine("cool_part_is_byte", &[text, start, count, byte])
            }
            _ => self.b.call_routine("cool_part_equals", &[text, start, count, other_value]),
        }
    }

    fn literal(&self, expr: ExprId) -> Option<&[u8]> {
        let ExprKind::String(text) = self.program.tree[expr].kind else { return None };
        Some(&self.program.tree.symbols.strings[text])
    }

    fn is_substr(&self, expr: ExprId) -> bool {
        matches!(self.program.tree[expr].kind, ExprKind::Dispatch(_))
            && matches!(self.program.methods[self.method_of(expr)].body, Body::Basic(Basic::Substr))
    }

    /// A string as a text, a start and a count.
    fn range(&mut self, expr: ExprId) -> [Value; 3] {
        match &self.program.tree[expr].kind {
            ExprKind::Dispatch(dispatch) if self.is_substr(expr) => {
                let operands = self.operands(expr, dispatch);
                self.checked_range(operands[0], operands[1], operands[2])
            }
            _ => {
                let text = self.expr(expr);
                self.whole(text)
            }
        }
    }
}
