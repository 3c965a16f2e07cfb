//! What the loop passes share: preheaders, the loops worth their time, counted loops, and a loop's
//! writes.

use cranelift_entity::SecondaryMap;
use lectern_ir::analysis::Loop;
use lectern_ir::{Block, Cond, Edge, Function, Inst, Opcode, Type, Value};

use crate::edit::{antechamber, branch, ending, jump, passed};
use crate::effects::Write;
use crate::graph::Graph;
use crate::memory::{Access, Zones};
use crate::pipeline::Context;

/// A loop with this many levels of loops inside it is left alone, which bounds how often a block
/// is visited however deep the nest.
const TALLEST_NEST: u8 = 5;
/// A loop's further writes are known by their zones only.
const MOST_WRITES: usize = 32;

/// Gives every loop a preheader: its one way in, which ends in a jump and is not protected. False
/// if there are no loops to work on.
pub(crate) fn require_preheaders(function: &mut Function, graph: &mut Graph) -> bool {
    if !graph.require_natural_loops(function) {
        return false;
    }
    let blocks = function.blocks.len();
    for header in graph.loops.all.values().map(|data| data.header) {
        let entries = graph.forward_preds(header);
        let is_plain = |pred| {
            ending(function, pred).op == Opcode::Jump
                && graph.cfg.protector(function, pred).is_none()
        };
        match *entries {
            [(pred, _)] if is_plain(pred) => {}
            [(pred, edge)] => _ = function.split_edge(pred, edge as usize),
            _ => {
                let preheader = antechamber(function, header);
                for &(pred, edge) in entries {
                    function[pred].edges[edge as usize].target = preheader;
                }
            }
        }
    }
    if function.blocks.len() > blocks {
        graph.invalidate();
        graph.require_loops(function);
    }
    true
}

pub(crate) fn preheader(graph: &Graph, this: Loop) -> Block {
    graph.forward_preds(graph.loops.all[this].header)[0].0
}

/// Puts a chain of tests between the preheader and the loop, any of which may choose the fallback.
pub(crate) fn guard(
    function: &mut Function,
    graph: &Graph,
    this: Loop,
    conditions: &[Value],
    fallback: Block,
) {
    let mut block = preheader(graph, this);
    let (entry, pos) = (function[block].edges[0].clone(), ending(function, block).pos);
    let slow = function.add_block();
    jump(function, slow, pos, Edge { target: fallback, ..entry.clone() });
    function[block].insts.pop();
    for &condition in conditions {
        let next = function.add_block();
        branch(function, block, pos, condition, [next.into(), slow.into()]);
        block = next;
    }
    jump(function, block, pos, entry);
}

/// The loops near the bottom of their nests, inner ones first.
pub(crate) fn low_loops(graph: &Graph) -> Vec<Loop> {
    let mut heights: SecondaryMap<Loop, u8> = SecondaryMap::new();
    for (this, data) in &graph.loops.all {
        if let Some(parent) = data.parent {
            heights[parent] = heights[parent].max(heights[this].saturating_add(1));
        }
    }
    graph.loops.all.keys().filter(|&this| heights[this] < TALLEST_NEST).collect()
}

#[inline]
pub(crate) fn is_invariant(function: &Function, graph: &Graph, this: Loop, value: Value) -> bool {
    !graph.loops.contains(this, function[value].block)
}

/// Whether a block runs in every round that is completed.
pub(crate) fn is_in_every_round(graph: &Graph, this: Loop, block: Block) -> bool {
    let latches = graph.retreating_preds(graph.loops.all[this].header);
    latches.iter().all(|&(latch, _)| graph.dominators.dominates(block, latch))
}

/// `do { ...; counter += step } while counter <cond> limit`, where `step` and `limit` do not change.
pub(crate) struct Counted {
    pub counter: Value,
    pub step: Value,
    pub counts_up: bool,
    pub limit: Value,
    pub is_strict: bool,
}

pub(crate) fn counted(function: &Function, graph: &Graph, this: Loop) -> Option<Counted> {
    let header = graph.loops.all[this].header;
    let &[(latch, edge)] = graph.retreating_preds(header) else { return None };
    let branch = Some(ending(function, latch)).filter(|ending| ending.op == Opcode::Branch)?;
    let test = Some(&function[branch.args[0]]).filter(|test| test.op == Opcode::Cmp)?;
    let cond = if edge == 0 { test.cond() } else { test.cond().negated() };
    let (next, cond, limit) = match is_invariant(function, graph, this, test.args[1]) {
        true => (test.args[0], cond, test.args[1]),
        false => (test.args[1], cond.swapped(), test.args[0]),
    };
    let &Inst { op: Opcode::Add, ty: Type::I32, ref args, .. } = &function[next] else {
        return None;
    };
    let (counter, step) = (args[0], args[1]);
    let is_counted = counter != next
        && passed(function, &function[latch].edges[edge as usize], counter) == next
        && [step, limit].iter().all(|&value| is_invariant(function, graph, this, value))
        && matches!(cond, Cond::Lt | Cond::Le | Cond::Gt | Cond::Ge);
    let (counts_up, is_strict) =
        (matches!(cond, Cond::Lt | Cond::Le), matches!(cond, Cond::Lt | Cond::Gt));
    is_counted.then_some(Counted { counter, step, counts_up, limit, is_strict })
}

/// How often the body runs if nothing leaves it early, where that is a constant.
pub(crate) fn known_rounds(function: &Function, counted: &Counted, entry: &Edge) -> Option<i64> {
    let sign = if counted.counts_up { 1 } else { -1 };
    let first = function.bits_of(passed(function, entry, counted.counter))?;
    let (limit, step) = (function.bits_of(counted.limit)?, function.bits_of(counted.step)?);
    let reach = (limit - first) * sign - i64::from(counted.is_strict);
    let rounds = (step * sign > 0).then(|| reach.max(0) / (step * sign) + 1)?;
    i32::try_from(first + rounds * step).is_ok().then_some(rounds)
}

/// Whether a loop only stands by for a faster version of itself, or does the rounds that one leaves.
pub(crate) fn is_understudy(
    function: &Function,
    graph: &Graph,
    this: Loop,
    counted: &Counted,
) -> bool {
    let preheader = preheader(graph, this);
    let first = &function[passed(function, &function[preheader].edges[0], counted.counter)];
    function[graph.loops.all[this].header].is_rare
        || first.op == Opcode::Param && first.block == preheader && preheader != Function::ENTRY
}

/// All that a loop may write.
#[derive(Default)]
pub(crate) struct LoopWrites {
    pub places: Vec<Access>,
    pub elsewhere: Zones,
}

impl LoopWrites {
    pub(crate) fn collect(&mut self, function: &Function, this: Loop, cx: &Context) {
        self.places.clear();
        self.elsewhere = Zones::NONE;
        for &block in cx.graph.loops.blocks(this) {
            for inst in function[block].insts.iter().map(|&inst| &function[inst]) {
                match cx.effects.write_of(function, cx.decls, inst) {
                    Some(Write::To(access)) if self.places.len() < MOST_WRITES => {
                        self.places.push(access)
                    }
                    Some(write) => self.elsewhere |= write.zones(),
                    None if inst.op == Opcode::Try
                        && cx.graph.loops.contains(this, function[block].edges[1].target) =>
                    {
                        self.elsewhere = Zones::ALL;
                    }
                    None => {}
                }
            }
        }
    }

    pub(crate) fn may_change(&self, read: &Access, function: &Function) -> bool {
        self.elsewhere.meets(read.zones)
            || self.places.iter().any(|written| written.may_overlap(read, function))
    }
}
