//! Constant folding, and the algebraic rules. A rule never makes code worse, so rewriting ends.

mod notation;
mod numbers;
mod objects;

use lectern_ir::{Decls, Flags, Function, Inst, Opcode, Typing, Value, eval};

pub(crate) use notation::{build, matching, rules, typing};

use crate::edit::Emitter;

/// A simpler value for an instruction whose operands are resolved, with the name of the rule. Any
/// code that it needs goes to `out`.
#[inline]
pub(crate) fn rewrite(
    out: &mut Emitter,
    decls: &Decls,
    inst: Value,
) -> Option<(&'static str, Value)> {
    let Inst { op, ty, ref args, .. } = out.function[inst];
    if op.has(Flags::TYPED) {
        return objects::rewrite(out, decls, inst);
    }
    if out.function.bits_of(*args.first()?).is_some() {
        if let Some(bits) = fold(out.function, &out.function[inst]) {
            return Some(("fold_constants", out.function.number(ty, bits)));
        }
        move_constant_right(&mut out.function[inst]);
    }
    numbers::rewrite(out, decls, inst)
}

fn fold(function: &Function, inst: &Inst) -> Option<i64> {
    let operand = |index: usize| function.bits_of(inst.args[index]);
    let from = function[inst.args[0]].ty;
    match inst.op.typing() {
        Typing::Special if matches!(inst.op, Opcode::Cmp | Opcode::FCmp) => {
            Some(eval::compare(inst.cond(), from, operand(0)?, operand(1)?).into())
        }
        Typing::Special | Typing::Lanes => None,
        Typing::Conversion | Typing::FloatUnary => eval::unary(inst.op, from, inst.ty, operand(0)?),
        _ => eval::binary(inst.op, inst.ty, operand(0)?, operand(1)?),
    }
}

/// The rules then need to look on one side only.
fn move_constant_right(inst: &mut Inst) {
    match inst.op {
        Opcode::Cmp | Opcode::FCmp => inst.imm = inst.cond().swapped() as i64,
        Opcode::CheckedAdd | Opcode::CheckedMul => {}
        op if op.has(Flags::COMMUTES) => {}
        _ => return,
    }
    inst.args.swap(0, 1);
}
