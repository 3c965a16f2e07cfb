//! Moves up what both sides of a branch do before either does anything of its own, such as finding
//! and checking the place to store to. What is left of them may then be cheap enough to convert.

use lectern_ir::{Block, Edge, Flags, Function, Inst, Opcode, Value};

use crate::edit::{Emitter, ending, insert_at_end};
use crate::graph::Graph;
use crate::number::is_pinned;

/// Longer sides are not searched for what they have in common.
const LONGEST_SIDE: usize = 16;

pub(super) fn share(function: &mut Function, block: Block, graph: &Graph) {
    let [Edge { target: yes, .. }, Edge { target: no, .. }] = function[block].edges[..] else {
        return;
    };
    let goes_on = |side: Block| match function[side].edges[..] {
        [Edge { target, .. }] if graph.cfg.preds(side).len() == 1 => {
            (function[side].insts.len() <= LONGEST_SIDE).then_some(target)
        }
        _ => None,
    };
    if ending(function, block).op != Opcode::Branch
        || goes_on(yes).is_none_or(|join| Some(join) != goes_on(no))
    {
        return;
    }
    let (mut shared, mut at) = (vec![], 0);
    while let Some(&inst) = function[yes].insts.get(at) {
        match twin(function, inst, no) {
            Some(twin) => {
                function[yes].insts.remove(at);
                function[no].insts.retain(|&other| other != twin);
                merge(function, block, [inst, twin], &mut shared);
                function[no].insts.clone().into_iter().for_each(|inst| function.resolve_args(inst));
            }
            None if function[inst].op.has_effect() => break,
            None => at += 1,
        }
    }
    function.resolve_edges(no);
    insert_at_end(function, block, &mut shared);
}

/// The same computation or check in the other side, ahead of any effect there.
fn twin(function: &Function, inst: Value, other_side: Block) -> Option<Value> {
    let inst = &function[inst];
    let is_ready = |inst: &Inst| inst.args.iter().all(|&arg| function[arg].block != inst.block);
    let may_move =
        inst.op.has(Flags::PURE.or(Flags::GUARDED).or(Flags::CHECKS)) || inst.op == Opcode::Load;
    if !may_move || is_pinned(function, inst) || !is_ready(inst) {
        return None;
    }
    let compared = inst.op.failure_index().map_or(inst.args.len(), |failure| failure + 1);
    let is_twin = |other: &Inst| {
        (other.op, other.ty, other.imm) == (inst.op, inst.ty, inst.imm)
            && other.args.get(..compared) == inst.args.get(..compared)
            && inst.args.iter().zip(&other.args).all(|(&a, &b)| a == b || function[a].ty.is_int())
            && is_ready(other)
    };
    let stop = |&&other: &&Value| is_twin(&function[other]) || function[other].op.has_effect();
    function[other_side].insts.iter().find(stop).copied().filter(|&other| is_twin(&function[other]))
}

/// Two checks may tell their failure functions different things, such as their lines.
fn merge(function: &mut Function, block: Block, [inst, twin]: [Value; 2], shared: &mut Vec<Value>) {
    let (condition, pos) = (ending(function, block).args[0], function[inst].pos);
    let mut out = Emitter { function, block, pos, insts: shared };
    for index in 0..out.function[inst].args.len() {
        let (ours, theirs) = (out.function[inst].args[index], out.function[twin].args[index]);
        if ours != theirs {
            out.function[inst].args[index] =
                out.op(Opcode::Select, out.ty(ours), &[condition, ours, theirs]);
        }
    }
    function.replace(twin, inst);
    // A backtrace must not name the side that was not taken.
    if function[twin].pos.line != pos.line {
        function[inst].pos = ending(function, block).pos;
    }
    function[inst].block = block;
    shared.push(inst);
}
