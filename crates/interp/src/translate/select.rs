//! The ops for each instruction that does not end a block.

use lectern_ir::{Inst, Local, Opcode, Shape, ShapeKind, Type, Types, Typing, Value};

use super::plan::Home;
use super::{Detour, Translator};
use crate::Fault;
use crate::bytecode::{Code, NUMBERS, Reg, function_value};
use crate::memory::LENGTH_OFFSET;

impl<'a> Translator<'a> {
    pub(super) fn constant(&mut self, to: Reg, value: Value) {
        let inst = &self.body[value];
        let bits = match inst.op {
            Opcode::Const => inst.imm,
            Opcode::Func => function_value(inst.handle()).into(),
            Opcode::Global => self.layout.globals[inst.handle()].into(),
            Opcode::Bytes => self.layout.strings[inst.handle()].into(),
            Opcode::Local => {
                let offset = self.local_offset(inst.handle());
                self.emit(Code::Local, [to, offset, 0, 0]);
                return;
            }
            _ => return self.fault(Fault::NotLifted),
        };
        self.number(to, bits);
    }

    fn number(&mut self, to: Reg, bits: i64) -> Reg {
        self.emit(Code::Const, [to, bits as u32, (bits >> 32) as u32, 0]);
        to
    }

    fn local_offset(&mut self, local: Local) -> u32 {
        let size = self.size_of(self.body.locals[local].shape);
        *self.local_offsets[local].get_or_insert_with(|| {
            self.locals = self.locals.saturating_add(size).saturating_add(7) & !7;
            self.locals
        })
    }

    fn types(&self) -> &'a Types {
        &self.module.decls.types
    }

    /// A size that saturates is too large to be allocated, so nothing of it is ever accessed.
    fn size_of(&self, shape: Shape) -> u32 {
        self.types().size_of(shape).try_into().unwrap_or(u32::MAX)
    }

    fn stride(&self, array: Type) -> u32 {
        self.size_of(self.types().element_of(array).expect("the type can be indexed"))
    }

    pub(super) fn instruction(&mut self, value: Value) {
        let inst = &self.body[value];
        // A call with no result puts its junk where its arguments were.
        let to = self.home(value).unwrap_or(self.plan.frame);
        let args = &inst.args[..];
        let operand_type = args.first().map_or(Type::Void, |&arg| self.body[arg].ty);
        let (code, last) = match inst.op {
            Opcode::Bind => return,
            Opcode::Call => return self.call(args, to, [Code::Call, Code::CallValue]),
            Opcode::Load => return self.access(inst, to),
            Opcode::Store => {
                if let Home::Variable(variable) = self.plan.homes[args[0]] {
                    return self.assign(variable, args[1]);
                }
                let stored = self.operand(args[1]);
                return self.access(inst, stored);
            }
            Opcode::Check => {
                let failure = self.detour(Detour::Failure(&args[1..]));
                return self.jump_if(args[0], false, failure);
            }
            Opcode::Length => {
                let length = self.length(args[0], to);
                return self.copy(to, length);
            }
            Opcode::Sext | Opcode::Cast => return self.assign(to, args[0]),
            Opcode::Box if operand_type == Type::I64 => (Code::BoxInt, 0),
            Opcode::Unbox if inst.ty == Type::I64 => (Code::UnboxInt, 0),
            Opcode::View if matches!(inst.ty, Type::Slice(_)) => return self.aggregate(inst, to),
            Opcode::Box | Opcode::Unbox | Opcode::View => return self.assign(to, args[0]),
            Opcode::Subslice | Opcode::Copy | Opcode::Clear => return self.aggregate(inst, to),
            Opcode::New | Opcode::NewVector | Opcode::StackArray => return self.allocate(inst, to),
            Opcode::StackRelease => {
                let mark = self.operand(args[0]);
                self.emit(Code::StackRelease, [mark, 0, 0, 0]);
                return;
            }
            Opcode::Element => (Code::Element, self.stride(operand_type)),
            Opcode::Field => {
                let fields = [to, self.operand(args[0]), self.field_offset(inst), 0];
                self.emit(Code::AddImm64, fields);
                return;
            }
            Opcode::IsInstance | Opcode::Method => {
                let fields = [to, self.operand(args[0]), self.class_table(inst), 0];
                self.emit(Code::ByClass, fields);
                return;
            }
            Opcode::Select => (Code::Select, 0),
            Opcode::Trunc => (Code::Trunc, 0),
            Opcode::IsInt => (Code::IsInt, 0),
            Opcode::StackMark => (Code::StackMark, 0),
            Opcode::Caught => (Code::Caught, 0),
            _ => return self.arithmetic(inst, to),
        };
        let mut fields = [to, 0, 0, last];
        for (field, &arg) in fields[1..].iter_mut().zip(args) {
            *field = self.operand(arg);
        }
        self.emit(code, fields);
    }

    fn arithmetic(&mut self, inst: &'a Inst, to: Reg) {
        // References and functions compare as `i64` do.
        let number = |ty| NUMBERS.iter().position(|&number| number == ty).unwrap_or(0) as u8;
        let from = self.body[inst.args[0]].ty;
        let mut detail = [inst.op as u8, number(from), number(inst.ty)];
        let left = self.operand(inst.args[0]);
        let Some(&right) = inst.args.get(1) else {
            self.emit(Code::Unary, [to, left, 0, 0]).detail = detail;
            return;
        };
        let addend = match inst.op {
            Opcode::Add => self.immediate(right),
            Opcode::Sub => self.immediate(right).and_then(i32::checked_neg),
            _ => None,
        };
        let by_width = |[narrow, wide]: [Code; 2]| if from.bits() == 32 { narrow } else { wide };
        if let Some(addend) = addend {
            self.emit(by_width([Code::AddImm32, Code::AddImm64]), [to, left, addend as u32, 0]);
            return;
        }
        let (code, right) = (by_width(binary_codes(inst.op)), self.operand(right));
        if inst.op.typing() == Typing::Checked {
            let failure = self.detour(Detour::Failure(&inst.args[2..]));
            self.emit_jump(code, [to, left, right], failure);
            return;
        }
        if code == Code::Compare {
            detail[0] = inst.cond() as u8;
        }
        self.emit(code, [to, left, right, 0]).detail = detail;
    }

    fn field_offset(&self, field: &Inst) -> u32 {
        self.types().fields[field.handle()].offset as u32
    }

    /// A load into `register`, or a store from it.
    fn access(&mut self, inst: &Inst, register: Reg) {
        let (place, home) = (&self.body[inst.args[0]], self.plan.homes[inst.args[0]]);
        let Type::Place(shape) = place.ty else { unreachable!("the IR is verified") };
        let (loads, stores) = access_codes(self.types()[shape]);
        let [offset, indexed] = if inst.op == Opcode::Load { loads } else { stores };
        let (code, [b, c, d]) = match (home, place.op) {
            (Home::Variable(variable), _) => return self.copy(register, variable),
            (Home::Folded, Opcode::Field) => {
                (offset, [self.operand(place.args[0]), self.field_offset(place), 0])
            }
            (Home::Folded, _) => {
                let (array, stride) = (self.operand(place.args[0]), self.size_of(shape));
                match self.immediate(place.args[1]) {
                    Some(index) => (offset, [array, (index as u32).wrapping_mul(stride), 0]),
                    None => (indexed, [array, self.operand(place.args[1]), stride]),
                }
            }
            _ => (offset, [self.operand(inst.args[0]), 0, 0]),
        };
        self.emit(code, [register, b, c, d]);
    }

    /// Puts the length of anything that can be indexed in `to`.
    fn length(&mut self, array: Value, to: Reg) -> Reg {
        let (code, offset) = match self.body[array].ty {
            Type::Place(shape) => {
                let ShapeKind::Array(_, length) = self.types()[shape] else {
                    unreachable!("the IR is verified")
                };
                return self.number(to, length.into());
            }
            Type::Slice(_) => (Code::SliceLength, 0),
            _ => (Code::LoadI32, LENGTH_OFFSET as u32),
        };
        let array = self.operand(array);
        self.emit(code, [to, array, offset, 0]);
        to
    }

    /// The instructions on whole arrays, slices and records.
    fn aggregate(&mut self, inst: &Inst, to: Reg) {
        let (whole, ty) = (inst.args[0], self.body[inst.args[0]].ty);
        let (address, scratch) = (self.operand(whole), self.scratch());
        let (code, fields) = match inst.op {
            Opcode::View => (Code::Slice, [to, address, self.length(whole, scratch), 0]),
            Opcode::Subslice => {
                let fields = [scratch, address, self.operand(inst.args[1]), self.stride(ty)];
                self.emit(Code::Element, fields);
                (Code::Slice, [to, scratch, self.operand(inst.args[2]), 0])
            }
            _ => {
                let (count, size) = match ty {
                    Type::Place(shape) => (self.number(scratch, 1), self.size_of(shape)),
                    _ => (self.length(whole, scratch), self.stride(ty)),
                };
                match inst.args.get(1) {
                    Some(&from) => (Code::Copy, [address, self.operand(from), count, size]),
                    None => (Code::Clear, [address, 0, count, size]),
                }
            }
        };
        self.emit(code, fields);
    }

    fn allocate(&mut self, inst: &Inst, to: Reg) {
        let length = inst.args.first().map_or(0, |&length| self.operand(length));
        let (code, class, size) = match (inst.op, inst.ty) {
            (Opcode::New, Type::Ref(record)) => {
                (Code::New, self.classes.number(record), self.size_of(record))
            }
            (_, Type::Ref(vector)) => {
                (Code::NewVector, self.classes.number(vector), self.stride(inst.ty))
            }
            _ => (Code::StackArray, 0, self.stride(inst.ty)),
        };
        self.emit_site(code, [to, class, length, size]);
    }

    /// The table that answers a `method` or an `is_instance` for every class.
    fn class_table(&mut self, inst: &Inst) -> u32 {
        let (types, classes) = (self.types(), self.classes);
        let answer = |class: Shape| match (inst.op, types[class]) {
            (Opcode::Method, ShapeKind::Record(record)) => {
                types.implementation(record, inst.handle()).map_or(0, function_value)
            }
            (Opcode::Method, _) => 0,
            _ => types.is_subtype(Type::Ref(class), Type::Ref(inst.handle())).into(),
        };
        let tables = &mut self.program.class_tables;
        *self.program.class_table_of.entry((inst.op, inst.imm)).or_insert_with(|| {
            let answers = classes.all().map(|number| answer(classes.shape(number)));
            tables.push([0].into_iter().chain(answers).collect());
            tables.len() as u32 - 1
        })
    }
}

/// The codes for operands of 32 bits, and for all others.
fn binary_codes(op: Opcode) -> [Code; 2] {
    use Code::*;
    match op {
        Opcode::Add => [Add32, Add64],
        Opcode::Sub => [Sub32, Sub64],
        Opcode::Mul => [Mul32, Mul64],
        Opcode::Div => [Div32, Div64],
        Opcode::Rem => [Rem32, Rem64],
        Opcode::Shl => [Shl32, Shl64],
        Opcode::Shr => [Shr32, Shr64],
        Opcode::Sar | Opcode::SarExact => [Sar32, Sar64],
        Opcode::And => [And; 2],
        Opcode::Or => [Or; 2],
        Opcode::Xor => [Xor; 2],
        Opcode::CheckedAdd => [CheckedAdd32, CheckedAdd64],
        Opcode::CheckedSub => [CheckedSub32, CheckedSub64],
        Opcode::CheckedMul => [CheckedMul32, CheckedMul64],
        Opcode::FAdd => [FAdd32, FAdd64],
        Opcode::FSub => [FSub32, FSub64],
        Opcode::FMul => [FMul32, FMul64],
        Opcode::FDiv => [FDiv32, FDiv64],
        Opcode::Cmp | Opcode::FCmp => [Compare; 2],
        _ => [Binary; 2],
    }
}

/// The loads and the stores of a scalar, each at an offset and at an index.
fn access_codes(kind: ShapeKind) -> ([Code; 2], [Code; 2]) {
    use Code::*;
    use ShapeKind::{Narrow, Scalar};
    match kind {
        Narrow { bytes: 1, signed: true } => ([LoadI8, GetI8], [Store8, Put8]),
        Narrow { bytes: 1, .. } | Scalar(Type::Bool) => ([LoadU8, GetU8], [Store8, Put8]),
        Narrow { signed: true, .. } => ([LoadI16, GetI16], [Store16, Put16]),
        Narrow { .. } => ([LoadU16, GetU16], [Store16, Put16]),
        Scalar(Type::I32) => ([LoadI32, GetI32], [Store32, Put32]),
        Scalar(Type::F32) => ([LoadU32, GetU32], [Store32, Put32]),
        _ => ([Load64, Get64], [Store64, Put64]),
    }
}
