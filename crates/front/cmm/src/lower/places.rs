//! Expressions as places, and assignment to them.

use lectern_ir::Value;
use lectern_source::with_stack;

use super::Lowerer;
use super::variables::Slot;
use crate::ast::{BinaryOp, ExprId, ExprKind};
use crate::check::{Category, Entity};
use crate::types::Ty;

/// What is to be done with a place, which matters if it lies in a string.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Access {
    Read,
    /// One store, at once.
    Write,
    /// A reference, which may be written at any later time.
    Lend,
}

/// What an assignment, `++` or `--` did.
pub(super) struct Update {
    pub place: Value,
    /// What the expression gives.
    pub value: Value,
}

impl Lowerer<'_> {
    /// Where an expression lies. A struct or an array is always somewhere, if only in a temporary.
    pub(super) fn place(&mut self, expr: ExprId, access: Access) -> Value {
        match (self.tree[expr].kind, self.checked.exprs[expr].entity) {
            (ExprKind::Name(_), Entity::Variable(id)) => {
                if let Slot::Indirect(_) = self.slots[id] {
                    self.locate_operator(expr);
                }
                self.variable_place(id)
            }
            _ => with_stack(|| self.computed_place(expr, access)),
        }
    }

    fn computed_place(&mut self, expr: ExprId, access: Access) -> Value {
        let info = self.checked.exprs[expr];
        match (self.tree[expr].kind, info.entity) {
            (ExprKind::Paren(inner), _) => self.place(inner, access),
            (ExprKind::Index(text, index), _) if self.type_of(text) == Ty::STRING => {
                self.character(expr, text, index, access)
            }
            (ExprKind::Index(array, index), _) => self.indexed(expr, array, index).data,
            (ExprKind::Field(object, _), Entity::Field(index)) => {
                let whole = self.place(object, access);
                self.locate_operator(expr);
                self.b.field(whole, self.fields[self.type_of(object)][index as usize])
            }
            (ExprKind::Comma(first, last), _) => {
                self.discard(first);
                self.place(last, access)
            }
            (ExprKind::Assign { .. } | ExprKind::Increment { .. }, _) => {
                self.update(expr, access).place
            }
            (ExprKind::Conditional { condition, yes, no }, _) => {
                let ty = self.reference_type(info.ty);
                self.choose(condition, [yes, no], ty, |this, arm| this.place(arm, access))
            }
            (ExprKind::Call(callee, args), _) => self.call(expr, callee, args),
            (ExprKind::Cast(_, operand), _) => self.temporary(operand, info.ty),
            _ => self.temporary(expr, info.ty),
        }
    }

    /// The place that a reference to `ty` is bound to.
    pub(super) fn reference(&mut self, expr: ExprId, ty: Ty) -> Value {
        let info = self.checked.exprs[expr];
        match info.category != Category::Value && info.ty == ty {
            true => self.place(expr, Access::Lend),
            false => self.temporary(expr, ty),
        }
    }

    /// An assignment, `++` or `--`. The right side is evaluated before the target is located.
    pub(super) fn update(&mut self, expr: ExprId, access: Access) -> Update {
        let (ty, access) = (self.type_of(expr), access.max(Access::Write));
        let (op, target, source) = match self.tree[expr].kind {
            ExprKind::Assign { op, target, value } => (op, target, value),
            ExprKind::Increment { op, target, is_prefix } => {
                let one = self.b.i32(1);
                let (update, old) = self.modify(expr, op, target, (one, Ty::INT), access);
                return if is_prefix { update } else { Update { value: old, ..update } };
            }
            _ => unreachable!("the expression changes a place"),
        };
        if ty == Ty::STRING
            && let Some(update) = self.append_in_place(expr, op, target, source)
        {
            return update;
        }
        if let Some(op) = op {
            let operand_ty = op.operand_types(ty, self.type_of(source)).1;
            let operand = self.value_as(source, operand_ty);
            return self.modify(expr, op, target, (operand, operand_ty), access).0;
        }
        let value = match ty.is_aggregate() {
            true => self.struct_value(source, self.has_effect(target)),
            false => self.kept_value(source, ty),
        };
        let place = self.place(target, access);
        self.locate_operator(expr);
        if ty.is_aggregate() {
            self.move_struct(place, value, source)
        } else {
            self.b.store(place, value)
        }
        Update { place, value }
    }

    /// `target op= operand`, which also gives the old value.
    fn modify(
        &mut self,
        expr: ExprId,
        op: BinaryOp,
        target: ExprId,
        (operand, operand_ty): (Value, Ty),
        access: Access,
    ) -> (Update, Value) {
        let ty = self.type_of(target);
        let (left_ty, right_ty) = op.operand_types(ty, operand_ty);
        let place = self.place(target, access);
        self.locate_operator(expr);
        let old = self.b.load(place);
        let (left, right) =
            (self.convert(old, ty, left_ty), self.convert(operand, operand_ty, right_ty));
        let result = self.arithmetic(op, left_ty, left, right);
        let value = self.convert(result, left_ty, ty);
        self.b.store(place, value);
        (Update { place, value }, old)
    }
}
