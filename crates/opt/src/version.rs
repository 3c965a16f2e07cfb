//! Takes the index checks out of a counted loop by testing them all before it.
//!
//! ```text
//! if every index of the first and the last round is in range { loop without the checks }
//! else                                                      { the loop as it was }
//! ```
//!
//! A program that does fail still does so in the same round, with the same output before it.

use lectern_ir::Cond::{Ge, ULe, ULt};
use lectern_ir::analysis::Loop;
use lectern_ir::{Block, Cond, Edge, Function, Inst, Opcode, Type, Value};

use crate::copy::Copier;
use crate::edit::{Emitter, branch, ending, insert_at_end, jump, passed, size};
use crate::graph::Graph;
use crate::nest::{self, Counted, is_invariant};
use crate::pipeline::{Context, FunctionPass};
use crate::rules::build;

/// The largest loop that is copied, and how much of it may be other than its removable checks.
const MOST_INSTS: usize = 120;
const INSTS_PER_CHECK: usize = 24;
/// The deepest expression that is followed from an index to the counter.
const DEEPEST_INDEX: u32 = 3;

struct Plan {
    this: Loop,
    counted: Option<Counted>,
    checks: Vec<Value>,
}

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
        let innermost = graph.loops.all.iter().filter(|(_, data)| data.is_innermost);
        let chosen: Vec<Loop> =
            innermost.filter_map(|(this, _)| Some(plan(function, graph, this)?.this)).collect();
        if chosen.is_empty() {
            return;
        }
        self.copier.close(function, graph, chosen.iter().map(|&this| graph.loops.blocks(this)));
        for this in chosen {
            let blocks = graph.loops.blocks(this);
            // Closing renames what one loop takes from another, so the plan is made anew.
            let Some(plan) =
                plan(function, graph, this).filter(|_| self.copier.is_closed(blocks[0]))
            else {
                continue;
            };
            let fallback = self.copier.duplicate(function, blocks, true);
            blocks.iter().for_each(|&block| function[self.copier.twin_block(block)].is_rare = true);
            guard(function, graph, &plan, fallback);
            for &check in &plan.checks {
                cx.notes.add(function, function[check].pos, || {
                    "this check is now made once, before its loop".into()
                });
                function.remove(check);
            }
        }
        cx.graph.invalidate();
        cx.request_follow_up();
    }
}

fn plan(function: &Function, graph: &Graph, this: Loop) -> Option<Plan> {
    let blocks = graph.loops.blocks(this);
    let size = size(function, blocks);
    if size > MOST_INSTS || blocks.iter().any(|&block| ending(function, block).op == Opcode::Try) {
        return None;
    }
    let counted = nest::counted(function, graph, this);
    // A check that some rounds skip may well be out of range in those.
    let sure = blocks.iter().filter(|&&block| nest::is_in_every_round(graph, this, block));
    let is_removable = |&&check: &&Value| {
        let invariant = |value| is_invariant(function, graph, this, value);
        let condition = function[check].args[0];
        invariant(condition)
            || counted.as_ref().zip(index_test(function, condition)).is_some_and(
                |(counted, (index, length))| {
                    invariant(length)
                        && direction(function, index, counted.counter, &invariant, DEEPEST_INDEX)
                            .is_some()
                },
            )
    };
    let checks = sure
        .flat_map(|&block| &function[block].insts)
        .filter(|&&inst| function[inst].op == Opcode::Check);
    let checks: Vec<Value> = checks.filter(is_removable).copied().collect();
    let varies = |&check: &Value| !is_invariant(function, graph, this, function[check].args[0]);
    let counted = counted.filter(|_| checks.iter().any(varies));
    (size <= checks.len() * INSTS_PER_CHECK).then_some(Plan { this, counted, checks })
}

/// The index and length of `index <u length`.
fn index_test(function: &Function, condition: Value) -> Option<(Value, Value)> {
    let test = Some(&function[condition]).filter(|test| test.op == Opcode::Cmp)?;
    (test.cond() == ULt).then(|| (test.args[0], test.args[1]))
}

/// For an index that is the counter or its negation plus invariants, whether it moves as the counter
/// does.
fn direction(
    function: &Function,
    index: Value,
    counter: Value,
    invariant: &impl Fn(Value) -> bool,
    depth: u32,
) -> Option<bool> {
    let follow = |part| direction(function, part, counter, invariant, depth.checked_sub(1)?);
    match (function[index].op, &function[index].args[..]) {
        _ if index == counter => Some(true),
        (Opcode::Add | Opcode::Sub, &[a, b]) if invariant(b) => follow(a),
        (op @ (Opcode::Add | Opcode::Sub), &[a, b]) if invariant(a) => {
            Some(follow(b)? == (op == Opcode::Add))
        }
        _ => None,
    }
}

/// Puts a chain of tests between the preheader and the loop, any of which may choose the fallback.
fn guard(function: &mut Function, graph: &Graph, plan: &Plan, fallback: Block) {
    let mut block = nest::preheader(graph, plan.this);
    let entry = function[block].edges[0].clone();
    let (pos, mut insts) = (ending(function, block).pos, vec![]);
    let out = &mut Emitter { function, block, pos, insts: &mut insts };
    let mut conditions = vec![];
    let ends = plan
        .counted
        .as_ref()
        .map(|counted| counter_ends(out, counted, &plan.checks, &entry, &mut conditions));
    let invariant = |function: &Function, value| is_invariant(function, graph, plan.this, value);
    for &check in &plan.checks {
        let condition = out.function[check].args[0];
        if invariant(out.function, condition) {
            conditions.push(condition);
            continue;
        }
        let planned = plan.counted.as_ref().zip(ends).zip(index_test(out.function, condition));
        let ((counted, mut ends), (index, length)) =
            planned.expect("the check was chosen for its index");
        if direction(
            out.function,
            index,
            counted.counter,
            &|value| invariant(out.function, value),
            DEEPEST_INDEX,
        ) == Some(false)
        {
            ends.reverse();
        }
        // The index moves by as much as the counter, so it has not wrapped if its ends are in order.
        let [least, most] =
            ends.map(|end| substitute(out, index, counted.counter, end, &invariant));
        conditions.push(match index == counted.counter {
            true => build!(out, Type::Bool, (Cmp<Ge> least 0)),
            false => build!(out, Type::Bool, (Cmp<ULe> least most)),
        });
        conditions.push(build!(out, Type::Bool, (Cmp<ULt> most length)));
    }
    insert_at_end(function, block, &mut insts);
    let slow = function.add_block();
    jump(function, slow, pos, Edge { target: fallback, ..entry.clone() });
    function[block].insts.pop();
    for condition in conditions {
        let next = function.add_block();
        branch(function, block, pos, condition, [next.into(), slow.into()]);
        block = next;
    }
    jump(function, block, pos, entry);
}

/// The least and the greatest value that the counter can take, with the conditions for that.
fn counter_ends(
    out: &mut Emitter,
    counted: &Counted,
    checks: &[Value],
    entry: &Edge,
    conditions: &mut Vec<Value>,
) -> [Value; 2] {
    let &Counted { counter, step, counts_up, limit, is_strict } = counted;
    let first = passed(out.function, entry, counter);
    let (within, toward, extreme) =
        if counts_up { (Cond::Le, Cond::Gt, i32::MAX) } else { (Ge, Cond::Lt, i32::MIN) };
    let (enters, last) = match (is_strict, counts_up) {
        (false, _) => (within, limit),
        (true, true) => (Cond::Lt, build!(out, Type::I32, (Add limit {-1}))),
        (true, false) => (Cond::Gt, build!(out, Type::I32, (Add limit 1))),
    };
    conditions.push(build!(out, Type::I32, (Cmp<enters> first limit)));
    // The counter moves toward the limit, and cannot wrap past it.
    let is_index = |&check: &Value| {
        index_test(out.function, out.function[check].args[0]).is_some_and(|test| test.0 == counter)
    };
    let has_room = is_strict || checks.iter().any(is_index);
    if !has_room || out.function.bits_of(step) != Some(if counts_up { 1 } else { -1 }) {
        conditions.push(build!(out, Type::I32, (Cmp<toward> step 0)));
        conditions.push(build!(out, Type::I32, (Cmp<within> last (Sub {extreme} step))));
    }
    if counts_up { [first, last] } else { [last, first] }
}

/// An index as it is when the counter has the value `end`.
fn substitute(
    out: &mut Emitter,
    index: Value,
    counter: Value,
    end: Value,
    invariant: &impl Fn(&Function, Value) -> bool,
) -> Value {
    if index == counter {
        return end;
    }
    if invariant(out.function, index) {
        return index;
    }
    let Inst { op, ty, ref args, .. } = out.function[index];
    let args = [args[0], args[1]].map(|arg| substitute(out, arg, counter, end, invariant));
    out.op(op, ty, &args)
}
