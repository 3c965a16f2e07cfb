//! Which operands can be computed just where they are wanted, on the operand stack.

use lectern_ir::{Args, Function, Inst, Opcode, Type};
use lectern_typed::{Conduct, Notation, Target};

use crate::Program;

impl Notation for Program<'_> {
    /// Keeps a statement far below the size of a method, and the recursion over it shallow.
    const MOST_NODES: usize = 150;
    const KEEPS_ORDER: bool = true;

    fn is_deferred(&self, _: &Function, inst: &Inst) -> bool {
        matches!(inst.op, Opcode::Field | Opcode::Element)
            && matches!(inst.ty, Type::Place(shape) if self.data.is_scalar(shape))
    }

    fn conduct(&self, body: &Function, inst: &Inst) -> Conduct {
        let is_guard =
            |callee| body.function_of(callee).is_some_and(|id| self.guards.contains(&id));
        match inst.op {
            Opcode::Call if is_guard(inst.args[0]) => Conduct::Checks,
            _ => Conduct::of(body, inst, &self.survey),
        }
    }

    fn operands(&self, body: &Function, inst: &Inst) -> Args {
        let args = &inst.args[..];
        let is_window = |index: usize| self.data.is_window(body[args[index]].ty);
        let pushed = match inst.op {
            Opcode::Cmp if super::control::as_range_test(body, inst).is_some() => &[],
            Opcode::Select | Opcode::Check => &args[..1],
            Opcode::CheckedAdd | Opcode::CheckedSub | Opcode::CheckedMul => &args[..2],
            Opcode::Element | Opcode::Length | Opcode::View if is_window(0) => &args[1..],
            Opcode::Subslice => &args[1..],
            Opcode::Copy | Opcode::Clear if matches!(body[args[0]].ty, Type::Slice(_)) => &[],
            Opcode::Copy => return Args::from_slice(&[args[1], args[0]]),
            Opcode::Switch | Opcode::StackRelease | Opcode::StackArray => &[],
            Opcode::TailCall if Target::of(&body[args[0]]) == Target::Function(body.id) => &[],
            Opcode::Call | Opcode::TailCall => {
                return args[1..].iter().chain(&args[..1]).copied().collect();
            }
            _ => args,
        };
        Args::from_slice(pushed)
    }
}
