//! Constants, and the operations on numbers and objects, as expressions.

use lectern_ir::{Cond, Flags, Inst, Opcode, Shape, Type, Value, eval};
use lectern_typed::Target;

use super::Translator;
use super::variables::Var;
use crate::Need;
use crate::adapters::{Adapter, Callee, checked_operation};
use crate::expr::{Expr, Level, Test};
use crate::types::zero;

impl Translator<'_> {
    pub(super) fn read(&mut self, var: Var) -> Expr {
        self.mentions.push(var);
        self.variables.all[var].reads += 1;
        Expr::word(&self.variables.all[var].name)
    }

    /// An integer may come in the unsigned type of its width, which converts back when assigned.
    pub(super) fn value(&mut self, value: Value) -> Expr {
        match self.variables.of_value[value] {
            Some(var) => self.read(var),
            None => self.compute(value),
        }
    }

    /// The operation of a value that is written where it is used.
    pub(super) fn inline_op(&self, value: Value) -> Option<Opcode> {
        self.variables.of_value[value].is_none().then(|| self.body[value].op)
    }

    pub(super) fn converted(&mut self, value: Value, to: Type) -> Expr {
        let text = self.value(value);
        self.writer.convert(text, self.body[value].ty, to)
    }

    pub(super) fn signed(&mut self, value: Value) -> Expr {
        let text = self.value(value);
        if text.is_unsigned { text.cast(&self.writer.type_name(self.body[value].ty)) } else { text }
    }

    pub(super) fn unsigned(&mut self, value: Value) -> Expr {
        let text = self.value(value);
        self.to_unsigned(text, value)
    }

    fn to_unsigned(&self, text: Expr, value: Value) -> Expr {
        let ty = self.body[value].ty;
        match self.body.bits_of(value) {
            Some(bits) => unsigned_literal(ty, bits),
            None if text.is_unsigned => text,
            None => text.cast(&format!("uint{}_t", ty.bits())).unsigned(),
        }
    }

    /// Two operands of which one at least is unsigned, so that C converts the other.
    fn unsigned_pair(&mut self, left: Value, right: Value) -> (Expr, Expr) {
        let (first, second) = (self.value(left), self.value(right));
        if first.is_unsigned || second.is_unsigned {
            (first, second)
        } else if self.body.bits_of(right).is_some() {
            (first, self.to_unsigned(second, right))
        } else {
            (self.to_unsigned(first, left), second)
        }
    }

    pub(super) fn compute(&mut self, value: Value) -> Expr {
        use Opcode::*;
        let inst = &self.body[value];
        match inst.op {
            Const => self.constant(inst.ty, inst.imm),
            Func => Expr::word(self.writer.function(inst.handle())),
            Bytes => {
                self.writer.needs.insert(Need::String(inst.handle()));
                Expr::word(&self.program.names.strings[inst.handle::<lectern_ir::Bytes>()])
            }
            Cmp | FCmp => self.computed_test(value).holds,
            And | Or | Xor if inst.ty == Type::Bool => self.computed_test(value).holds,
            Add | Sub | Mul | Div | Rem | UDiv | URem | And | Or | Xor => self.arithmetic(inst),
            Shl | Shr | Sar | SarExact => self.shift(inst),
            FAdd | FSub | FMul | FDiv => {
                self.writer.support("rt_rounding");
                self.value(inst.args[0]).binary(operator(inst.op), &self.value(inst.args[1]))
            }
            CheckedAdd | CheckedSub | CheckedMul => {
                let failure = self.body.function_of(inst.args[2]).expect("a failure is a constant");
                let (operation, is_wide) =
                    (checked_operation(inst.op, inst.ty), inst.ty == Type::I64);
                let checked = self.writer.adapter(Adapter::Checked { operation, is_wide, failure });
                let operands = [self.value(inst.args[0]), self.value(inst.args[1])];
                Expr::call(&checked, operands.into_iter().chain(self.arguments(&inst.args[2..]).1))
            }
            Select => {
                let test = self.test(inst.args[0]).holds.at(Level::Or);
                let [yes, no] = [1, 2].map(|at| {
                    let arm = self.signed(inst.args[at]);
                    self.writer.convert(arm, self.body[inst.args[at]].ty, inst.ty).at(Level::Or)
                });
                Expr::new(format!("{test} ? {yes} : {no}"), Level::Choice)
            }
            Call => {
                let (target, args) = self.arguments(&inst.args);
                let (call, result) = (
                    self.call(value, Callee::Target(target), args),
                    self.writer.signature(target).1,
                );
                if inst.ty == Type::Void {
                    call
                } else {
                    self.writer.convert(call, result, inst.ty)
                }
            }
            Caught => Expr::word(self.writer.support("rt_exception")),
            Box | Unbox | IsInt | IsInstance | Cast => self.object_operation(inst),
            _ if inst.op.has(Flags::PURE) => self.unary(inst),
            _ => self.memory_operation(value),
        }
    }

    /// From a callee and its arguments, what is called and what C passes to that.
    pub(super) fn arguments(&mut self, call: &[Value]) -> (Target, Vec<Expr>) {
        let target = Target::of(&self.body[call[0]]);
        let is_value = matches!(target, Target::Value(_));
        let params = self.writer.signature(target).0;
        let args = call[usize::from(!is_value)..].iter().zip(params);
        let mut args: Vec<Expr> = args.map(|(&arg, ty)| self.converted(arg, ty)).collect();
        if is_value && args[0].text == "NULL" {
            args[0] = args[0].cast(&self.writer.type_name(self.body[call[0]].ty));
        }
        (target, args)
    }

    /// The call that an instruction makes.
    pub(super) fn call(&mut self, value: Value, callee: Callee, args: Vec<Expr>) -> Expr {
        match self.prepared.protected.contains(value) {
            true => Expr::call(&self.writer.adapter(Adapter::Try(callee)), args),
            false => self.writer.call(callee, args),
        }
    }

    pub(super) fn helper<const N: usize>(
        &mut self,
        name: impl Into<String>,
        args: [Expr; N],
    ) -> Expr {
        Expr::call(&self.writer.support(name), args)
    }

    fn constant(&mut self, ty: Type, bits: i64) -> Expr {
        Expr::word(match ty {
            Type::Bool => (bits != 0).to_string(),
            Type::I32 if bits == i64::from(i32::MIN) => "INT32_MIN".to_owned(),
            Type::I64 if bits == i64::MIN => "INT64_MIN".to_owned(),
            Type::I32 => bits.to_string(),
            Type::I64 => format!("{bits}L"),
            Type::F32 | Type::F64 if !eval::float(ty, bits).is_finite() => {
                let name = format!("rt_{}_from_bits", self.writer.type_name(ty));
                return self.helper(name, [Expr::word(format!("{bits:#x}"))]);
            }
            // The shortest digits that read back as the same number.
            Type::F32 => format!("{:?}f", f32::from_bits(bits as u32)),
            Type::F64 => format!("{:?}", eval::float(ty, bits)),
            Type::Slice(_) => format!("({}){{0}}", self.writer.type_name(ty)),
            _ => zero(ty).to_owned(),
        })
    }

    /// What to subtract, for the addition of a negative constant.
    pub(super) fn negative_step(&self, inst: &Inst) -> Option<Expr> {
        let bits =
            self.body.bits_of(inst.args[1]).filter(|&bits| inst.op == Opcode::Add && bits < 0)?;
        Some(unsigned_literal(inst.ty, bits.wrapping_neg()))
    }

    fn arithmetic(&mut self, inst: &Inst) -> Expr {
        let (left, right, sign) = (inst.args[0], inst.args[1], operator(inst.op));
        let constant = self.body.bits_of(right);
        if let Some(step) = self.negative_step(inst) {
            return self.value(left).binary("-", &step).unsigned();
        }
        match inst.op {
            Opcode::Sub if self.body.bits_of(left) == Some(0) => {
                self.unsigned(right).prefixed("-").unsigned()
            }
            Opcode::Div | Opcode::Rem if constant.is_some_and(|bits| bits != 0 && bits != -1) => {
                self.signed(left).binary(sign, &self.signed(right))
            }
            Opcode::Div | Opcode::Rem => {
                let args = [self.value(left), self.value(right)];
                self.helper(format!("rt_{}{}", inst.op.name(), inst.ty.bits()), args)
            }
            // Control never gets here, and compilers warn of the division.
            Opcode::UDiv | Opcode::URem if constant == Some(0) => self.value(right),
            Opcode::Xor if constant == Some(-1) => {
                let operand = self.value(left);
                Expr { is_unsigned: operand.is_unsigned, ..operand.prefixed("~") }
            }
            Opcode::And | Opcode::Or | Opcode::Xor => {
                let (left, right) = (self.value(left), self.value(right));
                Expr {
                    is_unsigned: left.is_unsigned || right.is_unsigned,
                    ..left.binary(sign, &right)
                }
            }
            _ => {
                let (left, right) = self.unsigned_pair(left, right);
                left.binary(sign, &right).unsigned()
            }
        }
    }

    fn shift(&mut self, inst: &Inst) -> Expr {
        let is_signed = matches!(inst.op, Opcode::Sar | Opcode::SarExact);
        let shifted =
            if is_signed { self.signed(inst.args[0]) } else { self.unsigned(inst.args[0]) };
        let mask = i64::from(inst.ty.bits() - 1);
        let count = match self.body.bits_of(inst.args[1]) {
            Some(bits) => Expr::word((bits & mask).to_string()),
            None => self.value(inst.args[1]).binary("&", &Expr::word(mask.to_string())),
        };
        Expr { is_unsigned: !is_signed, ..shifted.binary(operator(inst.op), &count) }
    }

    fn unary(&mut self, inst: &Inst) -> Expr {
        let (operand, from) = (inst.args[0], self.body[inst.args[0]].ty);
        let to = self.writer.type_name(inst.ty);
        match inst.op {
            Opcode::FNeg => self.value(operand).prefixed("-"),
            Opcode::FAbs | Opcode::FSqrt => {
                self.writer.support("rt_math");
                let name = if inst.op == Opcode::FAbs { "fabs" } else { "sqrt" };
                Expr::call(
                    &format!("{name}{}", if from == Type::F32 { "f" } else { "" }),
                    [self.value(operand)],
                )
            }
            Opcode::Zext if from == Type::I32 => self.unsigned(operand).cast(&to),
            Opcode::Sext | Opcode::IntToFloat => self.signed(operand).cast(&to),
            Opcode::Sext8 => self.value(operand).cast("int8_t"),
            Opcode::Sext16 => self.value(operand).cast("int16_t"),
            Opcode::FloatToInt | Opcode::Bitcast => {
                let name = match inst.op {
                    Opcode::FloatToInt => format!("rt_float_to_int{}", inst.ty.bits()),
                    _ if from.is_int() => format!("rt_{to}_from_bits"),
                    _ => format!("rt_{}_to_bits", self.writer.type_name(from)),
                };
                let operand = self.value(operand);
                self.helper(name, [operand])
            }
            _ => self.value(operand).cast(&to),
        }
    }

    fn object_operation(&mut self, inst: &Inst) -> Expr {
        let (operand, from) = (self.value(inst.args[0]), self.body[inst.args[0]].ty);
        let is_tagged = |ty| matches!(ty, Type::Ref(shape) if self.program.is_tagged(shape));
        match inst.op {
            Opcode::Box if from == Type::I64 => self.helper("rt_from_int", [operand]),
            Opcode::Box if is_tagged(from) => self.helper("rt_from_pair", [operand]),
            Opcode::Unbox if inst.ty == Type::I64 => self.helper("rt_to_int", [operand]),
            Opcode::Unbox if is_tagged(inst.ty) => {
                self.helper("rt_to_pair", [operand]).cast(&self.writer.type_name(inst.ty))
            }
            Opcode::IsInt => self.helper("rt_is_int", [operand]),
            Opcode::IsInstance if is_tagged(from) => {
                let boxed = self.helper("rt_from_pair", [operand]);
                self.is_instance(boxed, Type::Any, inst.handle())
            }
            Opcode::IsInstance => self.is_instance(operand, from, inst.handle()),
            _ => operand.cast(&self.writer.type_name(inst.ty)),
        }
    }

    fn is_instance(&mut self, object: Expr, from: Type, shape: Shape) -> Expr {
        if from == Type::Any && self.program.is_tagged(shape) {
            return self.helper("rt_is_pair", [object]);
        }
        let object = if from == Type::Any { self.helper("rt_object", [object]) } else { object };
        let types = &self.program.decls.types;
        match types.record_of(Type::Ref(shape)).filter(|&record| types.records[record].is_interface)
        {
            Some(interface) => {
                Expr::call(&self.writer.adapter(Adapter::Implements(interface)), [object])
            }
            None => {
                let classes =
                    Expr::word(self.program.objects.classes.range(shape).len().to_string());
                let class = self.writer.class(shape);
                self.helper("rt_is_instance", [object, class, classes])
            }
        }
    }

    pub(super) fn test(&mut self, value: Value) -> Test {
        use Opcode::*;
        match self.inline_op(value) {
            Some(Cmp | FCmp | And | Or | Xor) => self.computed_test(value),
            _ => Test::of(self.value(value)),
        }
    }

    fn computed_test(&mut self, value: Value) -> Test {
        let inst = &self.body[value];
        let (left, right) = (inst.args[0], inst.args[1]);
        let cond = match inst.op {
            Opcode::And => return self.test(left).and(self.test(right)),
            Opcode::Or => return self.test(left).or(self.test(right)),
            Opcode::Xor => Cond::Ne,
            _ => inst.cond(),
        };
        let ty = self.body[left].ty;
        if let (Type::Bool, Some(bits)) = (ty, self.body.bits_of(right)) {
            let test = self.test(left);
            return if (bits != 0) == (cond == Cond::Eq) { test } else { test.negated() };
        }
        let (first, second) = match ty {
            _ if cond.is_unsigned() => (self.unsigned(left), self.unsigned(right)),
            Type::Ref(_) if self.body.bits_of(left).is_none() => {
                (self.value(left), self.converted(right, ty))
            }
            _ => (self.signed(left), self.signed(right)),
        };
        let spell = |cond: Cond| {
            let sign = ["==", "!=", "<", "<=", ">", ">=", "<", "<=", ">", ">="][cond as usize];
            first.binary(sign, &second)
        };
        match cond {
            Cond::Lt | Cond::Le | Cond::Gt | Cond::Ge if ty.is_float() => Test::of(spell(cond)),
            _ => Test { holds: spell(cond), fails: spell(cond.negated()) },
        }
    }
}

fn unsigned_literal(ty: Type, bits: i64) -> Expr {
    let (number, suffix) = (eval::unsigned(ty, bits), if ty == Type::I32 { "u" } else { "UL" });
    Expr::word(if bits < 0 { format!("{number:#x}{suffix}") } else { format!("{number}{suffix}") })
        .unsigned()
}

pub(super) fn operator(op: Opcode) -> &'static str {
    use Opcode::*;
    match op {
        Add | FAdd => "+",
        Sub | FSub => "-",
        Mul | FMul => "*",
        Div | UDiv | FDiv => "/",
        Rem | URem => "%",
        And => "&",
        Or => "|",
        Xor => "^",
        Shl => "<<",
        _ => ">>",
    }
}
