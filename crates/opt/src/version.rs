//! Takes the checks out of a counted loop by testing them all before it.
//!
//! ```text
//! if every check passes in the first and the last round { loop without the checks }
//! else                                                  { the loop as it was }
//! ```
//!
//! That is enough for a value that is linear in the counter, if it is worked out too wide to wrap.
//! A program that does fail still does so in the same round, with the same output before it.

use lectern_ir::Cond::{self, Eq, Ge};
use lectern_ir::analysis::Loop;
use lectern_ir::{Block, Flags, Function, Inst, Opcode, Type, Value};

use crate::copy::Copier;
use crate::edit::{Emitter, ending, insert_at_end, passed, size};
use crate::graph::Graph;
use crate::memory::split_index;
use crate::nest::{self, Counted, is_invariant};
use crate::pipeline::{Context, FunctionPass};
use crate::rules::build;

/// The largest loop that is copied, and how much of it may be other than its removable checks.
const MOST_INSTS: usize = 160;
const INSTS_PER_CHECK: usize = 24;
/// The deepest expression that is followed to the counter.
const DEEPEST_INDEX: u32 = 5;

#[derive(Default)]
pub(crate) struct VersionLoops {
    copier: Copier,
}

impl FunctionPass for VersionLoops {
    fn run(&mut self, function: &mut Function, cx: &mut Context) {
        if cx.options.for_jit || !nest::require_preheaders(function, cx.graph) {
            return;
        }
        let graph = &*cx.graph;
        let plan = |function: &Function, this: Loop| {
            graph.loops.all[this].is_innermost.then(|| Plan::new(function, graph, this))?
        };
        let plans = self.copier.close_loops(function, graph, plan);
        for plan in &plans {
            let fallback = self.copier.fallback(function, graph.loops.blocks(plan.this));
            let conditions = plan.conditions(function);
            nest::guard(function, graph, plan.this, &conditions, fallback);
            for &check in &plan.checks {
                cx.notes.add(function, function[check].pos, || {
                    "this check is now made once, before its loop".into()
                });
                match function[check].op.unchecked() {
                    Opcode::Check => function.remove(check),
                    plain => {
                        function[check].op = plain;
                        function[check].args.truncate(2);
                    }
                }
            }
        }
        if !plans.is_empty() {
            cx.graph.invalidate();
            cx.request_follow_up();
        }
    }
}

struct Plan<'a> {
    graph: &'a Graph,
    this: Loop,
    counted: Option<Counted>,
    checks: Vec<Value>,
}

impl<'a> Plan<'a> {
    fn new(function: &Function, graph: &'a Graph, this: Loop) -> Option<Plan<'a>> {
        let blocks = graph.loops.blocks(this);
        let size = Some(size(function, blocks)).filter(|&size| size <= MOST_INSTS)?;
        let counted = nest::counted(function, graph, this);
        let mut plan = Plan { graph, this, counted, checks: vec![] };
        let likely = blocks.iter().filter(|&&block| !plan.is_fenced(function, block));
        let insts = likely.flat_map(|&block| &function[block].insts).copied();
        plan.checks = insts.filter(|&inst| plan.is_removable(function, inst)).collect();
        (size <= plan.checks.len() * INSTS_PER_CHECK).then_some(plan)
    }

    fn is_invariant(&self, function: &Function, value: Value) -> bool {
        is_invariant(function, self.graph, self.this, value)
    }

    /// Whether a test of the counter or of invariants keeps some rounds out of a block. Its checks
    /// may well fail in those rounds, as in `if i > 0 { a[i - 1] }`.
    fn is_fenced(&self, function: &Function, block: Block) -> bool {
        let above = std::iter::successors(Some(block), |&at| self.graph.dominators.parent(at));
        let mut fences =
            above.take_while(|&at| !nest::is_in_every_round(self.graph, self.this, at));
        fences.any(|at| {
            self.graph.cfg.preds(at).iter().any(|&(pred, _)| {
                let tested = ending(function, pred).args.first();
                tested.is_some_and(|&tested| self.may_fence(function, tested, DEEPEST_INDEX))
            })
        })
    }

    /// Whether a condition depends on the counter other than through memory, or on nothing that moves.
    fn may_fence(&self, function: &Function, value: Value, depth: u32) -> bool {
        let inst = &function[value];
        match inst.op {
            _ if self.is_invariant(function, value) => inst.ty == Type::Bool,
            Opcode::Param => self.counted.as_ref().is_some_and(|counted| counted.counter == value),
            Opcode::Load | Opcode::Call => false,
            _ => {
                depth == 0 || inst.args.iter().any(|&arg| self.may_fence(function, arg, depth - 1))
            }
        }
    }

    fn is_removable(&self, function: &Function, inst: Value) -> bool {
        match function[inst].op {
            Opcode::Check => {
                let condition = function[inst].args[0];
                self.is_invariant(function, condition) || self.bound(function, condition).is_some()
            }
            op => op.has(Flags::CHECKS) && self.is_linear(function, inst, DEEPEST_INDEX),
        }
    }

    /// A condition as `linear <cond> invariant`, if the values that pass it have no gap.
    fn bound(&self, function: &Function, condition: Value) -> Option<(Value, Cond, Value)> {
        let test = Some(&function[condition]).filter(|test| test.op == Opcode::Cmp)?;
        let (moving, cond, limit) = match self.is_invariant(function, test.args[1]) {
            true => (test.args[0], test.cond(), test.args[1]),
            false => (test.args[1], test.cond().swapped(), test.args[0]),
        };
        let is_bound = !matches!(cond, Eq | Cond::Ne | Cond::UGt | Cond::UGe)
            && self.is_invariant(function, limit)
            && self.is_linear(function, moving, DEEPEST_INDEX);
        is_bound.then_some((moving, cond, limit))
    }

    /// Only the counter itself is multiplied, so that 64 bits always hold the true value.
    fn is_linear(&self, function: &Function, value: Value, depth: u32) -> bool {
        let Some(Counted { counter, .. }) = self.counted else { return false };
        let inst = &function[value];
        let moving = match inst.args[..] {
            _ if value == counter => return true,
            _ if depth == 0 || inst.ty != Type::I32 => return false,
            [a, b, ..] if self.is_invariant(function, b) => a,
            [a, b, ..] if self.is_invariant(function, a) && inst.op != Opcode::Shl => b,
            _ => return false,
        };
        match inst.op.unchecked() {
            Opcode::Add | Opcode::Sub => self.is_linear(function, moving, depth - 1),
            Opcode::Shl if function.bits_of(inst.args[1]).is_none_or(|by| by as u64 > 30) => false,
            Opcode::Mul | Opcode::Shl => {
                let (base, offset) = split_index(function, moving);
                base == Some(counter) && offset.abs() < 1 << 16
            }
            _ => false,
        }
    }

    /// What must hold before the loop for all its chosen checks to pass.
    fn conditions(&self, function: &mut Function) -> Vec<Value> {
        let block = nest::preheader(self.graph, self.this);
        let (pos, mut insts, mut conditions) = (ending(function, block).pos, vec![], vec![]);
        let out = &mut Emitter { function, block, pos, insts: &mut insts };
        let mut ends = None;
        for &check in &self.checks {
            let (is_plain, condition) =
                (out.function[check].op == Opcode::Check, out.function[check].args[0]);
            if is_plain && self.is_invariant(out.function, condition) {
                conditions.push(condition);
                continue;
            }
            let bound = self.bound(out.function, condition).filter(|_| is_plain);
            for end in *ends.get_or_insert_with(|| self.counter_ends(out, &mut conditions)) {
                let value = self.exact(out, bound.map_or(check, |bound| bound.0), end);
                if let Some((_, cond, limit)) = bound {
                    let extend = if cond.is_unsigned() { Opcode::Zext } else { Opcode::Sext };
                    let limit = out.op(extend, Type::I64, &[limit]);
                    conditions.push(build!(out, Type::I64, (Cmp<cond> value limit)));
                }
                if bound.is_none_or(|(_, cond, _)| !cond.is_unsigned()) {
                    conditions.push(fits(out, value));
                }
                // A checked operation sees its operands as they are after any wrapping.
                for index in 0..if is_plain { 0 } else { 2 } {
                    let operand = out.function[check].args[index];
                    if !self.is_invariant(out.function, operand) {
                        let operand = self.exact(out, operand, end);
                        conditions.push(fits(out, operand));
                    }
                }
            }
        }
        insert_at_end(function, block, &mut insts);
        conditions
    }

    /// The first and the last value that the counter can take, with the conditions for that.
    fn counter_ends(&self, out: &mut Emitter, conditions: &mut Vec<Value>) -> [Value; 2] {
        let counted = self.counted.as_ref().expect("something is linear in its counter");
        let &Counted { counter, step, counts_up, limit, is_strict } = counted;
        let first = passed(out.function, &out.function[out.block].edges[0], counter);
        let (within, toward, extreme) =
            if counts_up { (Cond::Le, Cond::Gt, i32::MAX) } else { (Ge, Cond::Lt, i32::MIN) };
        let (enters, last) = match (is_strict, counts_up) {
            (false, _) => (within, limit),
            (true, true) => (Cond::Lt, build!(out, Type::I32, (Add limit {-1}))),
            (true, false) => (Cond::Gt, build!(out, Type::I32, (Add limit 1))),
        };
        conditions.push(build!(out, Type::I32, (Cmp<enters> first limit)));
        // The counter moves toward the limit, and cannot wrap past it.
        if !is_strict || out.function.bits_of(step) != Some(if counts_up { 1 } else { -1 }) {
            conditions.push(build!(out, Type::I32, (Cmp<toward> step 0)));
            conditions.push(build!(out, Type::I32, (Cmp<within> last (Sub {extreme} step))));
        }
        [first, last]
    }

    /// A linear value as a true integer, when the counter is `end`.
    fn exact(&self, out: &mut Emitter, value: Value, end: Value) -> Value {
        let is_counter = self.counted.as_ref().is_some_and(|counted| counted.counter == value);
        let Inst { op, args, .. } = out.function[value].clone();
        if is_counter || self.is_invariant(out.function, value) {
            return out.op(Opcode::Sext, Type::I64, &[if is_counter { end } else { value }]);
        }
        let left = self.exact(out, args[0], end);
        let right = if op == Opcode::Shl { args[1] } else { self.exact(out, args[1], end) };
        out.op(op.unchecked(), Type::I64, &[left, right])
    }
}

/// Whether an `i64` is within the range of an `i32`.
fn fits(out: &mut Emitter, value: Value) -> Value {
    build!(out, Type::I64, (Cmp<Eq> value (Sext (Trunc value))))
}
