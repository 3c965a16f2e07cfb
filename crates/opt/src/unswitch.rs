//! A loop that keeps asking whether one reference is null, as for the length of a string, gets a
//! version that knows that it is not. What it loads through the reference can then be hoisted.

use lectern_ir::Cond::Ne;
use lectern_ir::analysis::Loop;
use lectern_ir::{Function, Opcode, Type, Value};

use crate::copy::Copier;
use crate::edit::{Emitter, compared_with_null, ending, insert_at_end, size};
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
            for (user, reference) in tests.iter().copied() {
                let (pos, null) = (function[user].pos, function.number(function[reference].ty, 0));
                let out = &mut Emitter { function, block, pos, insts: &mut insts };
                conditions.push(build!(out, Type::Bool, (Cmp<Ne> reference null)));
                let holds = function[function[user].args[0]].cond() == Ne;
                function[user].args[0] = function.number(Type::Bool, holds.into());
                let text = || "this test is now made once, before its loop".into();
                cx.notes.add(function, pos, text);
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

/// The branches and checks that ask whether an invariant is null, each with that invariant. None if
/// no such branch stays in the loop, or if an inner loop asks about a reference of its own.
fn null_tests(
    function: &Function,
    graph: &Graph,
    this: Loop,
) -> Option<(Loop, Vec<(Value, Value)>)> {
    let blocks = Some(graph.loops.blocks(this)).filter(|blocks| blocks.len() <= MOST_INSTS)?;
    let mut tests = vec![];
    for &block in blocks.iter().filter(|&&block| ending(function, block).op == Opcode::Branch) {
        let (branch, inner) = (function.terminator(block), graph.loops.of(block)?);
        match null_tested(function, branch).filter(|_| !graph.leaves(function, inner, block)) {
            Some(it) if is_invariant(function, graph, this, it) => tests.push((branch, it)),
            Some(it) if is_invariant(function, graph, inner, it) => return None,
            _ => {}
        }
    }
    if tests.is_empty() || size(function, blocks) > MOST_INSTS {
        return None;
    }
    let insts = blocks.iter().flat_map(|&block| &function[block].insts).copied();
    tests.extend(insts.filter(|&inst| function[inst].op == Opcode::Check).filter_map(|check| {
        let reference = null_tested(function, check)?;
        is_invariant(function, graph, this, reference).then_some((check, reference))
    }));
    Some((this, tests))
}

fn null_tested(function: &Function, user: Value) -> Option<Value> {
    compared_with_null(function, function[user].args[0])
}
