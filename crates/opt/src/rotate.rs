//! Turns `while c { body }` into `if c { do body while c }`, by giving the way in its own copy of
//! the test. A round then takes one branch instead of two, and whatever is hoisted out of the body
//! runs only if the body does.

use lectern_ir::analysis::Loop;
use lectern_ir::{Block, Function, Opcode};

use crate::copy::Copier;
use crate::edit::{antechamber, ending, size};
use crate::graph::Graph;
use crate::pipeline::{Context, FunctionPass};

/// The largest test that is copied.
const MOST_INSTS: usize = 20;

#[derive(Default)]
pub(crate) struct Rotate {
    headers: Vec<Block>,
    copier: Copier,
}

impl FunctionPass for Rotate {
    fn run(&mut self, function: &mut Function, cx: &mut Context) {
        if !cx.graph.require_natural_loops(function) {
            return;
        }
        let graph = &*cx.graph;
        let chosen =
            graph.loops.all.iter().filter(|&(this, _)| tests_at_top(function, graph, this));
        self.headers.clear();
        self.headers.extend(chosen.map(|(_, data)| data.header));
        if self.headers.is_empty() {
            return;
        }
        self.copier.close(function, graph, self.headers.iter().map(std::slice::from_ref));
        // Later loops come first, so the copy of a header inherits an edge that leads into another.
        for &header in &self.headers {
            if !self.copier.is_closed(header) {
                continue;
            }
            keep_inner_header_apart(function, graph, header);
            let guard = self.copier.duplicate(function, &[header], false);
            for &(pred, edge) in graph.forward_preds(header) {
                function[pred].edges[edge as usize].target = guard;
            }
            let text = || "moved the loop's test to its end, and put a copy before it".into();
            cx.notes.add(function, ending(function, header).pos, text);
        }
        cx.graph.invalidate();
        cx.request_follow_up();
    }
}

fn tests_at_top(function: &Function, graph: &Graph, this: Loop) -> bool {
    let header = graph.loops.all[this].header;
    let exits = |block: Block| graph.leaves(function, this, block);
    ending(function, header).op == Opcode::Branch
        && exits(header)
        && !graph.retreating_preds(header).iter().all(|&(latch, _)| exits(latch))
        && size(function, &[header]) <= MOST_INSTS
}

/// The first block of the body becomes the header, so it must not be an inner loop's too.
fn keep_inner_header_apart(function: &mut Function, graph: &Graph, header: Block) {
    let this = graph.loops.of(header).expect("a header is in its loop");
    for index in 0..function[header].edges.len() {
        let target = function[header].edges[index].target;
        if graph.loops.contains(this, target) && graph.loops.of(target) != Some(this) {
            function[header].edges[index].target = antechamber(function, target);
        }
    }
}
