//! Steps a loop's counters at the very end of the round. If the body needs `i + 1` and then `i`, as
//! for `a[i + 1] - a[i]` or `a[i++]`, the two are alive at once, and the edge that comes round
//! would need a move and a jump of its own.

use lectern_ir::analysis::Loop;
use lectern_ir::{Block, Function, Opcode, Value};

use crate::edit::{Emitter, ending, insert_at_end};
use crate::graph::Graph;
use crate::nest::{self, is_invariant};
use crate::pipeline::{Context, FunctionPass};

/// Each of a loop's variables costs a search of its body.
const MOST_VARIABLES: usize = 12;

#[derive(Default)]
pub(crate) struct DelaySteps {
    insts: Vec<Value>,
}

impl FunctionPass for DelaySteps {
    fn run(&mut self, function: &mut Function, cx: &mut Context) {
        if !cx.graph.require_natural_loops(function) {
            return;
        }
        for this in nest::low_loops(cx.graph) {
            let header = cx.graph.loops.all[this].header;
            let &[(latch, edge)] = cx.graph.retreating_preds(header) else { continue };
            if ending(function, latch).op != Opcode::Branch {
                continue;
            }
            for index in 0..function[header].params.len().min(MOST_VARIABLES) {
                let counter = function[header].params[index];
                let next = function[latch].edges[edge as usize].args[index];
                if matches!((function[next].op, &function[next].args[..]), (Opcode::Add, &[from, step])
                    if from == counter && is_invariant(function, cx.graph, this, step))
                    && is_used_after(function, cx.graph, this, counter, next)
                {
                    self.delay(function, latch, next);
                    let text = || "a counter now steps last".into();
                    cx.notes.add(function, ending(function, latch).pos, text);
                    cx.request_follow_up();
                }
            }
        }
    }
}

impl DelaySteps {
    /// Gives the latch's test and edges a step of their own.
    fn delay(&mut self, function: &mut Function, latch: Block, next: Value) {
        let (branch, step) = (function.terminator(latch), function[next].clone());
        let mut test = function[function[branch].args[0]].clone();
        let mut out = Emitter::at(function, branch, &mut self.insts);
        let late = out.emit(step);
        let delay = |arg: &mut Value| *arg = if *arg == next { late } else { *arg };
        if test.op == Opcode::Cmp {
            test.args.iter_mut().for_each(delay);
            function[branch].args[0] = out.emit(test);
        }
        function[latch].edges.iter_mut().flat_map(|edge| &mut edge.args).for_each(delay);
        insert_at_end(function, latch, &mut self.insts);
    }
}

fn is_used_after(
    function: &Function,
    graph: &Graph,
    this: Loop,
    counter: Value,
    next: Value,
) -> bool {
    let later = graph
        .loops
        .blocks(this)
        .iter()
        .filter(|&&block| graph.dominators.dominates(function[next].block, block));
    let insts = later.flat_map(|&block| &function[block].insts).skip_while(|&&inst| inst != next);
    insts
        .skip(1)
        .any(|&inst| function[inst].op != Opcode::Bind && function[inst].args.contains(&counter))
}
