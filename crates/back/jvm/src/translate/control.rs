//! Conditions, terminators, and the moves that pass arguments to blocks.

use lectern_classfile::{Kind, Opcode as Jvm};
use lectern_ir::{Block, Cond, Edge, Flags, Function, Inst, Opcode, Type, Value};
use lectern_typed::Target;
use rustc_hash::FxHashSet;

use super::Translator;
use super::values::kind_of;
use crate::calls::Entry;
use crate::routine::{Label, Var, Vars};
use crate::support::RAISED;

/// An unsigned comparison with a bound that cannot be negative, as `value, cond, bound`. It is
/// written as two signed tests, which HotSpot knows for a range check.
pub(super) fn as_range_test(body: &Function, inst: &Inst) -> Option<(Value, Cond, Value)> {
    let [left, right] = inst.args[..] else { return None };
    match inst.cond() {
        cond if !cond.is_unsigned() => None,
        cond if is_bound(body, right) => Some((left, cond, right)),
        cond => is_bound(body, left).then_some((right, cond.swapped(), left)),
    }
}

pub(crate) fn is_bound(body: &Function, value: Value) -> bool {
    body[value].op == Opcode::Length || body.bits_of(value).is_some_and(|bits| bits >= 0)
}

/// The jump that compares one `int` with zero, or with `Jvm::IfIcmpeq` two with each other.
fn jump_on(cond: Cond, if_equal: Jvm) -> Jvm {
    let row = match cond {
        Cond::Eq => 0,
        Cond::Ne => 1,
        Cond::Lt | Cond::ULt => 2,
        Cond::Ge | Cond::UGe => 3,
        Cond::Gt | Cond::UGt => 4,
        Cond::Le | Cond::ULe => 5,
    };
    Jvm::from_byte(if_equal as u8 + row).expect("the jumps come in families")
}

impl Translator<'_> {
    /// Jumps if the condition is `sense`, and otherwise falls through.
    pub(super) fn jump_if(&mut self, condition: Value, sense: bool, target: Label) {
        let inst = &self.body[condition];
        match inst.op {
            _ if self.is_held(condition) => {}
            Opcode::Const if (inst.imm != 0) == sense => return self.code.goto(target),
            Opcode::Const => return,
            Opcode::Cmp | Opcode::FCmp => return self.compare(inst, sense, target),
            Opcode::Xor if self.body.bits_of(inst.args[1]) == Some(1) => {
                return self.jump_if(inst.args[0], !sense, target);
            }
            _ => {}
        }
        self.push(condition);
        self.code.jump(if sense { Jvm::Ifne } else { Jvm::Ifeq }, target);
    }

    pub(super) fn compare(&mut self, inst: &Inst, sense: bool, target: Label) {
        let in_sense = |cond: Cond| if sense { cond } else { cond.negated() };
        let Some((value, cond, bound)) = as_range_test(self.body, inst) else {
            let is_below = matches!(inst.cond(), Cond::Lt | Cond::Le);
            return self.jump_when(
                inst.args[0],
                in_sense(inst.cond()),
                inst.args[1],
                is_below,
                target,
            );
        };
        let signed = match in_sense(cond) {
            Cond::ULt => Cond::Lt,
            Cond::ULe => Cond::Le,
            Cond::UGt => Cond::Gt,
            _ => Cond::Ge,
        };
        let skip = self.code.new_label();
        if self.body.bits_of(value).is_none_or(|bits| bits < 0) {
            self.push(value);
            if self.body[value].ty == Type::I64 {
                self.code.each(&[Jvm::Lconst0, Jvm::Lcmp]);
            }
            let jumps_if_outside = matches!(signed, Cond::Gt | Cond::Ge);
            self.code.jump(Jvm::Iflt, if jumps_if_outside { target } else { skip });
        }
        self.jump_when(value, signed, bound, false, target);
        self.code.place(skip);
    }

    /// `nan_is_above` says which way a comparison with a NaN must come out.
    fn jump_when(&mut self, left: Value, cond: Cond, right: Value, nan_is_above: bool, to: Label) {
        let is_zero = self.body.bits_of(right) == Some(0) && !cond.is_unsigned();
        let kind = kind_of(self.body[left].ty);
        self.push(left);
        let jump = match kind {
            Kind::Int if is_zero => jump_on(cond, Jvm::Ifeq),
            Kind::Reference if is_zero && cond == Cond::Eq => Jvm::Ifnull,
            Kind::Reference if is_zero => Jvm::Ifnonnull,
            _ => {
                self.push(right);
                let may_be_numbers =
                    self.may_be_boxed_integer(left) && self.may_be_boxed_integer(right);
                self.order(kind, cond, nan_is_above, may_be_numbers)
            }
        };
        self.code.jump(jump, to);
    }

    /// Compares the two values on the stack as far as needed, and gives the jump that finishes.
    fn order(&mut self, kind: Kind, cond: Cond, nan_is_above: bool, may_be_numbers: bool) -> Jvm {
        let code = &mut self.code;
        match kind {
            Kind::Int if cond.is_unsigned() => {
                code.invoke("java/lang/Integer/compareUnsigned(II)I")
            }
            Kind::Long if cond.is_unsigned() => code.invoke("java/lang/Long/compareUnsigned(JJ)I"),
            Kind::Int => return jump_on(cond, Jvm::IfIcmpeq),
            Kind::Long => code.op(Jvm::Lcmp),
            Kind::Float => code.op(if nan_is_above { Jvm::Fcmpg } else { Jvm::Fcmpl }),
            Kind::Double => code.op(if nan_is_above { Jvm::Dcmpg } else { Jvm::Dcmpl }),
            Kind::Reference if may_be_numbers => {
                code.invoke("rt$differ(Ljava/lang/Object;Ljava/lang/Object;)Z");
            }
            Kind::Reference => return jump_on(cond, Jvm::IfAcmpeq),
        }
        jump_on(cond, Jvm::Ifeq)
    }

    fn may_be_boxed_integer(&self, value: Value) -> bool {
        let inst = &self.body[value];
        match inst.op {
            Opcode::Box => self.body[inst.args[0]].ty == Type::I64,
            op => inst.ty == Type::Any && op != Opcode::Const,
        }
    }

    pub(super) fn terminator(&mut self, block: Block) {
        let (inst, edges) = (&self.body[self.body.terminator(block)], &self.body[block].edges);
        match inst.op {
            Opcode::Jump | Opcode::Try => self.take(&edges[0]),
            Opcode::Branch => {
                let otherwise = self.code.new_label();
                self.jump_if(inst.args[0], false, otherwise);
                self.take(&edges[0]);
                self.code.place(otherwise);
                self.take(&edges[1]);
            }
            Opcode::Switch => self.switch(inst, edges),
            Opcode::Return => {
                self.push_all(&inst.args);
                self.code.ret();
            }
            Opcode::TailCall => self.tail_call(&inst.args),
            Opcode::Raise => {
                self.push(inst.args[0]);
                self.code.invoke("rt$raise(Ljava/lang/Object;)Ljava/lang/Throwable;");
                self.code.op(Jvm::Athrow);
            }
            _ => self.code.unreachable(),
        }
    }

    /// Ends a protected block, whose code so far is the range from `start`.
    pub(super) fn end_protected(&mut self, block: Block, start: Label, protector: Block) {
        let (body, to_handler) = (self.body, &self.body[protector].edges[1]);
        let inst = &body[body.terminator(block)];
        if inst.op == Opcode::Raise {
            self.push(inst.args[0]);
            self.code.put_static(RAISED);
        }
        let may_raise =
            |&value: &Value| body[value].op.has(Flags::RAISES) && body[value].op != Opcode::Raise;
        if body[block].insts.iter().any(may_raise) {
            let completed = self.code.catch(start, "java/lang/Throwable");
            self.code.invoke("rt$catch(Ljava/lang/Throwable;)V");
            self.take(to_handler);
            self.code.place(completed);
        }
        // A raise that this very method catches is just a jump.
        if inst.op == Opcode::Raise { self.take(to_handler) } else { self.terminator(block) }
    }

    fn switch(&mut self, inst: &Inst, edges: &[Edge]) {
        let key = self.hold(inst.args[0])[0];
        let labels: Vec<Label> = edges.iter().map(|_| self.code.new_label()).collect();
        let keys = inst.args[1..].iter().map(|&case| self.body[case].imm);
        let mut cases: Vec<(i64, Label)> = keys.zip(labels.iter().copied()).collect();
        cases.sort_unstable_by_key(|&(key, _)| key);
        self.code.switch(key, &cases, labels[edges.len() - 1]);
        for (edge, label) in edges.iter().zip(labels) {
            self.code.place(label);
            self.take(edge);
        }
    }

    fn tail_call(&mut self, call: &[Value]) {
        let (calls, own) = (&self.program.calls, Target::Function(self.body.id));
        if Target::of(&self.body[call[0]]) == own {
            return self.take(&Edge::new(Function::ENTRY, &call[1..]));
        }
        let target = self.push_arguments(call);
        if calls.bounces(own) && calls.bounces(target) {
            self.code.load(*self.code.params().last().expect("a step has a budget"));
            self.code.each(&[Jvm::Iconst1, Jvm::Isub]);
            self.code.call(calls.callee(target, Entry::Step));
        } else {
            self.code.call(calls.callee(target, Entry::Ordinary));
        }
        self.code.ret();
    }

    /// Assigns the target's parameters, all at once in effect, and jumps. Most of these moves
    /// vanish when their variables are given one slot.
    fn take(&mut self, edge: &Edge) {
        let pairs = self.body[edge.target].params.iter().zip(&edge.args);
        let pairs = pairs.filter(|&(param, arg)| param != arg && self.trees.uses[*param] > 0);
        let pairs: Vec<(Vars, Value)> = pairs.map(|(&to, &arg)| (self.vars_of(to), arg)).collect();
        let assigned: FxHashSet<Var> = pairs.iter().flat_map(|(to, _)| to).copied().collect();
        let mut moves: Vec<(Var, Var)> = vec![];
        let is_plain_constant = |arg: Value| self.body[arg].op == Opcode::Const;
        let (constants, others): (Vec<_>, Vec<_>) =
            pairs.into_iter().partition(|&(_, arg)| is_plain_constant(arg));
        for (targets, arg) in others {
            for (to, mut from) in targets.into_iter().zip(self.hold(arg)) {
                if to != from && assigned.contains(&from) {
                    self.code.load(from);
                    from = self.code.keep(&self.code.vars[from].descriptor.clone());
                }
                moves.push((to, from));
            }
            self.code.boundary();
        }
        for (to, from) in moves {
            self.code.load(from);
            self.code.store(to);
            self.code.boundary();
        }
        for (targets, constant) in constants {
            self.push(constant);
            self.code.store_all(&targets);
            self.code.boundary();
        }
        self.code.goto(self.labels[edge.target]);
        self.code.boundary();
    }
}
