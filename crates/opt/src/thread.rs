//! Jump threading. Where an edge passes a constant that decides the branch at its target, as after
//! `a && b` or an inlined predicate, the edge gets its own copy of the target with that branch
//! decided. An edge that passes a comparison gets a copy too, which can jump on the flags.

use lectern_ir::{Block, Edge, Function, Opcode, Value, eval};

use crate::copy::Copier;
use crate::edit::{ending, passed, size};
use crate::pipeline::{Context, FunctionPass};

/// The largest block that is copied, with its branch.
const MOST_INSTS: usize = 4;

#[derive(Default)]
pub(crate) struct ThreadJumps {
    joins: Vec<Block>,
    /// Edges, each with the edge of its target that it leads on to, if that is known.
    threads: Vec<(Block, usize, Option<usize>)>,
    copier: Copier,
}

impl FunctionPass for ThreadJumps {
    fn run(&mut self, function: &mut Function, cx: &mut Context) {
        cx.graph.require_cfg(function);
        self.joins.clear();
        self.threads.clear();
        for &block in &cx.graph.cfg.order {
            let preds = cx.graph.cfg.preds(block);
            // To copy a loop's header would peel the loop or give it a second way in.
            if preds.len() < 2 || cx.graph.has_retreating_edge(block) {
                continue;
            }
            let before = self.threads.len();
            self.threads.extend(preds.iter().filter_map(|&(pred, edge)| {
                let truth = outcome(function, &function[pred].edges[edge as usize]);
                let taken = truth.map(|truth| usize::from(!truth));
                (taken.is_some() || passes_comparison(function, pred)).then_some((
                    pred,
                    edge as usize,
                    taken,
                ))
            }));
            if self.threads.len() > before && size(function, &[block]) <= MOST_INSTS {
                self.joins.push(block);
            } else {
                self.threads.truncate(before);
            }
        }
        if self.joins.is_empty() {
            return;
        }
        cx.graph.require_dominators(function);
        self.copier.close(function, cx.graph, self.joins.iter().map(std::slice::from_ref));
        // Backward, so that a copy inherits the edges that are already threaded.
        for &(pred, edge, taken) in self.threads.iter().rev() {
            let join = function[pred].edges[edge].target;
            if self.copier.is_closed(join) {
                let copy = self.copier.duplicate(function, &[join], false);
                if let Some(taken) = taken {
                    function.redirect(copy, function[copy].edges[taken].clone());
                }
                function[pred].edges[edge].target = copy;
                cx.notes.add(function, ending(function, join).pos, || match taken {
                    Some(_) => "one way into this branch decides it, and now skips it".into(),
                    None => "one way into this branch now branches on its own comparison".into(),
                });
            }
        }
        cx.graph.invalidate();
        cx.request_follow_up();
    }
}

/// Whether a block makes a comparison, and jumps to one that only branches on it.
fn passes_comparison(function: &Function, block: Block) -> bool {
    let [edge] = &function[block].edges[..] else { return false };
    let branch = ending(function, edge.target);
    branch.op == Opcode::Branch && size(function, &[edge.target]) == 1 && {
        let condition = passed(function, edge, branch.args[0]);
        condition != branch.args[0] && matches!(function[condition].op, Opcode::Cmp | Opcode::FCmp)
    }
}

/// The condition of the branch that an edge leads to, if the edge's arguments decide it.
fn outcome(function: &Function, edge: &Edge) -> Option<bool> {
    let block = edge.target;
    let passed = |value: Value| function.bits_of(passed(function, edge, value));
    let branch = Some(ending(function, block)).filter(|ending| ending.op == Opcode::Branch)?;
    let condition = &function[branch.args[0]];
    match condition.args[..] {
        [left, right] if condition.op == Opcode::Cmp && condition.block == block => {
            let (right, ty) = (function.bits_of(right)?, function[right].ty);
            Some(eval::compare(condition.cond(), ty, passed(left)?, right))
        }
        _ => passed(branch.args[0]).map(|bits| bits != 0),
    }
}
