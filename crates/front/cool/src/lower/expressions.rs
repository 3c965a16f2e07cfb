//! Expressions, but for `case` and the basic classes' methods.

use lectern_ir::{Args, Cond, Opcode, Type, Value};
use lectern_source::with_stack;

use super::Lowerer;
use super::classes::Service;
use crate::ast::{Binary, Dispatch, ExprId, ExprKind, Unary, VariableId};
use crate::program::{Body, Meaning, MethodId, Ty};

impl Lowerer<'_> {
    /// The value of an expression, in the form of its static type.
    pub(super) fn expr(&mut self, id: ExprId) -> Value {
        self.expr_as(id, self.program.types[id])
    }

    pub(super) fn expr_as(&mut self, id: ExprId, ty: Ty) -> Value {
        self.expr_into(id, self.type_of(ty))
    }

    /// The wanted form travels down to the arms of choices, so that with [`Type::Void`] for a value
    /// that nobody uses, nothing is boxed.
    pub(super) fn expr_into(&mut self, id: ExprId, form: Type) -> Value {
        let value = with_stack(|| self.evaluate(id, form));
        if form == Type::Void { value } else { self.widen(value, form) }
    }

    fn evaluate(&mut self, id: ExprId, form: Type) -> Value {
        let (program, expr) = (self.program, &self.program.tree[id]);
        // An arm that is only a constant has no code, and yet a debugger can stop there.
        if self.b.debug().is_some()
            && matches!(
                expr.kind,
                ExprKind::Int(_)
                    | ExprKind::Bool(_)
                    | ExprKind::String(_)
                    | ExprKind::Variable(_)
                    | ExprKind::Assign(..)
            )
        {
            self.locate(expr.anchor);
        }
        match expr.kind {
            ExprKind::Int(digits) => {
                self.b.i32(program.tree.text(digits).parse().expect("the checker has read it"))
            }
            ExprKind::Bool(value) => self.b.bool(value),
            ExprKind::String(text) => self.b.bytes(&program.tree.symbols.strings[text]),
            ExprKind::Variable(_) if program.meanings[id] == Meaning::SelfObject => self.this,
            ExprKind::Variable(_) => {
                let (place, _) = self.place(id);
                let value = self.b.load(place);
                // An inherited attribute's SELF_TYPE is narrower here than where it is declared.
                self.narrow(value, self.type_of(program.types[id]))
            }
            ExprKind::Assign(_, source) => {
                let value = self.expr(source);
                let (place, ty) = self.place(id);
                let stored = self.widen(value, self.type_of(ty));
                self.b.store(place, stored);
                value
            }
            ExprKind::New(_) => {
                self.locate(expr.anchor);
                self.new_value(program.types[id])
            }
            ExprKind::Unary(op, operand) => self.unary(op, operand),
            ExprKind::Binary(op, left, right) => self.binary(id, op, left, right),
            ExprKind::Dispatch(ref dispatch) => self.dispatch(id, dispatch),
            ExprKind::If { test, then, otherwise } => {
                self.locate(expr.anchor);
                let condition = self.expr(test);
                let arm = |arm| move |this: &mut Self| this.expr_into(arm, form);
                self.choose(condition, form, arm(then), arm(otherwise))
            }
            ExprKind::While { test, body } => {
                self.locate(expr.anchor);
                self.while_loop(test, body);
                self.default_value(Ty::OBJECT)
            }
            ExprKind::Block(ref items) => {
                let (&last, earlier) = items.split_last().expect("a block is never empty");
                for &item in earlier {
                    self.expr_into(item, Type::Void);
                }
                self.expr_into(last, form)
            }
            ExprKind::Let { variable, init, body } => {
                let ty = program.variable_types[variable];
                let value = match init {
                    Some(init) => self.expr_as(init, ty),
                    None => self.default_value(ty),
                };
                self.in_scope_of(variable, value, body, form)
            }
            ExprKind::Case { subject, ref branches } => self.case(id, subject, branches, form),
        }
    }

    pub(super) fn in_scope_of(
        &mut self,
        variable: VariableId,
        value: Value,
        body: ExprId,
        form: Type,
    ) -> Value {
        self.locate(self.program.tree[variable].name.span);
        self.b.open_scope();
        self.bind(variable, value);
        let result = self.expr_into(body, form);
        self.b.close_scope();
        result
    }

    /// The variable or attribute that an expression names, and its declared type.
    fn place(&mut self, id: ExprId) -> (Value, Ty) {
        self.locate(self.program.tree[id].anchor);
        match self.program.meanings[id] {
            Meaning::Variable(variable) => {
                let place = self.b.local(self.b.body().id, self.locals[variable]);
                (place, self.program.variable_types[variable])
            }
            Meaning::Attribute(attribute) => (
                self.b.field(self.this, self.fields[attribute]),
                self.program.attributes[attribute].ty,
            ),
            Meaning::SelfObject | Meaning::Method(_) => unreachable!("it has no place"),
        }
    }

    fn new_value(&mut self, ty: Ty) -> Value {
        let value = match ty {
            Ty::Class(class) if class.is_value() => self.default_value(ty),
            Ty::Class(class) => self.new_object(class),
            _ => self.serve(Service::Create, self.this),
        };
        self.narrow(value, self.type_of(ty))
    }

    fn unary(&mut self, op: Unary, operand: ExprId) -> Value {
        let value = self.expr(operand);
        match op {
            Unary::Not => self.b.not(value),
            Unary::IsVoid => self.compare_with_void(Cond::Eq, value),
            Unary::Negate => {
                let zero = self.b.i32(0);
                self.b.binary(Opcode::Sub, zero, value)
            }
        }
    }

    fn binary(&mut self, id: ExprId, op: Binary, left: ExprId, right: ExprId) -> Value {
        if self.program.types[left] == Ty::STRING {
            return self.equal_strings(left, right);
        }
        if op == Binary::Subtract
            && let Some((quotient, divisor)) = self.as_remainder(left, right)
        {
            let (dividend, divisor) = (self.expr(left), self.expr(divisor));
            self.locate(self.program.tree[quotient].anchor);
            return self.divide(Opcode::Rem, dividend, divisor);
        }
        let (left, right) = (self.expr(left), self.expr(right));
        self.locate(self.program.tree[id].anchor);
        match op {
            Binary::Add => self.b.binary(Opcode::Add, left, right),
            Binary::Subtract => self.b.binary(Opcode::Sub, left, right),
            Binary::Multiply => self.b.binary(Opcode::Mul, left, right),
            Binary::Divide => self.divide(Opcode::Div, left, right),
            Binary::Less => self.b.compare(Cond::Lt, left, right),
            Binary::LessEqual => self.b.compare(Cond::Le, left, right),
            Binary::Equal => self.equal(left, right),
        }
    }

    fn divide(&mut self, op: Opcode, dividend: Value, divisor: Value) -> Value {
        if let Some(is_not_zero) = self.b.divisor_test(divisor) {
            self.check(is_not_zero, "fail_cool_divisor", &[]);
        }
        self.b.binary(op, dividend, divisor)
    }

    /// COOL has no operator for the remainder, which is written `a - a / b * b` or
    /// `a - b * (a / b)`. Given the two sides of such a `-`, this finds `a / b` and `b`.
    fn as_remainder(&self, minuend: ExprId, product: ExprId) -> Option<(ExprId, ExprId)> {
        let tree = &self.program.tree;
        let is_same = |a: ExprId, b: ExprId| match (&tree[a].kind, &tree[b].kind) {
            (ExprKind::Variable(a), ExprKind::Variable(b))
            | (ExprKind::Int(a), ExprKind::Int(b)) => a == b,
            _ => false,
        };
        let ExprKind::Binary(Binary::Multiply, a, b) = tree[product].kind else { return None };
        [(a, b), (b, a)].into_iter().find(|&(quotient, factor)| {
            matches!(tree[quotient].kind, ExprKind::Binary(Binary::Divide, dividend, divisor)
                if is_same(dividend, minuend) && is_same(divisor, factor))
        })
    }

    fn while_loop(&mut self, test: ExprId, body: ExprId) {
        let [head, inside, after] = self.b.new_blocks();
        self.b.continue_in(head);
        let condition = self.expr(test);
        self.b.branch(condition, inside, after);
        self.b.switch_to(inside);
        self.expr_into(body, Type::Void);
        self.b.jump(head);
        self.b.switch_to(after);
    }

    pub(super) fn method_of(&self, dispatch: ExprId) -> MethodId {
        let Meaning::Method(method) = self.program.meanings[dispatch] else {
            unreachable!("the checker has found the method");
        };
        method
    }

    /// The receiver and then the arguments, though the receiver is evaluated last.
    pub(super) fn operands(&mut self, id: ExprId, dispatch: &Dispatch) -> Args {
        let formals = &self.program.methods[self.method_of(id)].formals;
        let args = dispatch.args.iter().zip(formals);
        let mut operands: Args = args.map(|(&arg, &(_, ty))| self.expr_as(arg, ty)).collect();
        operands.insert(0, self.expr(dispatch.receiver));
        self.locate(self.program.tree[id].anchor);
        self.check_not_void(operands[0], "fail_cool_dispatch");
        operands
    }

    fn dispatch(&mut self, id: ExprId, dispatch: &Dispatch) -> Value {
        let (method, form) = (self.method_of(id), self.type_of(self.program.types[id]));
        let operands = self.operands(id, dispatch);
        let receiver = operands[0];
        let send = |this: &mut Self, receiver| {
            let mut operands = operands.clone();
            operands[0] = receiver;
            let result = this.send(method, &operands, dispatch.class.is_some());
            this.narrow(result, form)
        };
        if self.b.type_of(receiver) != Type::Any || self.functions[method].is_none() {
            return send(self, receiver);
        }
        // A method of Object has overrides, and the receiver may be a value with no method table.
        self.object_or_value(receiver, form, send, |this| send(this, receiver))
    }

    fn send(&mut self, id: MethodId, operands: &[Value], is_static: bool) -> Value {
        let (method, receiver) = (&self.program.methods[id], operands[0]);
        let has_table = self.b.module.decls.types.record_of(self.b.type_of(receiver)).is_some();
        match (&method.body, self.functions[id]) {
            (Body::Source { .. }, Some(function)) if is_static => self.b.call(function, operands),
            (&Body::Basic(basic), function) if is_static || function.is_none() || !has_table => {
                self.basic(basic, receiver, &operands[1..])
            }
            _ => {
                let callee = self.b.method(receiver, self.slots[method.original]);
                self.b.call_value(callee, operands)
            }
        }
    }
}
