//! Constant expressions: array sizes, `case` labels and the values of `const` variables.

use lectern_ir::eval;
use lectern_source::with_stack;

use super::{Checker, Entity};
use crate::arithmetic::{convert_bits, literal_bits, number_type};
use crate::ast::{ExprId, ExprKind};
use crate::types::Ty;

impl Checker<'_> {
    /// The bits of a checked expression converted to `ty`, if it is a constant number.
    pub(super) fn constant_as(&self, expr: ExprId, ty: Ty) -> Option<i64> {
        let from = self.type_of(expr);
        if !from.is_arithmetic() || !ty.is_arithmetic() {
            return None;
        }
        Some(convert_bits(with_stack(|| self.constant(expr))?, from, ty))
    }

    pub(super) fn constant_truth(&self, expr: ExprId) -> Option<bool> {
        Some(self.constant_as(expr, Ty::BOOL)? != 0)
    }

    fn constant(&self, expr: ExprId) -> Option<i64> {
        let ty = self.type_of(expr);
        match self.tree[expr].kind {
            ExprKind::Name(_) => match self.checked.exprs[expr].entity {
                Entity::Variable(variable) => self.checked.variables[variable].constant,
                _ => None,
            },
            ExprKind::Paren(operand) | ExprKind::Cast(_, operand) => self.constant_as(operand, ty),
            ExprKind::List(items) => {
                self.tree[items].first().map_or(Some(0), |&item| self.constant_as(item, ty))
            }
            ExprKind::Unary(op, operand) => {
                let bits = self.constant_as(operand, ty)?;
                Some(op.step(ty).map_or(bits, |step| step.evaluate(number_type(ty), bits).1))
            }
            ExprKind::Binary(op, left, right) => {
                let (ty, right_ty) = op.operand_types(self.type_of(left), self.type_of(right));
                let (left, right) =
                    (self.constant_as(left, ty)?, self.constant_as(right, right_ty)?);
                match op.comparison() {
                    Some(cond) => Some(eval::compare(cond, number_type(ty), left, right).into()),
                    None => eval::binary(op.opcode(ty)?, number_type(ty), left, right),
                }
            }
            ExprKind::And(left, right) => {
                Some((self.constant_truth(left)? && self.constant_truth(right)?).into())
            }
            ExprKind::Or(left, right) => {
                Some((self.constant_truth(left)? || self.constant_truth(right)?).into())
            }
            ExprKind::Conditional { condition, yes, no } => {
                self.constant_as(if self.constant_truth(condition)? { yes } else { no }, ty)
            }
            literal => literal_bits(literal, ty),
        }
    }
}
