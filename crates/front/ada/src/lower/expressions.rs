//! Expressions whose values are not composite, and conditions.

use lectern_ir::{Block, Cond, Type, Value};
use lectern_source::with_stack;

use super::Lowerer;
use super::checks::Cause;
use super::objects::Binding;
use super::scalars::Scalar;
use crate::ast::Op;
use crate::typed::{Constraint, End, ExprId, ExprKind, Range, TypeId};

impl Lowerer<'_> {
    /// A value, checked against the subtype that is to hold it.
    pub(super) fn scalar_as(&mut self, id: ExprId, ty: TypeId) -> Scalar {
        use ExprKind::*;
        let (scalar, expr) = (self.scalar(id), &self.program.exprs[id]);
        match expr.kind {
            Object(_) | Field(..) | Index(..) | Dereference(_) | Call(..) | Convert(_)
            | Qualify(_) => self.constrain_stored(scalar, expr.ty, ty),
            _ => self.constrain(scalar, ty),
        }
    }

    pub(super) fn scalar(&mut self, id: ExprId) -> Scalar {
        let expr = &self.program.exprs[id];
        match expr.kind {
            ExprKind::Static(ref value) => {
                let is_short = value.to_i64().is_some_and(|value| i32::try_from(value).is_ok());
                let ty = if expr.ty == TypeId::UNIVERSAL_INTEGER && is_short {
                    Type::I32
                } else {
                    self.value_type(expr.ty)
                };
                self.exact(value, ty)
            }
            ExprKind::Object(object)
                if let Some(Binding::Constant(saved)) = self.bindings[object] =>
            {
                self.restore(saved)
            }
            ExprKind::Object(_)
            | ExprKind::Field(..)
            | ExprKind::Index(..)
            | ExprKind::Dereference(_) => {
                let place = self.place(id);
                self.load(place, expr.ty)
            }
            _ => with_stack(|| self.operation(id)),
        }
    }

    fn operation(&mut self, id: ExprId) -> Scalar {
        let expr = &self.program.exprs[id];
        let value = match expr.kind {
            ExprKind::Null => self.zero_of(expr.ty).value,
            ExprKind::Bytes(ref text) => self.b.bytes(text),
            ExprKind::Concatenation(ref parts) => {
                self.concatenate(parts, TypeId::TEXT, expr.span).data
            }
            ExprKind::Call(callee, ref arguments) => {
                let value = self.call(callee, arguments, None, expr.span);
                return self.stored(value, expr.ty);
            }
            ExprKind::Unary(op, operand) => {
                let operand = self.scalar(operand);
                self.locate(expr.span);
                return self.unary(op, operand, expr.ty);
            }
            ExprKind::Binary(Op::AndThen | Op::OrElse, ..) => {
                return self.truth(|this, yes, no| this.branch_on(id, yes, no));
            }
            ExprKind::Binary(op, left, right) if op.is_comparison() => {
                self.comparison(op, left, right)
            }
            ExprKind::Binary(op, left, right) => {
                let (left, right) = (self.scalar(left), self.scalar(right));
                self.locate(expr.span);
                return self.arithmetic(op, left, right, expr.ty);
            }
            ExprKind::Adjacent(step, operand) => {
                let operand = self.scalar(operand);
                return self.adjacent(step, operand);
            }
            ExprKind::Membership(value, range) => self.membership(value, range),
            ExprKind::Qualify(operand) => return self.scalar_as(operand, expr.ty),
            ExprKind::Convert(operand) => {
                let operand = self.scalar(operand);
                self.locate(expr.span);
                return self.convert(operand, expr.ty);
            }
            ExprKind::Bound(range, end) => {
                let (bounds, ty) = (self.bounds(range), self.value_type(expr.ty));
                return self.resize(if end == End::First { bounds.low } else { bounds.high }, ty);
            }
            ExprKind::Length(text, _) if expr.ty == TypeId::INTEGER => {
                return self.text(text).dimensions[0].length;
            }
            ExprKind::Length(array, dimension) => {
                let array = self.array(array);
                return self.true_length(&array.dimensions, dimension);
            }
            ExprKind::Value(text) => {
                let text = self.array(text);
                self.locate(expr.span);
                return self.parse(text.data, expr.ty, Cause::BadValue);
            }
            ExprKind::New(ref allocation) => {
                self.locate(expr.span);
                self.allocate(allocation, expr.ty)
            }
            _ => unreachable!("it is composite, or was refused"),
        };
        self.unknown(value)
    }

    fn comparison(&mut self, op: Op, left: ExprId, right: ExprId) -> Value {
        let cond = match op {
            Op::Equal => Cond::Eq,
            Op::NotEqual => Cond::Ne,
            Op::Less => Cond::Lt,
            Op::LessEqual => Cond::Le,
            Op::Greater => Cond::Gt,
            _ => Cond::Ge,
        };
        let ty = self.program.type_of(left);
        if self.types.is_array(ty) {
            let (left, right) = (self.array(left), self.array(right));
            return self.compare_arrays(cond, &left, &right, self.component(ty));
        }
        if !self.types.is_composite(ty) {
            let (left, right) = (self.scalar(left), self.scalar(right));
            return self.compare_scalars(cond, left, right, ty);
        }
        let (left, right) = (self.place(left), self.place(right));
        let test = |this: &mut Self, yes, no| {
            let (equal, unequal) = if cond == Cond::Eq { (yes, no) } else { (no, yes) };
            this.require_equal(left, right, ty, unequal);
            this.b.jump(equal);
        };
        self.truth(test).value
    }

    fn membership(&mut self, value: ExprId, range: Range) -> Value {
        let ty = self.program.type_of(value);
        let (Range::Subtype(subtype), false) = (range, self.types.is_scalar(ty)) else {
            let (value, bounds) = (self.scalar(value), self.bounds(range));
            return self.is_in(value, bounds);
        };
        let is_constrained = matches!(self.types.constraint(subtype), Constraint::Index(_));
        if self.types.is_array(ty) {
            let array = self.array(value);
            if is_constrained {
                return self.has_bounds_of(&array.dimensions, subtype);
            }
        } else if self.types.is_composite(ty) {
            self.place(value);
        } else {
            let access = self.scalar(value);
            if is_constrained {
                return self.designates_subtype(access.value, subtype);
            }
        }
        self.b.bool(true)
    }

    /// Ends the block with a jump by a condition.
    pub(super) fn branch_on(&mut self, id: ExprId, yes: Block, no: Block) {
        with_stack(|| match self.program.exprs[id].kind {
            ExprKind::Unary(Op::Not, operand) => self.branch_on(operand, no, yes),
            ExprKind::Binary(op @ (Op::AndThen | Op::OrElse), left, right) => {
                let undecided = self.b.new_block();
                match op {
                    Op::AndThen => self.branch_on(left, undecided, no),
                    _ => self.branch_on(left, yes, undecided),
                }
                self.b.switch_to(undecided);
                self.branch_on(right, yes, no);
            }
            _ => {
                let condition = self.scalar(id);
                self.b.branch(condition.value, yes, no);
            }
        });
    }

    /// Goes on if a condition holds, and otherwise jumps.
    pub(super) fn require(&mut self, condition: ExprId, otherwise: Block) {
        let next = self.b.new_block();
        self.locate(self.program.exprs[condition].span);
        self.branch_on(condition, next, otherwise);
        self.b.switch_to(next);
    }
}
