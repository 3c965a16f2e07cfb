//! Writes out every round of a short loop with constant bounds, as over the eight neighbours of a
//! cell. The counter is then a constant in each, which decides indexes and branches.

use lectern_ir::analysis::Loop;
use lectern_ir::{Function, Opcode};

use crate::copy::Copier;
use crate::edit::{ending, size};
use crate::graph::Graph;
use crate::nest;
use crate::pipeline::{Context, FunctionPass};

/// A longer loop over memory is better vectorized.
const MOST_ROUNDS: i64 = 10;
const MOST_ROUNDS_IN_REGISTERS: i64 = 32;
/// The most that all the rounds may come to, and the same within another loop.
const MOST_INSTS: usize = 48;
const MOST_INSTS_IN_NEST: usize = 200;

#[derive(Default)]
pub(crate) struct PeelLoops {
    copier: Copier,
}

impl FunctionPass for PeelLoops {
    fn run(&mut self, function: &mut Function, cx: &mut Context) {
        if cx.options.for_jit || !nest::require_preheaders(function, cx.graph) {
            return;
        }
        let graph = &*cx.graph;
        let plan = |function: &Function, this: Loop| {
            graph.loops.all[this]
                .is_innermost
                .then(|| Some((this, rounds(function, graph, this)?)))?
        };
        let plans = self.copier.close_loops(function, graph, plan);
        for &(this, rounds) in &plans {
            let blocks = graph.loops.blocks(this);
            let (latch, back) = graph.retreating_preds(blocks[0])[0];
            let mut way_in = nest::preheader(graph, this);
            for _ in 1..rounds {
                function[way_in].edges[0].target = self.copier.duplicate(function, blocks, false);
                way_in = self.copier.twin_block(latch);
                function.redirect(way_in, function[way_in].edges[back as usize].clone());
            }
            function.redirect(latch, function[latch].edges[1 - back as usize].clone());
            let text = || format!("the {rounds} rounds of this loop are written out");
            cx.notes.add(function, ending(function, latch).pos, text);
        }
        if !plans.is_empty() {
            cx.graph.invalidate();
            cx.request_follow_up();
        }
    }
}

fn rounds(function: &Function, graph: &Graph, this: Loop) -> Option<i64> {
    let (blocks, counted) = (graph.loops.blocks(this), nest::counted(function, graph, this)?);
    let entry = &function[nest::preheader(graph, this)].edges[0];
    let rounds = nest::known_rounds(function, &counted, entry)?;
    let room = if graph.loops.all[this].depth > 1 { MOST_INSTS_IN_NEST } else { MOST_INSTS };
    let insts = || blocks.iter().flat_map(|&block| &function[block].insts);
    let has = |op| insts().any(|&inst| function[inst].op == op);
    let most = if has(Opcode::Element) { MOST_ROUNDS } else { MOST_ROUNDS_IN_REGISTERS };
    // Beside a call, the counting is too small a part to matter.
    (rounds <= most && !has(Opcode::Call) && size(function, blocks) * rounds as usize <= room)
        .then_some(rounds)
}
