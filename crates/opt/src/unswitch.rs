//! A loop that keeps asking whether one reference is null, as for the length of a string, gets a
//! version that knows that it is not. What it loads through the reference can then be hoisted.

use lectern_ir::Cond::Ne;
use lectern_ir::analysis::Loop;
use lectern_ir::{Block, Function, Inst, Opcode, Type};

use crate::copy::Copier;
use crate::edit::{Emitter, ending, insert_at_end, size};
use crate::graph::Graph;
use crate::nest::{self, is_invariant};
use crate::pipeline::{Context, FunctionPass};
use crate::rules::build;

/// The largest loop that is copied.
const MOST_INSTS: usize = 160;

#[derive(Default)]
pub(crate) struct Unswitch {
    copier: Copier,
}

impl FunctionPass for Unswitch {
    fn run(&mut self, function: &mut Function, cx: &mut Context) {
        if cx.options.for_jit || !nest::require_preheaders(function, cx.graph) {
            return;
        }
        let graph = &*cx.graph;
        let plan = |function: &Function, this| null_tests(function, graph, this);
        let plans = self.copier.close_loops(function, graph, plan);
        for (this, tests) in &plans {
            let fallback = self.copier.fallback(function, graph.loops.blocks(*this));
            let (block, mut insts) = (nest::preheader(graph, *this), vec![]);
            let mut conditions = vec![];
            for branch in tests.iter().map(|&test| function.terminator(test)).collect::<Vec<_>>() {
                let (test, pos) =
                    (function[function[branch].args[0]].clone(), function[branch].pos);
                let (out, tested) =
                    (&mut Emitter { function, block, pos, insts: &mut insts }, test.args[0]);
                conditions.push(build!(out, Type::Bool, (Cmp<Ne> tested [test.args[1]])));
                function[branch].args[0] = function.number(Type::Bool, (test.cond() == Ne).into());
                cx.notes
                    .add(function, pos, || "this test is now made once, before its loop".into());
            }
            insert_at_end(function, block, &mut insts);
            nest::guard(function, graph, *this, &conditions, fallback);
        }
        if !plans.is_empty() {
            cx.graph.invalidate();
            cx.request_follow_up();
        }
    }
}

/// The blocks that choose, within the loop, by whether an invariant is null.
fn null_tests(function: &Function, graph: &Graph, this: Loop) -> Option<(Loop, Vec<Block>)> {
    let blocks = graph.loops.blocks(this);
    let is_null_test = |&block: &Block| {
        let Inst { op: Opcode::Branch, args, .. } = ending(function, block) else { return false };
        let Inst { op: Opcode::Cmp, args, .. } = &function[args[0]] else { return false };
        matches!(function[args[0]].ty, Type::Ref(_))
            && function.bits_of(args[1]) == Some(0)
            && is_invariant(function, graph, this, args[0])
            && !graph.leaves(function, this, block)
    };
    let tests: Vec<Block> = blocks.iter().copied().filter(is_null_test).collect();
    (!tests.is_empty() && size(function, blocks) <= MOST_INSTS).then_some((this, tests))
}
