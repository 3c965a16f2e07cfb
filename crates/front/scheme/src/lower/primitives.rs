//! The primitives, but for arithmetic.

use lectern_ir::{Args, Opcode, Type, Value};

use super::calls::Vals;
use super::values::{Val, representation};
use super::{Class, Helper, Lowerer};
use crate::kinds::{Kinds, Sort};
use crate::primitives::{Part, Prim, ROUTINES, Sequence, TABLES};
use crate::program::{Expr, RecordType};

/// A longer list or vector is filled as its operands come, so that they are not all live at once.
const MOST_LIVE_OPERANDS: usize = 16;

impl Lowerer<'_, '_> {
    pub(super) fn primitive(&mut self, expr: Expr, prim: Prim, is_tail: bool) -> Val {
        let (kinds, parts) = (self.flow.kinds(expr), self.program.parts(expr));
        if parts.len() > MOST_LIVE_OPERANDS && matches!(prim, Prim::Cons | Prim::Vector) {
            self.locate(self.program[expr].site);
            let ir = if prim == Prim::Cons {
                self.long_list(parts)
            } else {
                self.vector(parts.len(), |this, index| this.any(parts[index]))
            };
            return Val { ir, kinds };
        }
        if self.is_generic(expr) {
            return self.joined(kinds, |this, goal| this.generic(expr, goal));
        }
        let mut operands: Vals = parts.iter().map(|&part| self.value(part)).collect();
        self.locate(self.program[expr].site);
        // Arithmetic makes its checks as it tells fixnums from flonums.
        if !(prim.is_numeric() || prim == Prim::Inexact) {
            for (index, operand) in operands.iter_mut().enumerate() {
                *operand = self.demand(*operand, prim.demands(index));
            }
        }
        let ir = match (prim, &operands[..]) {
            (Prim::Defined, &[value]) => return self.defined(value),
            (Prim::Apply, &[callee, list]) => return self.apply(callee, list, kinds, is_tail),
            (Prim::Cons, &[ref items @ .., tail]) => return self.pairs(items, tail),
            (Prim::Is(_) | Prim::MayCycle | Prim::Expect(_), _) if Val::only(kinds).is_only() => {
                return Val::only(kinds);
            }
            (_, operands) if operands.iter().any(|operand| operand.kinds.is_empty()) => {
                self.b.unreachable();
                return Val::only(Kinds::NONE);
            }
            (_, &[left, right]) if prim.is_numeric() => self.numeric(prim, [left, right]),
            _ => self.operation(prim, &operands),
        };
        Val { ir, kinds }
    }

    /// The operands are checked.
    fn operation(&mut self, prim: Prim, operands: &[Val]) -> Value {
        match (prim, operands) {
            (Prim::Is(sort), &[value]) => self.is(value, sort),
            (Prim::Eq | Prim::Eqv, &[left, right]) => self.same(left, right, prim == Prim::Eqv),
            (Prim::Inexact, &[number]) => self.inexact(number, Sort::Number),
            (Prim::Truncate, &[number]) => {
                let number = self.convert(number, Type::F64);
                let integer = self.b.op(Opcode::FloatToInt, Type::I64, &[number]);
                self.scaled(integer)
            }
            (Prim::Float(op), &[number]) => {
                let number = self.convert(number, Type::F64);
                self.b.op(op, Type::F64, &[number])
            }
            (Prim::CharCode, &[character]) => {
                let code = self.convert(character, Type::I32);
                self.scaled(code)
            }
            (Prim::CodeChar, &[code]) => self.integer(code, Type::I32),
            (Prim::Get(part), &[pair]) => self.part(pair, part),
            (Prim::Put(part), &[pair, value]) => self.set_part(pair, part, value),
            (Prim::Link, &[pair, value]) => self.set_part(pair, Part::Cdr, value),
            (Prim::Vector, items) => {
                let items: Args = items.iter().map(|&item| self.convert(item, Type::Any)).collect();
                self.vector(items.len(), |_, index| items[index])
            }
            (Prim::Allocate(sequence), &[length]) => {
                let length = self.integer(length, Type::I32);
                let vector =
                    self.b.op(Opcode::NewVector, Type::Ref(self.shapes.of(sequence)), &[length]);
                self.erased(vector)
            }
            (Prim::Length(sequence), &[vector]) => {
                let vector = self.object(vector, self.shapes.of(sequence));
                let length = self.b.length(vector);
                self.scaled(length)
            }
            (Prim::Element(sequence), &[vector, index]) => {
                let place = self.element(sequence, vector, index);
                let element = self.b.load(place);
                if sequence == Sequence::Bytes { self.unsigned_byte(element) } else { element }
            }
            (Prim::SetElement(sequence), &[vector, index, value]) => {
                let value = match sequence {
                    Sequence::Bytes => self.integer(value, Type::I32),
                    _ => self.convert(value, representation(sequence.element().kinds())),
                };
                let place = self.element(sequence, vector, index);
                self.store(place, value)
            }
            (Prim::Initialize, &[vector, index, value]) => {
                let (value, index) =
                    (self.convert(value, Type::Any), self.integer(index, Type::I32));
                let vector = self.object(vector, self.shapes.of(Sequence::Vector));
                let place = self.b.element(vector, index);
                self.store(place, value)
            }
            (Prim::Construct(record), values) => {
                let convert = |(field, &value)| self.convert(value, self.field_type(record, field));
                let values: Args = values.iter().enumerate().map(convert).collect();
                let Class { record, fields } = self.record_class(record);
                let object = self.new_object(record, &fields, &values);
                self.erased(object)
            }
            (Prim::Field(record, field), &[object]) => {
                let place = self.record_field(object, record, field);
                self.b.load(place)
            }
            (Prim::SetField(record, field), &[object, value]) => {
                let value = self.convert(value, self.field_type(record, field as usize));
                let place = self.record_field(object, record, field);
                self.store(place, value)
            }
            _ => self.library_operation(prim, operands),
        }
    }

    fn library_operation(&mut self, prim: Prim, operands: &[Val]) -> Value {
        match prim {
            Prim::MayCycle => self.b.bool(true),
            Prim::StandIn => self.pairs(&[Val::only(Kinds::NULL)], Val::only(Kinds::NULL)).ir,
            Prim::Table(index) => self.symbol(TABLES[index as usize].1),
            Prim::Escape => {
                let nothing = self.b.int(Type::Any, 0);
                self.b.set_handler(self.frame.handler);
                self.b.raise(nothing);
                self.b.set_handler(None);
                nothing
            }
            Prim::Line | Prim::Who => {
                let site = self.site();
                let part =
                    if prim == Prim::Line { self.site_line(site) } else { self.site_who(site) };
                self.scaled(part)
            }
            Prim::Names => {
                let function = self.declare_helper(Helper::Names, "names", &[], Type::Any);
                self.b.call(function, &[])
            }
            Prim::RecordName => {
                let function =
                    self.declare_helper(Helper::RecordName, "record name", &[Type::Any], Type::Any);
                let record = self.convert(operands[0], Type::Any);
                self.b.call(function, &[record])
            }
            Prim::Routine(index) => self.call_routine(index, operands),
            _ => panic!("{prim:?} cannot take {} operands", operands.len()),
        }
    }

    fn call_routine(&mut self, index: u8, operands: &[Val]) -> Value {
        let function = self.b.module.decls.routine(ROUTINES[index as usize].1);
        let params = self.b.module.decls.signature(function).params.clone();
        let convert = |(&operand, ty): (&Val, Type)| match ty {
            Type::I32 | Type::I64 => self.integer(operand, ty),
            Type::Ref(shape) => self.object(operand, shape),
            _ => self.convert(operand, ty),
        };
        let args: Args = operands.iter().zip(params).map(convert).collect();
        let result = self.b.call(function, &args);
        if self.b.type_of(result).is_int() { self.scaled(result) } else { result }
    }

    fn any(&mut self, expr: Expr) -> Value {
        let value = self.value(expr);
        self.convert(value, Type::Any)
    }

    /// The plain integer of a fixnum.
    fn integer(&mut self, fixnum: Val, ty: Type) -> Value {
        let scaled = self.convert(fixnum, Type::I64);
        self.unscaled(scaled, ty)
    }

    fn unsigned_byte(&mut self, byte: Value) -> Value {
        let mask = self.b.i32(0xff);
        let byte = self.b.binary(Opcode::And, byte, mask);
        self.scaled(byte)
    }

    /// A store, whose result is void.
    fn store(&mut self, place: Value, value: Value) -> Value {
        self.b.store(place, value);
        value
    }

    // Pairs.

    pub(super) fn part(&mut self, pair: Val, part: Part) -> Value {
        let pair = self.object(pair, self.shape_of(self.shapes.pair));
        self.load_field(pair, self.shapes.parts[part as usize])
    }

    fn set_part(&mut self, pair: Val, part: Part, value: Val) -> Value {
        let (value, pair) =
            (self.convert(value, Type::Any), self.object(pair, self.shape_of(self.shapes.pair)));
        let place = self.b.field(pair, self.shapes.parts[part as usize]);
        self.store(place, value)
    }

    pub(super) fn pairs(&mut self, items: &[Val], tail: Val) -> Val {
        items.iter().rfold(tail, |rest, &item| {
            let (values, shapes) =
                ([item, rest].map(|value| self.convert(value, Type::Any)), self.shapes);
            let pair = self.new_object(shapes.pair, &shapes.parts, &values);
            Val { ir: self.erased(pair), kinds: Kinds::PAIR }
        })
    }

    fn long_list(&mut self, parts: &[Expr]) -> Value {
        let (&tail, items) = parts.split_last().expect("it has a tail");
        let mut ends: Option<(Val, Val)> = None;
        for &item in items {
            let item = self.value(item);
            let pair = self.pairs(&[item], Val::only(Kinds::NULL));
            ends.inspect(|&(_, last)| _ = self.set_part(last, Part::Cdr, pair));
            ends = Some((ends.map_or(pair, |(first, _)| first), pair));
        }
        let ((first, last), tail) = (ends.expect("it has items"), self.value(tail));
        self.set_part(last, Part::Cdr, tail);
        first.ir
    }

    // Vectors and strings.

    fn vector(&mut self, length: usize, mut item: impl FnMut(&mut Self, usize) -> Value) -> Value {
        let (ty, count) = (Type::Ref(self.shapes.of(Sequence::Vector)), self.b.i32(length as i32));
        let vector = self.b.op(Opcode::NewVector, ty, &[count]);
        for index in 0..length {
            let (value, index) = (item(self, index), self.b.i32(index as i32));
            let place = self.b.element(vector, index);
            self.b.store(place, value);
        }
        self.erased(vector)
    }

    fn element(&mut self, sequence: Sequence, vector: Val, index: Val) -> Value {
        let (vector, index) =
            (self.object(vector, self.shapes.of(sequence)), self.convert(index, Type::I64));
        let index = self.checked_index(vector, index);
        self.b.element(vector, index)
    }

    // Records. A field is unboxed if all that is ever put in it allows that.

    fn field_type(&self, record: RecordType, field: usize) -> Type {
        representation(self.flow.field_kinds(record, field))
    }

    pub(super) fn record_class(&mut self, record: RecordType) -> Class {
        if let Some(class) = &self.record_classes[record] {
            return class.clone();
        }
        let data = &self.program.records[record];
        let typed = |(index, &name)| (name, self.field_type(record, index));
        let fields: Vec<(&str, Type)> = data.fields.iter().enumerate().map(typed).collect();
        let class = self.class(data.name, Some(self.shapes.record), &fields);
        self.record_classes[record].insert(class).clone()
    }

    fn record_field(&mut self, object: Val, record: RecordType, field: u32) -> Value {
        let Class { record, fields } = self.record_class(record);
        let object = self.object(object, self.shape_of(record));
        self.b.field(object, fields[field as usize])
    }

    pub(super) fn find_record_name(&mut self, params: &[Value]) {
        for (record, data) in &self.program.records {
            if let Some(class) = &self.record_classes[record] {
                let shape = self.shape_of(class.record);
                let is_found = self.b.is_instance(params[0], shape);
                self.leave_if(is_found, |this| {
                    let name = this.symbol(data.name.as_bytes());
                    this.b.ret(Some(name));
                });
            }
        }
    }
}
