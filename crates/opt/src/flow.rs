//! Tidies the control-flow graph: needless parameters, empty blocks, needless branches and
//! handlers, and blocks that can be one.

use cranelift_entity::EntitySet;
use lectern_ir::{Block, Edge, Flags, Function, Opcode, Value};

use crate::edit::{Incoming, drop_dead_params, ending, passed};
use crate::graph::Graph;
use crate::pipeline::{Context, FunctionPass};

/// Replacing a parameter can show that one already visited is needless too.
const PARAM_ROUNDS: usize = 4;

#[derive(Default)]
pub(crate) struct CleanFlow {
    /// Empty blocks whose predecessors may go straight to their successor.
    skippable: EntitySet<Block>,
    protected: EntitySet<Block>,
}

impl FunctionPass for CleanFlow {
    fn run(&mut self, function: &mut Function, cx: &mut Context) {
        cx.graph.require_cfg(function);
        if cx.graph.cfg.order.len() == 1 {
            return;
        }
        replace_trivial_params(function, cx.graph);
        if self.shorten_edges(function, cx) {
            cx.graph.invalidate();
            cx.graph.require_cfg(function);
        }
        if self.merge_blocks(function, cx.graph) {
            cx.graph.invalidate();
        }
    }
}

/// A parameter that gets one value only, apart from itself, is that value.
fn replace_trivial_params(function: &mut Function, graph: &Graph) {
    let mut rounds = 0;
    let mut changed = true;
    while rounds < PARAM_ROUNDS && std::mem::take(&mut changed) {
        for &block in graph.cfg.order[1..].iter().rev() {
            for index in 0..function[block].params.len() {
                let param = function[block].params[index];
                if function[param].op != Opcode::Param {
                    continue;
                }
                let argument = |&(pred, edge): &(Block, u32)| {
                    function.resolve(function[pred].edges[edge as usize].args[index])
                };
                let mut others =
                    graph.cfg.preds(block).iter().map(argument).filter(|&arg| arg != param);
                let meet = |seen: Incoming, arg| {
                    Some(seen.meet(arg)).filter(|&met| met != Incoming::Several)
                };
                if let Some(Incoming::Only(value)) = others.try_fold(Incoming::Nothing, meet) {
                    function.replace(param, value);
                    changed = true;
                }
            }
        }
        rounds += usize::from(changed);
    }
    if rounds > 0 {
        drop_dead_params(function, &graph.cfg.order);
        function.sweep();
    }
}

impl CleanFlow {
    /// Goes backward, so that one step over an empty block leads to the end of a chain of them.
    fn shorten_edges(&mut self, function: &mut Function, cx: &mut Context) -> bool {
        self.skippable.clear();
        self.protected.clear();
        let mut changed = false;
        for &block in cx.graph.cfg.order.iter().rev() {
            if ending(function, block).op == Opcode::Try {
                let guarded = function[block].edges[0].target;
                let may_raise = |&inst: &Value| function[inst].op.has(Flags::RAISES);
                if function[guarded].insts.iter().any(may_raise) {
                    self.protected.insert(guarded);
                    continue;
                }
                cx.notes
                    .add(function, ending(function, block).pos, || "nothing here can raise".into());
                function.redirect(block, guarded.into());
                changed = true;
            }
            let is_private = keeps_params_to_itself(function, block, cx.graph);
            for index in 0..function[block].edges.len() {
                let edge = &function[block].edges[index];
                if self.skippable.contains(edge.target) {
                    function[block].edges[index] = skip(function, edge);
                    changed = true;
                }
            }
            if let [first, rest @ ..] = &function[block].edges[..]
                && ending(function, block).op != Opcode::Jump
                && rest.iter().all(|edge| edge == first)
            {
                function.redirect(block, first.clone());
                changed = true;
            }
            let is_empty =
                function[block].insts.len() == 1 && ending(function, block).op == Opcode::Jump;
            if is_empty && is_private && function[block].edges[0].target != block {
                self.skippable.insert(block);
            }
        }
        changed
    }

    fn merge_blocks(&mut self, function: &mut Function, graph: &Graph) -> bool {
        let mut changed = false;
        for &block in graph.cfg.order.iter().filter(|&&block| !self.protected.contains(block)) {
            // A block that was merged into its predecessor is left with no edge.
            while let [Edge { target, .. }] = function[block].edges[..]
                && graph.cfg.preds(target).len() == 1
            {
                let absorbed = std::mem::take(&mut function[target]);
                let edges = std::mem::replace(&mut function[block].edges, absorbed.edges);
                for (&param, &arg) in absorbed.params.iter().zip(&edges[0].args) {
                    function.replace(param, arg);
                }
                absorbed.insts.iter().for_each(|&inst| function[inst].block = block);
                function[block].insts.pop();
                function[block].insts.extend(absorbed.insts);
                changed = true;
            }
        }
        changed
    }
}

/// Whether no other block can use its parameters: it has none, or it dominates nothing because its
/// one successor has another way in.
fn keeps_params_to_itself(function: &Function, block: Block, graph: &Graph) -> bool {
    let is_shared = |target| graph.forward_preds(target).iter().any(|&(pred, _)| pred != block);
    function[block].params.is_empty()
        || matches!(function[block].edges[..], [Edge { target, .. }] if is_shared(target))
}

/// The edge that leads where `edge` and then the jump of its empty target do.
fn skip(function: &Function, edge: &Edge) -> Edge {
    let Edge { target, ref args } = function[edge.target].edges[0];
    Edge { target, args: args.iter().map(|&arg| passed(function, edge, arg)).collect() }
}
