//! The instructions that work on the operand stack and go on to the next.

use lectern_classfile::Opcode::{self as Jvm, *};
use lectern_classfile::{Constant, Instruction, Operand};
use lectern_ir::{Cond, Opcode, Shape, Type, Value};

use super::Lowerer;
use crate::hooks::Hook;
use crate::program::ClassId;
use crate::survey::Link;

fn binary(opcode: Jvm) -> Option<Opcode> {
    Some(match opcode {
        Iadd | Ladd => Opcode::Add,
        Isub | Lsub => Opcode::Sub,
        Imul | Lmul => Opcode::Mul,
        Idiv | Ldiv => Opcode::Div,
        Irem | Lrem => Opcode::Rem,
        Fadd | Dadd => Opcode::FAdd,
        Fsub | Dsub => Opcode::FSub,
        Fmul | Dmul => Opcode::FMul,
        Fdiv | Ddiv => Opcode::FDiv,
        Ishl | Lshl => Opcode::Shl,
        Ishr | Lshr => Opcode::Sar,
        Iushr | Lushr => Opcode::Shr,
        Iand | Land => Opcode::And,
        Ior | Lor => Opcode::Or,
        Ixor | Lxor => Opcode::Xor,
        _ => return None,
    })
}

fn unary(opcode: Jvm) -> Option<(Opcode, Type)> {
    Some(match opcode {
        Fneg => (Opcode::FNeg, Type::F32),
        Dneg => (Opcode::FNeg, Type::F64),
        I2l => (Opcode::Sext, Type::I64),
        L2i => (Opcode::Trunc, Type::I32),
        I2f | L2f => (Opcode::IntToFloat, Type::F32),
        I2d | L2d => (Opcode::IntToFloat, Type::F64),
        F2i | D2i => (Opcode::FloatToInt, Type::I32),
        F2l | D2l => (Opcode::FloatToInt, Type::I64),
        F2d => (Opcode::FloatResize, Type::F64),
        D2f => (Opcode::FloatResize, Type::F32),
        _ => return None,
    })
}

/// The elements of the arrays that an instruction works on, if it has one kind.
fn element_shape(opcode: Jvm) -> Shape {
    match opcode {
        Iaload | Iastore => Shape::I32,
        Laload | Lastore => Shape::I64,
        Faload | Fastore => Shape::F32,
        Daload | Dastore => Shape::F64,
        Caload | Castore => Shape::U16,
        Saload | Sastore => Shape::I16,
        _ => Shape::I8,
    }
}

impl Lowerer<'_, '_> {
    pub(super) fn push(&mut self, value: Value) {
        self.here.stack.push(value);
    }

    pub(super) fn pop(&mut self) -> Value {
        self.here.stack.pop().expect("the code has been verified")
    }

    /// Deepest first.
    pub(super) fn pop_array<const N: usize>(&mut self) -> [Value; N] {
        let mut values = [(); N].map(|()| self.pop());
        values.reverse();
        values
    }

    /// `array` is the static type of the array of references that the instruction works on.
    pub(super) fn instruction(
        &mut self,
        instruction: &Instruction,
        link: Link,
        array: Option<ClassId>,
    ) {
        let opcode = instruction.opcode;
        let rows_after = |first: Jvm| opcode as u8 - first as u8;
        let result = match (opcode, link) {
            (_, Link::Call(_) | Link::Dispatch(_)) => return self.invoke(link),
            (_, Link::Field(field)) => return self.access_field(opcode, field),
            (_, Link::Literal(index)) => self.literal(index),
            (_, Link::Class(class)) => self.on_class(opcode, class),
            (Nop, _) => return,
            (AconstNull, _) => self.b.int(Type::Any, 0),
            (IconstM1 | Iconst0 | Iconst1 | Iconst2 | Iconst3 | Iconst4 | Iconst5, _) => {
                self.b.i32(i32::from(rows_after(IconstM1)) - 1)
            }
            (Lconst0 | Lconst1, _) => self.b.int(Type::I64, rows_after(Lconst0).into()),
            (Fconst0 | Fconst1 | Fconst2, _) => self.b.f32(rows_after(Fconst0).into()),
            (Dconst0 | Dconst1, _) => self.b.f64(rows_after(Dconst0).into()),
            (Pop | Pop2, _) => {
                let kept = self.stack_index(1 + rows_after(Pop));
                return self.here.stack.truncate(kept);
            }
            (Dup | DupX1 | DupX2 | Dup2 | Dup2X1 | Dup2X2, _) => {
                return self.duplicate(1 + rows_after(Dup) / 3, rows_after(Dup) % 3);
            }
            (Swap, _) => {
                let [below, top] = self.pop_array();
                self.push(top);
                below
            }
            (Ineg | Lneg, _) => {
                let value = self.pop();
                let zero = self.b.int(self.b.type_of(value), 0);
                self.b.binary(Opcode::Sub, zero, value)
            }
            (I2b | I2c | I2s, _) => {
                let value = self.pop();
                self.narrowed(value, ["B", "C", "S"][usize::from(rows_after(I2b))])
            }
            (Lcmp | Fcmpl | Fcmpg | Dcmpl | Dcmpg, _) => {
                self.order(matches!(opcode, Fcmpg | Dcmpg))
            }
            (Athrow, _) => {
                let thrown = self.pop();
                self.require_present(thrown);
                let thrown = self.convert(thrown, Type::Any);
                return self.b.raise(thrown);
            }
            (Arraylength, _) => self.array_length(array),
            (Iaload | Laload | Faload | Daload | Aaload | Baload | Caload | Saload, _) => {
                self.load_element(array, (opcode != Aaload).then(|| element_shape(opcode)))
            }
            (Iastore | Lastore | Fastore | Dastore | Aastore | Bastore | Castore | Sastore, _) => {
                return self
                    .store_element(array, (opcode != Aastore).then(|| element_shape(opcode)));
            }
            _ => match (&instruction.operand, unary(opcode)) {
                (&Operand::Int(value), _) => self.b.i32(value.into()),
                (Operand::Constant(constant), _) => self.constant(constant),
                (_, Some((op, ty))) => {
                    let value = self.pop();
                    self.b.op(op, ty, &[value])
                }
                _ => self.arithmetic(binary(opcode).expect("the survey has refused all else")),
            },
        };
        self.push(result);
    }

    pub(super) fn constant(&mut self, constant: &Constant) -> Value {
        match constant {
            &Constant::Int(value) => self.b.i32(value),
            &Constant::Long(value) => self.b.int(Type::I64, value),
            &Constant::Float(bits) => self.b.int(Type::F32, bits.into()),
            &Constant::Double(bits) => self.b.int(Type::F64, bits as i64),
            Constant::String(text) => {
                self.literal(self.survey.literals.get_index_of(text).expect("it was surveyed"))
            }
            _ => unreachable!("the survey has refused it"),
        }
    }

    fn on_class(&mut self, opcode: Jvm, class: ClassId) -> Value {
        match opcode {
            New => {
                self.initialize(class);
                let record = self.record(class);
                self.b.new_record(record)
            }
            Newarray | Anewarray => {
                let length = self.pop();
                let is_valid = self.b.compare_with_zero(Cond::Ge, length);
                self.check(is_valid, Hook::Size, &[length]);
                let ty = self.record_type(class);
                self.b.op(Opcode::NewVector, ty, &[length])
            }
            Instanceof => {
                let object = self.pop();
                let fits = self.is_instance(object, class);
                self.truth(fits)
            }
            Checkcast => {
                let (object, name) = (self.pop(), self.class_name(class));
                let fits = self.is_null_or_instance(object, class);
                self.check(fits, Hook::Cast, &[object, name]);
                let ty = self.class_type(class);
                self.convert(object, ty)
            }
            _ => {
                let name = self.class_name(class);
                self.call(self.hook(Hook::Class), &[name])
            }
        }
    }

    fn arithmetic(&mut self, op: Opcode) -> Value {
        let [left, right] = self.pop_array();
        if matches!(op, Opcode::Div | Opcode::Rem)
            && let Some(is_valid) = self.b.divisor_test(right)
        {
            self.check(is_valid, Hook::Divisor, &[]);
        }
        self.b.binary(op, left, right)
    }

    /// -1, 0 or 1.
    fn order(&mut self, nan_is_greater: bool) -> Value {
        let [left, right] = self.pop_array();
        let (cond, sign) = if nan_is_greater { (Cond::Lt, -1) } else { (Cond::Gt, 1) };
        let (is_strict, is_equal) =
            (self.b.compare(cond, left, right), self.b.compare(Cond::Eq, left, right));
        let [strict, equal, otherwise] = [sign, 0, -sign].map(|value| self.b.i32(value));
        let rest = self.b.op(Opcode::Select, Type::I32, &[is_equal, equal, otherwise]);
        self.b.op(Opcode::Select, Type::I32, &[is_strict, strict, rest])
    }

    /// An `int` cut down to the type of a descriptor; any other value as it is.
    pub(super) fn narrowed(&mut self, value: Value, descriptor: &str) -> Value {
        let mask = match descriptor {
            "B" => return self.b.op(Opcode::Sext8, Type::I32, &[value]),
            "S" => return self.b.op(Opcode::Sext16, Type::I32, &[value]),
            "C" => 0xffff,
            "Z" if !self.is_boolean(value) => 1,
            _ => return value,
        };
        let mask = self.b.i32(mask);
        self.b.binary(Opcode::And, value, mask)
    }

    /// Whether a value is plainly 0 or 1, as each of the library's booleans is.
    fn is_boolean(&self, value: Value) -> bool {
        !self.here.is_user
            || matches!(self.b.body().bits_of(value), Some(0 | 1))
            || self.b.body()[value].op == Opcode::Zext
    }

    /// Where the top `slots` slots of the stack begin.
    fn stack_index(&self, slots: u8) -> usize {
        let (mut index, mut left) = (self.here.stack.len(), slots);
        while left > 0 {
            index -= 1;
            left -= 1 + u8::from(matches!(
                self.b.type_of(self.here.stack[index]),
                Type::I64 | Type::F64
            ));
        }
        index
    }

    /// Copies the top `slots` slots to below the `skipped` slots under them.
    fn duplicate(&mut self, slots: u8, skipped: u8) {
        let (below, start) = (self.stack_index(slots + skipped), self.stack_index(slots));
        let copied = self.here.stack.len() - start;
        self.here.stack.extend_from_within(start..);
        self.here.stack[below..].rotate_right(copied);
    }
}
