//! Finds the expression trees in SSA code: the values that can be computed just where their one
//! use wants them and so need no variable.
//!
//! Each block is read backward. An instruction takes in its operands from the last to the first,
//! and an operand may move down to it only past instructions that cannot tell the difference. This
//! is the method of LLVM's WebAssembly back end, "register stackification".

use cranelift_entity::SecondaryMap;
use lectern_ir::{Args, Block, Flags, Function, Inst, Local, Opcode, Value};

use crate::Survey;

/// How many instructions an operand may move past, which keeps the search linear.
const FARTHEST_MOVE: usize = 48;

/// How a back end writes expressions.
pub trait Notation {
    /// The size of the largest tree.
    const MOST_NODES: usize;
    /// Whether operands are evaluated from the first to the last, or else in any order.
    const KEEPS_ORDER: bool;

    /// Whether it is to be [`Plan::Deferred`]. A `method` always is.
    fn is_deferred(&self, body: &Function, inst: &Inst) -> bool;

    fn conduct(&self, body: &Function, inst: &Inst) -> Conduct;

    /// The operands that an instruction's code evaluates whole, exactly once and in this order.
    fn operands(&self, body: &Function, inst: &Inst) -> Args;

    /// Further operands that may be trees, though the code may skip or repeat them.
    fn unsure_operands(&self, _: &Function, _: &Inst) -> Args {
        Args::new()
    }

    /// Whether a value must not become part of another's tree.
    fn stands_alone(&self, _: Value) -> bool {
        false
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Plan {
    /// Nothing needs it.
    #[default]
    Dead,
    /// Computed where it stands, into variables if it is used.
    Statement,
    /// Computed at its one use.
    Inline,
    /// Made anew from its operands at each use, as a scalar's place or a method is.
    Deferred,
}

/// What an instruction does, as far as moving others past it is concerned.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Conduct {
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
    pub fn of(body: &Function, inst: &Inst, survey: &Survey) -> Conduct {
        let private_local = || survey.private_local(body, inst.args[0]);
        match inst.op {
            Opcode::Load => private_local().map_or(Conduct::Reads, Conduct::ReadsLocal),
            Opcode::Store => private_local().map_or(Conduct::Acts, Conduct::WritesLocal),
            op if op.has(Flags::PURE) => Conduct::Pure,
            op if op.has(Flags::GUARDED) => Conduct::Guarded,
            op if op.has(Flags::CHECKS.or(Flags::ALLOCATES)) => Conduct::Checks,
            _ => Conduct::Acts,
        }
    }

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
pub struct Trees {
    pub plans: SecondaryMap<Value, Plan>,
    pub uses: SecondaryMap<Value, u32>,
    positions: SecondaryMap<Value, u32>,
    /// The live instructions before the current root that an operand cannot always move past.
    obstacles: Vec<(Value, Conduct)>,
    /// The finished parts of the current tree, if they may run before or after the rest.
    unordered: Vec<(Value, Conduct)>,
    /// How many more nodes the current tree may have.
    room: usize,
}

impl Trees {
    /// In `order`, a definition comes before its uses.
    pub fn compute<N: Notation>(&mut self, body: &Function, order: &[Block], notation: &N) {
        self.plans.clear();
        self.uses.clear();
        for &block in order.iter().rev() {
            self.count_uses(body, block, notation);
        }
        for &block in order {
            self.obstacles.clear();
            for (position, &value) in (0..).zip(&body[block].insts) {
                self.positions[value] = position;
                let conduct = notation.conduct(body, &body[value]);
                if self.plans[value] == Plan::Statement && conduct != Conduct::Pure {
                    self.obstacles.push((value, conduct));
                }
            }
            for &root in body[block].insts.iter().rev() {
                if self.plans[root] == Plan::Statement {
                    let is_passed =
                        |(value, _): &mut _| self.positions[*value] >= self.positions[root];
                    while self.obstacles.pop_if(is_passed).is_some() {}
                    self.unordered.clear();
                    self.room = N::MOST_NODES;
                    self.take_operands(body, root, notation, true);
                }
            }
        }
    }

    fn count_uses(&mut self, body: &Function, block: Block, notation: &impl Notation) {
        body[block].edges.iter().flat_map(|edge| &edge.args).for_each(|&arg| self.uses[arg] += 1);
        for &value in body[block].insts.iter().rev() {
            let inst = &body[value];
            if self.uses[value] == 0 && !inst.op.has_effect() {
                continue;
            }
            let is_deferred = inst.op == Opcode::Method || notation.is_deferred(body, inst);
            self.plans[value] = if is_deferred { Plan::Deferred } else { Plan::Statement };
            // A method's receiver is evaluated once, as the call's first argument.
            if inst.op != Opcode::Method {
                inst.args.iter().for_each(|&arg| self.uses[arg] += 1);
            }
        }
    }

    /// Below an operand that is not evaluated exactly once, nothing may have an effect.
    fn take_operands<N: Notation>(
        &mut self,
        body: &Function,
        user: Value,
        notation: &N,
        once: bool,
    ) {
        let sure = notation.operands(body, &body[user]).into_iter().map(|operand| (operand, once));
        let unsure = notation.unsure_operands(body, &body[user]).into_iter();
        for (operand, once) in sure.chain(unsure.map(|operand| (operand, false))).rev() {
            let inst = &body[operand];
            let is_candidate = self.plans[operand] != Plan::Dead
                && self.uses[operand] == 1
                && inst.block == body[user].block
                && !matches!(inst.op, Opcode::Method | Opcode::Caught)
                && !notation.stands_alone(operand);
            if !is_candidate || inst.args.len() >= self.room {
                continue;
            }
            let conduct = notation.conduct(body, inst);
            let has_effect = matches!(conduct, Conduct::Checks | Conduct::Acts);
            if (once || !has_effect) && self.may_sink(operand, conduct) {
                self.room -= inst.args.len().max(1);
                self.plans[operand] = Plan::Inline;
                let is_taken = |(value, _): &mut _| self.plans[*value] == Plan::Inline;
                while self.obstacles.pop_if(is_taken).is_some() {}
                self.take_operands(body, operand, notation, once);
                self.unordered.extend((!N::KEEPS_ORDER).then_some((operand, conduct)));
            }
        }
    }

    fn may_sink(&self, operand: Value, conduct: Conduct) -> bool {
        let may_run_in_either_order = |&(value, other): &(Value, Conduct)| {
            let is_earlier = self.positions[value] < self.positions[operand];
            if is_earlier { other.may_move_past(conduct) } else { conduct.may_move_past(other) }
        };
        if !self.unordered.iter().all(may_run_in_either_order) {
            return false;
        }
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
