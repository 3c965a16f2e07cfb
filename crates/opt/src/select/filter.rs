//! Takes the branch out of a loop that filters or partitions an array, as in
//! `if a[j] < pivot { b[i] = a[j]; i += 1 }`. Nothing can predict such a branch. Its side now always
//! runs, in lowered code, and reads and writes a spare word when the condition is false.

use lectern_ir::{Block, Cond, Flags, Function, Inst, Opcode, Shape, Type, Value};

use crate::edit::{Emitter, ending, insert_at_end, size, temporary};
use crate::graph::Graph;
use crate::number::is_pinned;
use crate::pipeline::{Context, FunctionPass};
use crate::rules::build;

const MOST_INSTS: usize = 18;

#[derive(Default)]
pub(crate) struct PredicateFilters;

impl FunctionPass for PredicateFilters {
    fn run(&mut self, function: &mut Function, cx: &mut Context) {
        if !cx.graph.require_natural_loops(function) {
            return;
        }
        let graph = &*cx.graph;
        let is_filter = |&block: &Block| is_filter(function, graph, block);
        let filters: Vec<Block> = graph.cfg.order.iter().copied().filter(is_filter).collect();
        for &block in &filters {
            let text = || "this filter runs without a branch".into();
            cx.notes.add(function, ending(function, block).pos, text);
            predicate(function, block);
        }
        if !filters.is_empty() {
            cx.graph.invalidate();
            cx.request_follow_up();
        }
    }
}

/// Whether a branch orders an element that was just read, and its first side stores and counts.
fn is_filter(function: &Function, graph: &Graph, block: Block) -> bool {
    let ([taken, skipped], Opcode::Branch) =
        (&function[block].edges[..], ending(function, block).op)
    else {
        return false;
    };
    let (side, test) = (&function[taken.target], &function[ending(function, block).args[0]]);
    let [join] = &side.edges[..] else { return false };
    let is_element =
        |&arg: &Value| function[arg].op == Opcode::Read && function[arg].block == block;
    let counts = |(&after, &before): (&Value, &Value)| {
        function[after].op.unchecked() == Opcode::Add
            && function[after].args[0] == before
            && function.bits_of(function[after].args[1]) == Some(1)
    };
    let may_always_run = |inst: &Inst| match inst.op {
        Opcode::Read | Opcode::Write => !matches!(inst.handle(), Shape::ANY | Shape::ADDR),
        Opcode::Check | Opcode::CheckedAdd | Opcode::Bind | Opcode::Jump => true,
        op => op.has(Flags::PURE) && !is_pinned(function, inst),
    };
    let insts = || side.insts.iter().map(|&inst| &function[inst]);
    let mut choices = join.args.iter().zip(&skipped.args).filter(|(a, b)| a != b);
    graph.loops.of(block).is_some_and(|this| graph.loops.all[this].is_innermost)
        && matches!(test.op, Opcode::Cmp | Opcode::FCmp)
        && !matches!(test.cond(), Cond::Eq | Cond::Ne)
        && test.args.iter().any(is_element)
        && join.target == skipped.target
        && graph.cfg.preds(taken.target).len() == 1
        && side.params.is_empty()
        && !side.is_rare
        && choices.next().is_some_and(counts)
        && choices.next().is_none()
        && insts().any(|inst| inst.op == Opcode::Write)
        && insts().all(may_always_run)
        && size(function, &[taken.target]) <= MOST_INSTS
}

fn predicate(function: &mut Function, block: Block) {
    let (branch, side) = (function.terminator(block), function[block].edges[0].target);
    let (condition, mut edge) = (function[branch].args[0], function[side].edges[0].clone());
    let (spare, mut insts) = (temporary(function, Shape::I64), vec![]);
    let (spare, mut body) =
        (function.local_place(spare), std::mem::take(&mut function[side].insts));
    body.pop();
    body.retain(|&inst| function[inst].mark().is_none());
    // A checked sum of the side adds nothing when the condition is false. One from before it does.
    let chooses_itself = |function: &Function, arg: Value| {
        function[arg].op == Opcode::CheckedAdd && body.contains(&arg)
    };
    let out = &mut Emitter::at(function, branch, &mut insts);
    for &inst in &body {
        let Inst { op, ty, args, .. } = out.function[inst].clone();
        match op {
            Opcode::Read | Opcode::Write => {
                out.function[inst].args[0] =
                    out.op(Opcode::Select, Type::Addr, &[condition, args[0], spare]);
            }
            Opcode::Check => {
                out.function[inst].args[0] =
                    build!(out, Type::Bool, (Or (Xor condition 1) [args[0]]));
            }
            Opcode::CheckedAdd => {
                let zero = out.function.number(ty, 0);
                out.function[inst].args[1] =
                    out.op(Opcode::Select, ty, &[condition, args[1], zero]);
            }
            Opcode::Bind => out.function[inst].args.clear(),
            _ => {}
        }
        out.function[inst].block = block;
        out.insts.push(inst);
    }
    for (arg, skipped) in edge.args.iter_mut().zip(out.function[block].edges[1].args.clone()) {
        if *arg != skipped && !chooses_itself(out.function, *arg) {
            *arg = out.op(Opcode::Select, out.ty(*arg), &[condition, *arg, skipped]);
        }
    }
    insert_at_end(function, block, &mut insts);
    function.redirect(block, edge);
}
