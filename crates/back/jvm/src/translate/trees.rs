//! Finds the expression trees in SSA code: the values that can be computed just where their one
//! use wants them, on the operand stack, and so need no variable.
//!
//! Each block is read backward. An instruction takes in its operands from the last to the first,
//! and an operand may move down to it only past instructions that cannot tell the difference. This
//! is the method of LLVM's WebAssembly back end, "register stackification".

use cranelift_entity::SecondaryMap;
use lectern_ir::{Args, Block, Flags, Function, Inst, Local, Opcode, Type, Value};

use crate::Program;
use crate::survey::{Root, Target};

/// Keeps a statement far below the size of a method, and the recursion over it shallow.
const MOST_NODES: usize = 150;
/// How many instructions an operand may move past, which keeps the search linear.
const FARTHEST_MOVE: usize = 48;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Plan {
    /// Nothing needs it.
    #[default]
    Dead,
    /// Computed where it stands, into variables if it is used.
    Statement,
    /// Computed at its one use.
    Inline,
    /// A scalar's place or a method, which is made anew from its operands at each use.
    Deferred,
}

/// What an instruction does, as far as moving others past it is concerned.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Conduct {
    Pure,
    /// Pure, but safe only after some earlier test.
    Guarded,
    /// A local that no other code can reach.
    ReadsLocal(Local),
    WritesLocal(Local),
    Reads,
    /// Does nothing unless it fails.
    Checks,
    Acts,
}

impl Conduct {
    fn may_move_past(self, later: Conduct) -> bool {
        use Conduct::*;
        match self {
            Pure | Guarded => true,
            ReadsLocal(local) => later != WritesLocal(local),
            Reads => later != Acts,
            Checks | Acts => matches!(later, Pure | ReadsLocal(_) | WritesLocal(_)),
            WritesLocal(_) => false,
        }
    }
}

#[derive(Default)]
pub(super) struct Trees {
    pub plans: SecondaryMap<Value, Plan>,
    pub uses: SecondaryMap<Value, u32>,
    positions: SecondaryMap<Value, u32>,
    /// The live instructions before the current root that an operand cannot always move past.
    obstacles: Vec<(Value, Conduct)>,
}

impl Trees {
    /// In `order`, a definition comes before its uses.
    pub(super) fn compute(&mut self, body: &Function, order: &[Block], program: &Program) {
        self.plans.clear();
        self.uses.clear();
        for &block in order.iter().rev() {
            self.count_uses(body, block, program);
        }
        for &block in order {
            self.obstacles.clear();
            for (position, &value) in (0..).zip(&body[block].insts) {
                self.positions[value] = position;
                let conduct = conduct(body, &body[value], program);
                if self.plans[value] == Plan::Statement && conduct != Conduct::Pure {
                    self.obstacles.push((value, conduct));
                }
            }
            for &root in body[block].insts.iter().rev() {
                if self.plans[root] == Plan::Statement {
                    let is_passed =
                        |(value, _): &mut _| self.positions[*value] >= self.positions[root];
                    while self.obstacles.pop_if(is_passed).is_some() {}
                    self.take_operands(body, root, program, &mut { MOST_NODES });
                }
            }
        }
    }

    fn count_uses(&mut self, body: &Function, block: Block, program: &Program) {
        body[block].edges.iter().flat_map(|edge| &edge.args).for_each(|&arg| self.uses[arg] += 1);
        for &value in body[block].insts.iter().rev() {
            let inst = &body[value];
            if self.uses[value] == 0 && !inst.op.has_effect() {
                continue;
            }
            let is_scalar_place =
                matches!(inst.ty, Type::Place(shape) if program.data.is_scalar(shape));
            self.plans[value] = match inst.op {
                Opcode::Method => Plan::Deferred,
                Opcode::Field | Opcode::Element if is_scalar_place => Plan::Deferred,
                _ => Plan::Statement,
            };
            // A method's receiver is pushed once, as the call's first argument.
            if inst.op != Opcode::Method {
                inst.args.iter().for_each(|&arg| self.uses[arg] += 1);
            }
        }
    }

    fn take_operands(&mut self, body: &Function, user: Value, program: &Program, room: &mut usize) {
        for &operand in pushed_operands(body, &body[user], program).iter().rev() {
            let inst = &body[operand];
            let is_candidate = self.plans[operand] != Plan::Dead
                && self.uses[operand] == 1
                && inst.block == body[user].block
                && !matches!(inst.op, Opcode::Method | Opcode::Caught);
            if is_candidate && inst.args.len() < *room && self.may_sink(body, operand, program) {
                *room -= inst.args.len().max(1);
                self.plans[operand] = Plan::Inline;
                while self
                    .obstacles
                    .pop_if(|(value, _)| self.plans[*value] == Plan::Inline)
                    .is_some()
                {}
                self.take_operands(body, operand, program, room);
            }
        }
    }

    fn may_sink(&self, body: &Function, operand: Value, program: &Program) -> bool {
        let conduct = conduct(body, &body[operand], program);
        if matches!(conduct, Conduct::Pure | Conduct::Guarded) {
            return true;
        }
        for &(value, later) in self.obstacles.iter().rev().take(FARTHEST_MOVE) {
            if value == operand {
                return true;
            }
            if self.plans[value] != Plan::Inline && !conduct.may_move_past(later) {
                return false;
            }
        }
        false
    }
}

fn conduct(body: &Function, inst: &Inst, program: &Program) -> Conduct {
    let private_local = || {
        let place = &body[inst.args[0]];
        let local = (place.op == Opcode::Local).then(|| place.handle())?;
        (!program.survey.escaping.contains(&Root::Local(body.id, local))).then_some(local)
    };
    let is_guard = |callee| body.function_of(callee).is_some_and(|id| program.guards.contains(&id));
    match inst.op {
        Opcode::Load => private_local().map_or(Conduct::Reads, Conduct::ReadsLocal),
        Opcode::Store => private_local().map_or(Conduct::Acts, Conduct::WritesLocal),
        Opcode::Call if is_guard(inst.args[0]) => Conduct::Checks,
        op if op.has(Flags::PURE) => Conduct::Pure,
        op if op.has(Flags::GUARDED) => Conduct::Guarded,
        op if op.has(Flags::CHECKS.or(Flags::ALLOCATES)) => Conduct::Checks,
        _ => Conduct::Acts,
    }
}

/// The operands that an instruction's code pushes whole, exactly once and in this order.
fn pushed_operands(body: &Function, inst: &Inst, program: &Program) -> Args {
    let args = &inst.args[..];
    let is_window = |index: usize| program.data.is_window(body[args[index]].ty);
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
