//! Steps a loop's counter at the very end of the round. If the body needs `i + 1` and then `i`, as
//! for `a[i + 1] - a[i]`, the two are alive at once, and the edge that comes round would need a
//! move and a jump of its own.

use lectern_ir::analysis::Loop;
use lectern_ir::{Function, Opcode, Value};

use crate::edit::{Emitter, ending, insert_at_end, passed};
use crate::graph::Graph;
use crate::nest;
use crate::pipeline::{Context, FunctionPass};

#[derive(Default)]
pub(crate) struct DelaySteps {
    insts: Vec<Value>,
}

impl FunctionPass for DelaySteps {
    fn run(&mut self, function: &mut Function, cx: &mut Context) {
        if !cx.graph.require_natural_loops(function) {
            return;
        }
        cx.graph.require_dominators(function);
        for this in nest::low_loops(cx.graph) {
            let Some(counted) = nest::counted(function, cx.graph, this) else { continue };
            let (latch, edge) = cx.graph.retreating_preds(cx.graph.loops.all[this].header)[0];
            let next = passed(function, &function[latch].edges[edge as usize], counted.counter);
            if !is_used_after(function, cx.graph, this, counted.counter, next) {
                continue;
            }
            let (branch, step) = (function.terminator(latch), function[next].clone());
            let mut test = function[ending(function, latch).args[0]].clone();
            let mut out = Emitter::at(function, branch, &mut self.insts);
            let late = out.emit(step);
            let delay = |arg: &mut Value| *arg = if *arg == next { late } else { *arg };
            test.args.iter_mut().for_each(delay);
            function[branch].args[0] = out.emit(test);
            function[latch].edges[edge as usize].args.iter_mut().for_each(delay);
            insert_at_end(function, latch, &mut self.insts);
            cx.notes.add(function, function[branch].pos, || "the counter now steps last".into());
            cx.request_follow_up();
        }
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
