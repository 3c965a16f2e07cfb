//! Expressions as values and as conditions.

use lectern_ir::{Cond, Edge, Opcode, Type, Value};
use lectern_source::with_stack;

use super::Lowerer;
use super::places::Access;
use crate::Mode;
use crate::arithmetic::{Step, conversion, convert_bits, literal_bits, number_type};
use crate::ast::{BinaryOp, ExprId, ExprKind, UnaryOp};
use crate::check::Entity;
use crate::types::Ty;

impl Lowerer<'_> {
    /// Evaluates an expression for its effects and its checks.
    pub(super) fn discard(&mut self, expr: ExprId) {
        match self.type_of(expr) {
            ty if self.checked.types.is_array(ty) => _ = self.array(expr),
            ty if ty.is_aggregate() => _ = self.place(expr, Access::Read),
            _ => _ = self.value(expr),
        }
    }

    pub(super) fn value_as(&mut self, expr: ExprId, ty: Ty) -> Value {
        let from = self.type_of(expr);
        if let Some(bits) = literal_bits(self.tree[expr].kind, from) {
            return self.b.int(number_type(ty), convert_bits(bits, from, ty));
        }
        let value = self.value(expr);
        self.convert(value, from, ty)
    }

    pub(super) fn convert(&mut self, value: Value, from: Ty, to: Ty) -> Value {
        match from {
            _ if from == to => value,
            Ty::INPUT => self.b.call_routine("io_input_is_good", &[]),
            _ => conversion(from, to).fold(value, |value, step| self.apply(step, value)),
        }
    }

    fn apply(&mut self, step: Step, value: Value) -> Value {
        let ty = self.b.type_of(value);
        if let Some(bits) = self.b.body().bits_of(value) {
            let (ty, bits) = step.evaluate(ty, bits);
            return self.b.int(ty, bits);
        }
        match step {
            Step::Unary(op, to) => self.b.op(op, to, &[value]),
            Step::IsNotZero => self.b.compare_with_zero(Cond::Ne, value),
            Step::Negate => {
                let zero = self.b.int(ty, 0);
                self.b.binary(Opcode::Sub, zero, value)
            }
            Step::Invert => {
                let ones = self.b.int(ty, -1);
                self.b.binary(Opcode::Xor, value, ones)
            }
        }
    }

    /// The value of a scalar. For `void` and `cin` it is a stand-in that nothing may use.
    pub(super) fn value(&mut self, expr: ExprId) -> Value {
        let (kind, info) = (self.tree[expr].kind, self.checked.exprs[expr]);
        if let (ExprKind::Name(_), Entity::Variable(id)) = (kind, info.entity) {
            if let Some(bits) = self.checked.variables[id].constant {
                return self.b.int(number_type(info.ty), bits);
            }
            self.locate_operator(expr);
            let place = self.variable_place(id);
            return self.b.load(place);
        }
        match literal_bits(kind, info.ty) {
            Some(bits) => self.b.int(number_type(info.ty), bits),
            None => with_stack(|| self.operation(expr, info.ty)),
        }
    }

    fn operation(&mut self, expr: ExprId, ty: Ty) -> Value {
        match self.tree[expr].kind {
            ExprKind::Binary(op, left, right) => self.binary(expr, op, left, right),
            ExprKind::Paren(inner) => self.value(inner),
            ExprKind::Index(..) | ExprKind::Field(..) => {
                let place = self.place(expr, Access::Read);
                self.b.load(place)
            }
            ExprKind::Assign { .. } | ExprKind::Increment { .. } => {
                self.update(expr, Access::Write).value
            }
            ExprKind::Call(callee, args) => self.call(expr, callee, args),
            ExprKind::Unary(op, operand) => {
                let value = self.value_as(operand, ty);
                self.locate_operator(expr);
                op.step(ty).map_or(value, |step| self.apply(step, value))
            }
            ExprKind::And(left, right) => self.short_circuit(left, right, false),
            ExprKind::Or(left, right) => self.short_circuit(left, right, true),
            ExprKind::Conditional { condition, yes, no } => {
                self.choose(condition, [yes, no], self.value_type(ty), |this, arm| {
                    this.value_as(arm, ty)
                })
            }
            ExprKind::Comma(first, last) => {
                self.discard(first);
                self.value(last)
            }
            ExprKind::Cast(_, operand) if ty == Ty::VOID => {
                self.discard(operand);
                self.nothing()
            }
            ExprKind::Cast(_, operand) => self.value_as(operand, ty),
            ExprKind::List(items) => match self.tree[items].first() {
                Some(&item) => self.kept_value(item, ty),
                None => self.zero(ty),
            },
            ExprKind::Print(items) => {
                self.tree[items].iter().for_each(|&item| self.print(item));
                self.nothing()
            }
            _ => match self.literal_text(expr) {
                Some(text) if ty == Ty::BYTES => self.b.bytes(text),
                Some(text) => self.literal(text),
                None => self.nothing(),
            },
        }
    }

    fn nothing(&mut self) -> Value {
        self.b.i32(0)
    }

    fn binary(&mut self, expr: ExprId, op: BinaryOp, left: ExprId, right: ExprId) -> Value {
        let (left_ty, right_ty) = match (self.type_of(left), self.type_of(right)) {
            (Ty::INPUT, _) => {
                self.value(left);
                return self.read(right);
            }
            (Ty::STRING, _) | (_, Ty::STRING) => {
                return self.string_operation(expr, op, left, right);
            }
            (Ty::BOOL, Ty::BOOL) if matches!(op, BinaryOp::Eq | BinaryOp::Ne) => {
                (Ty::BOOL, Ty::BOOL)
            }
            (left, right) => op.operand_types(left, right),
        };
        let (left, right) = (self.value_as(left, left_ty), self.value_as(right, right_ty));
        self.locate_operator(expr);
        match op.comparison() {
            Some(cond) => self.b.compare(cond, left, right),
            None => self.arithmetic(op, left_ty, left, right),
        }
    }

    pub(super) fn arithmetic(&mut self, op: BinaryOp, ty: Ty, left: Value, right: Value) -> Value {
        let opcode = op.opcode(ty).expect("the checker allowed the operands");
        if matches!(opcode, Opcode::Div | Opcode::Rem)
            && self.mode != Mode::Library
            && let Some(is_not_zero) = self.b.divisor_test(right)
        {
            self.check(is_not_zero, "fail_zero_divisor", &[]);
        }
        self.b.binary(opcode, left, right)
    }

    /// Takes one of two edges by a condition, and never computes `&&`, `||` or `!` as a value.
    pub(super) fn branch(&mut self, condition: ExprId, yes: Edge, no: Edge) {
        let (left, right, is_and) = match self.tree[condition].kind {
            ExprKind::Paren(inner) => return with_stack(|| self.branch(inner, yes, no)),
            ExprKind::Unary(UnaryOp::Not, operand) => {
                return with_stack(|| self.branch(operand, no, yes));
            }
            ExprKind::And(left, right) => (left, right, true),
            ExprKind::Or(left, right) => (left, right, false),
            _ => {
                let value = self.value_as(condition, Ty::BOOL);
                return match self.b.body().bits_of(value) {
                    Some(truth) => self.b.jump(if truth != 0 { yes } else { no }),
                    None => self.b.branch(value, yes, no),
                };
            }
        };
        let rest = self.b.new_block();
        let edges = if is_and { (rest.into(), no.clone()) } else { (yes.clone(), rest.into()) };
        with_stack(|| self.branch(left, edges.0, edges.1));
        self.b.switch_to(rest);
        self.branch(right, yes, no);
    }

    /// The value of `&&` or `||`, which is `decisive` without more ado if `left` is.
    fn short_circuit(&mut self, left: ExprId, right: ExprId, decisive: bool) -> Value {
        let [rest, after] = self.b.new_blocks();
        let result = self.b.add_param(after, Type::Bool);
        let early = Edge::new(after, &[self.b.bool(decisive)]);
        let (yes, no) = if decisive { (early, rest.into()) } else { (rest.into(), early) };
        self.branch(left, yes, no);
        self.b.switch_to(rest);
        let value = self.value_as(right, Ty::BOOL);
        self.b.jump(Edge::new(after, &[value]));
        self.b.switch_to(after);
        result
    }

    /// `?:`, where `lower` gives each arm's result of type `ty`.
    pub(super) fn choose(
        &mut self,
        condition: ExprId,
        arms: [ExprId; 2],
        ty: Type,
        lower: impl Fn(&mut Self, ExprId) -> Value,
    ) -> Value {
        let [yes, no] = self.b.new_blocks();
        let meeting = self.b.meeting(ty);
        self.branch(condition, yes.into(), no.into());
        for (block, arm) in [yes, no].into_iter().zip(arms) {
            self.b.switch_to(block);
            let value = lower(self, arm);
            self.b.go_to(meeting, value);
        }
        self.b.arrive(meeting)
    }

    fn print(&mut self, item: ExprId) {
        let (routine, value) = match self.literal_text(item) {
            Some(text) => ("io_write_bytes", self.b.bytes(text)),
            None => (text_routines(self.type_of(item)).0, self.value(item)),
        };
        self.locate(self.tree[item].span.start);
        self.b.call_routine(routine, &[value]);
    }

    fn read(&mut self, target: ExprId) -> Value {
        let place = self.place(target, Access::Write);
        self.locate(self.tree[target].span.start);
        let value = self.b.call_routine(text_routines(self.type_of(target)).1, &[]);
        self.b.store(place, value);
        value
    }
}

/// The routines that print and read a type.
fn text_routines(ty: Ty) -> (&'static str, &'static str) {
    match ty {
        Ty::BOOL => ("io_write_bool", "io_read_bool"),
        Ty::CHAR => ("io_write_char", "io_read_char"),
        Ty::INT => ("io_write_i32", "io_read_i32"),
        Ty::LONG => ("io_write_i64", "io_read_i64"),
        Ty::FLOAT => ("io_write_f32", "io_read_f32"),
        Ty::DOUBLE => ("io_write_f64", "io_read_f64"),
        _ => ("io_write_text", "io_read_word"),
    }
}
