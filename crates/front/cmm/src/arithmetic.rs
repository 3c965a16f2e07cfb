//! Which IR operations the operators and conversions of C-- are. The checker evaluates constant
//! expressions with these and the lowering emits them, so the two cannot disagree.

use lectern_ir::{Cond, Opcode, Type, eval};

use crate::ast::{BinaryOp, ExprKind, UnaryOp};
use crate::types::Ty;

/// The IR type of an arithmetic type's values.
pub(crate) fn number_type(ty: Ty) -> Type {
    match ty {
        Ty::BOOL => Type::Bool,
        Ty::CHAR | Ty::INT => Type::I32,
        Ty::LONG => Type::I64,
        Ty::FLOAT => Type::F32,
        Ty::DOUBLE => Type::F64,
        _ => unreachable!("the checker lets only numbers compute"),
    }
}

/// The bits of a number's literal, whose type is `ty`.
pub(crate) fn literal_bits(literal: ExprKind, ty: Ty) -> Option<i64> {
    Some(match literal {
        ExprKind::Bool(value) => value.into(),
        ExprKind::Char(value) => value.into(),
        ExprKind::Int(value) => value.into(),
        ExprKind::Long(value) => value,
        ExprKind::Float { double, .. } if ty == Ty::DOUBLE => double.to_bits() as i64,
        ExprKind::Float { single, .. } => single.to_bits().into(),
        _ => return None,
    })
}

/// One step of a computation on a number.
#[derive(Clone, Copy)]
pub(crate) enum Step {
    Unary(Opcode, Type),
    IsNotZero,
    Negate,
    /// Flips every bit.
    Invert,
}

impl Step {
    pub(crate) fn evaluate(self, ty: Type, bits: i64) -> (Type, i64) {
        match self {
            Step::Unary(op, to) => {
                (to, eval::unary(op, ty, to, bits).expect("it takes one number"))
            }
            Step::IsNotZero => (Type::Bool, eval::compare(Cond::Ne, ty, bits, 0).into()),
            Step::Negate => (ty, eval::wrap(ty, bits.wrapping_neg())),
            Step::Invert => (ty, eval::wrap(ty, !bits)),
        }
    }
}

/// The steps from one arithmetic type to another.
pub(crate) fn conversion(from: Ty, to: Ty) -> impl Iterator<Item = Step> {
    let step = |op| Some(Step::Unary(op, number_type(to)));
    let steps = match (from, to) {
        _ if from == to => [None, None],
        (_, Ty::BOOL) => [Some(Step::IsNotZero), None],
        (Ty::BOOL, Ty::FLOAT | Ty::DOUBLE) => {
            [Some(Step::Unary(Opcode::Zext, Type::I32)), step(Opcode::IntToFloat)]
        }
        (Ty::BOOL, _) => [step(Opcode::Zext), None],
        (Ty::FLOAT | Ty::DOUBLE, Ty::FLOAT | Ty::DOUBLE) => [step(Opcode::FloatResize), None],
        (_, Ty::FLOAT | Ty::DOUBLE) => [step(Opcode::IntToFloat), None],
        (Ty::FLOAT | Ty::DOUBLE, _) => [step(Opcode::FloatToInt), None],
        (Ty::LONG, _) => [step(Opcode::Trunc), None],
        (_, Ty::LONG) => [step(Opcode::Sext), None],
        _ => [None, None],
    };
    let narrows = to == Ty::CHAR && from > Ty::CHAR;
    [steps[0], if narrows { step(Opcode::Sext8) } else { steps[1] }].into_iter().flatten()
}

/// Takes those steps on a constant.
pub(crate) fn convert_bits(bits: i64, from: Ty, to: Ty) -> i64 {
    conversion(from, to)
        .fold((number_type(from), bits), |(ty, bits), step| step.evaluate(ty, bits))
        .1
}

impl UnaryOp {
    /// What it does to an operand that has been converted to the result's type.
    pub(crate) fn step(self, ty: Ty) -> Option<Step> {
        match self {
            UnaryOp::Plus => None,
            UnaryOp::Minus if ty.is_floating() => Some(Step::Unary(Opcode::FNeg, number_type(ty))),
            UnaryOp::Minus => Some(Step::Negate),
            UnaryOp::Not | UnaryOp::Complement => Some(Step::Invert),
        }
    }
}

impl BinaryOp {
    pub(crate) fn comparison(self) -> Option<Cond> {
        Some(match self {
            BinaryOp::Eq => Cond::Eq,
            BinaryOp::Ne => Cond::Ne,
            BinaryOp::Lt => Cond::Lt,
            BinaryOp::Le => Cond::Le,
            BinaryOp::Gt => Cond::Gt,
            BinaryOp::Ge => Cond::Ge,
            _ => return None,
        })
    }

    /// The operation on operands of this type; none for a comparison, and where floating operands
    /// are refused.
    pub(crate) fn opcode(self, ty: Ty) -> Option<Opcode> {
        let (on_integers, on_floats) = match self {
            BinaryOp::Add => (Opcode::Add, Some(Opcode::FAdd)),
            BinaryOp::Sub => (Opcode::Sub, Some(Opcode::FSub)),
            BinaryOp::Mul => (Opcode::Mul, Some(Opcode::FMul)),
            BinaryOp::Div => (Opcode::Div, Some(Opcode::FDiv)),
            BinaryOp::Rem => (Opcode::Rem, None),
            BinaryOp::Shl => (Opcode::Shl, None),
            BinaryOp::Shr => (Opcode::Shr, None),
            BinaryOp::BitAnd => (Opcode::And, None),
            BinaryOp::BitOr => (Opcode::Or, None),
            BinaryOp::BitXor => (Opcode::Xor, None),
            _ => return None,
        };
        if ty.is_floating() { on_floats } else { Some(on_integers) }
    }

    /// The types that two arithmetic operands are converted to.
    pub(crate) fn operand_types(self, left: Ty, right: Ty) -> (Ty, Ty) {
        match self {
            BinaryOp::Shl | BinaryOp::Shr => (left.promoted(), Ty::INT),
            _ => (left.balanced(right), left.balanced(right)),
        }
    }
}
