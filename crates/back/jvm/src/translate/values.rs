//! The code of each instruction that is no terminator, which leaves its result on the stack.

use lectern_classfile::{Constant, Kind, Opcode as Jvm};
use lectern_ir::{Inst, Opcode, ShapeKind, Type, Value};
use lectern_typed::Target;

use super::Translator;
use crate::calls::Entry;
use crate::link::{Need, bytes_field};
use crate::routine::{Label, OBJECT};
use crate::support::RAISED;

const LONG: &str = "java/lang/Long";

pub(super) fn kind_of(ty: Type) -> Kind {
    match ty {
        Type::Bool | Type::I32 | Type::Func(_) => Kind::Int,
        Type::I64 => Kind::Long,
        Type::F32 => Kind::Float,
        Type::F64 => Kind::Double,
        _ => Kind::Reference,
    }
}

impl Translator<'_> {
    pub(super) fn compute(&mut self, value: Value) {
        let inst = &self.body[value];
        let args = &inst.args[..];
        match inst.op {
            Opcode::Const => self.constant(inst),
            Opcode::Func => self.code.int(self.program.calls.number(inst.handle())),
            Opcode::Bytes => {
                self.code.access(Jvm::Getstatic, &bytes_field(inst.handle()));
                self.code.needs.push(Need::Bytes(inst.handle()));
            }
            Opcode::Local | Opcode::Global | Opcode::Field | Opcode::Element => {
                self.push_place(value)
            }
            Opcode::Length => self.push_length(args[0]),
            Opcode::View => self.view(inst),
            Opcode::Subslice => self.subslice(inst),
            Opcode::Load => self.load(inst),
            Opcode::Store => self.store(value),
            Opcode::Copy => self.copy(args[0], args[1]),
            Opcode::Clear => self.clear(value),
            Opcode::New | Opcode::NewVector | Opcode::StackArray => self.allocate(value),
            // Stack arrays are on the heap, where the collector releases them.
            Opcode::StackMark => self.code.op(Jvm::Lconst0),
            Opcode::StackRelease => {}
            Opcode::Cmp | Opcode::FCmp => {
                let otherwise = self.code.new_label();
                self.compare(inst, false, otherwise);
                self.either(otherwise, |this, holds| this.code.int(holds.into()));
            }
            Opcode::Select => {
                let otherwise = self.code.new_label();
                self.jump_if(args[0], false, otherwise);
                self.either(otherwise, |this, holds| this.push(args[if holds { 1 } else { 2 }]));
            }
            Opcode::Call if self.print_plainly(args) => {}
            Opcode::Call => self.call(args),
            Opcode::Check => {
                let passed = self.code.new_label();
                self.jump_if(args[0], true, passed);
                self.fail(&args[1..]);
                self.code.place(passed);
            }
            Opcode::CheckedAdd => self.checked(inst, "addExact"),
            Opcode::CheckedSub => self.checked(inst, "subtractExact"),
            Opcode::CheckedMul => self.checked(inst, "multiplyExact"),
            Opcode::Caught => self.code.get_static(RAISED),
            Opcode::Sub if self.body.bits_of(args[0]) == Some(0) => {
                self.push(args[1]);
                self.code.op(kind_of(inst.ty).variant(Jvm::Ineg));
            }
            _ => {
                self.push_all(args);
                self.operate(inst, self.body[args[0]].ty);
            }
        }
    }

    fn constant(&mut self, inst: &Inst) {
        let constant = match kind_of(inst.ty) {
            Kind::Int => Constant::Int(inst.imm as i32),
            Kind::Long => Constant::Long(inst.imm),
            Kind::Float => Constant::Float(inst.imm as u32),
            Kind::Double => Constant::Double(inst.imm as u64),
            Kind::Reference => {
                return self.data.values(inst.ty).iter().for_each(|part| self.code.zero(part));
            }
        };
        crate::literals::push_number(&mut self.code, constant);
    }

    /// Pushes one value where control falls through, and another at `otherwise`.
    fn either(&mut self, otherwise: Label, mut push: impl FnMut(&mut Self, bool)) {
        let done = self.code.new_label();
        push(self, true);
        self.code.goto(done);
        self.code.place(otherwise);
        push(self, false);
        self.code.place(done);
    }

    /// An operation on operands that are all on the stack, the first of type `from`.
    fn operate(&mut self, inst: &Inst, from: Type) {
        let (code, kind) = (&mut self.code, kind_of(inst.ty));
        let mut in_kind = |for_int| code.op(kind.variant(for_int));
        match (inst.op, from, inst.ty) {
            (Opcode::Add | Opcode::FAdd, ..) => in_kind(Jvm::Iadd),
            (Opcode::Sub | Opcode::FSub, ..) => in_kind(Jvm::Isub),
            (Opcode::Mul | Opcode::FMul, ..) => in_kind(Jvm::Imul),
            (Opcode::Div | Opcode::FDiv, ..) => in_kind(Jvm::Idiv),
            (Opcode::Rem, ..) => in_kind(Jvm::Irem),
            (Opcode::And, ..) => in_kind(Jvm::Iand),
            (Opcode::Or, ..) => in_kind(Jvm::Ior),
            (Opcode::Xor, ..) => in_kind(Jvm::Ixor),
            (Opcode::Shl, ..) => in_kind(Jvm::Ishl),
            (Opcode::Shr, ..) => in_kind(Jvm::Iushr),
            (Opcode::Sar | Opcode::SarExact, ..) => in_kind(Jvm::Ishr),
            (Opcode::FNeg, ..) => in_kind(Jvm::Ineg),
            (Opcode::UDiv, Type::I32, _) => code.invoke("java/lang/Integer/divideUnsigned(II)I"),
            (Opcode::UDiv, ..) => code.invoke("java/lang/Long/divideUnsigned(JJ)J"),
            (Opcode::URem, Type::I32, _) => code.invoke("java/lang/Integer/remainderUnsigned(II)I"),
            (Opcode::URem, ..) => code.invoke("java/lang/Long/remainderUnsigned(JJ)J"),
            (Opcode::FAbs, Type::F32, _) => code.invoke("java/lang/Math/abs(F)F"),
            (Opcode::FAbs, ..) => code.invoke("java/lang/Math/abs(D)D"),
            (Opcode::FSqrt, ..) => {
                self.convert(kind, Kind::Double);
                self.code.invoke("java/lang/Math/sqrt(D)D");
                self.convert(Kind::Double, kind);
            }
            (Opcode::Zext, Type::I32, _) => code.invoke("java/lang/Integer/toUnsignedLong(I)J"),
            (Opcode::Sext | Opcode::Zext | Opcode::Trunc, ..)
            | (Opcode::IntToFloat | Opcode::FloatToInt | Opcode::FloatResize, ..) => {
                self.convert(kind_of(from), kind);
            }
            (Opcode::Sext8, ..) => code.op(Jvm::I2b),
            (Opcode::Sext16, ..) => code.op(Jvm::I2s),
            (Opcode::Bitcast, Type::I32, _) => code.invoke("java/lang/Float/intBitsToFloat(I)F"),
            (Opcode::Bitcast, Type::F32, _) => code.invoke("java/lang/Float/floatToRawIntBits(F)I"),
            (Opcode::Bitcast, Type::I64, _) => code.invoke("java/lang/Double/longBitsToDouble(J)D"),
            (Opcode::Bitcast, ..) => code.invoke("java/lang/Double/doubleToRawLongBits(D)J"),
            (Opcode::Box, Type::I64, _) => code.invoke("rt$box(J)Ljava/lang/Object;"),
            (Opcode::Box, ..) => {}
            (Opcode::Unbox, _, Type::I64) => {
                code.class(Jvm::Checkcast, LONG);
                code.invoke_virtual("java/lang/Long/longValue()J");
            }
            (Opcode::Cast, ..) if self.data.types.is_subtype(from, inst.ty) => {}
            (Opcode::Unbox | Opcode::Cast, _, Type::Ref(shape)) => {
                code.cast(OBJECT, self.data.stored(shape));
            }
            (Opcode::IsInt, ..) => code.class(Jvm::Instanceof, LONG),
            (Opcode::IsInstance, ..) => match self.data.types[inst.handle::<lectern_ir::Shape>()] {
                ShapeKind::Record(record) => {
                    code.class(Jvm::Instanceof, &self.data.classes[record])
                }
                _ => code.class(Jvm::Instanceof, self.data.stored(inst.handle())),
            },
            (op, ..) => unreachable!("`{}` is not in lifted, typed IR", op.name()),
        }
    }

    fn convert(&mut self, from: Kind, to: Kind) {
        use Jvm::*;
        const OPCODES: [[Jvm; 4]; 4] = [
            [Nop, I2l, I2f, I2d],
            [L2i, Nop, L2f, L2d],
            [F2i, F2l, Nop, F2d],
            [D2i, D2l, D2f, Nop],
        ];
        if from != to {
            self.code.op(OPCODES[from as usize][to as usize]);
        }
    }

    /// HotSpot compiles `Math.addExact` and its kin to the operation and a jump on overflow.
    fn checked(&mut self, inst: &Inst, method: &str) {
        let types = if inst.ty == Type::I32 { "(II)I" } else { "(JJ)J" };
        self.push_all(&inst.args[..2]);
        let start = self.code.here();
        self.code.invoke(&format!("java/lang/Math/{method}{types}"));
        let exact = self.code.catch(start, "java/lang/ArithmeticException");
        self.code.op(Jvm::Pop);
        self.fail(&inst.args[2..]);
        self.code.unreachable();
        self.code.place(exact);
    }

    /// Calls a failure function, given before its arguments.
    fn fail(&mut self, call: &[Value]) {
        self.call(call);
        let Type::Func(sig) = self.body[call[0]].ty else { unreachable!("it is a function") };
        // Control must seem to go on, or the end of a protected range would go as dead code.
        self.discard(self.data.types[sig].result);
    }

    /// Calls a callee, given before its arguments.
    pub(super) fn call(&mut self, call: &[Value]) {
        let target = self.push_arguments(call);
        self.code.call(self.program.calls.callee(target, Entry::Ordinary));
    }

    pub(super) fn push_arguments(&mut self, call: &[Value]) -> Target {
        let target = Target::of(&self.body[call[0]]);
        self.push_all(&call[1..]);
        if let Target::Value(_) = target {
            self.push(call[0]);
        }
        target
    }
}
