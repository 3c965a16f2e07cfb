//! The analyses of one function's control flow, kept from pass to pass until an edge changes.

use lectern_ir::analysis::{Cfg, Dominators, Loop, Loops};
use lectern_ir::{Block, Function, Opcode, Value};

use crate::edit::ending;

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Known {
    #[default]
    Nothing,
    Cfg,
    Dominators,
    Loops,
}

/// A pass first requires what it needs, and then reads the fields. Each analysis brings those
/// above it.
#[derive(Default)]
pub(crate) struct Graph {
    pub cfg: Cfg,
    pub dominators: Dominators,
    pub loops: Loops,
    known: Known,
}

impl Graph {
    /// To be called when a pass adds, drops or redirects an edge. The fields keep the old graph
    /// until they are next required.
    pub(crate) fn invalidate(&mut self) {
        self.known = Known::Nothing;
    }

    pub(crate) fn require_cfg(&mut self, function: &Function) {
        if self.known < Known::Cfg {
            self.cfg.compute(function);
            self.known = Known::Cfg;
        }
    }

    pub(crate) fn require_dominators(&mut self, function: &Function) {
        if self.known < Known::Dominators {
            self.require_cfg(function);
            self.dominators.compute(&self.cfg);
            self.known = Known::Dominators;
        }
    }

    pub(crate) fn require_loops(&mut self, function: &Function) {
        if self.known < Known::Loops {
            self.require_dominators(function);
            self.loops.compute(&self.cfg, &self.dominators);
            self.known = Known::Loops;
        }
    }

    /// Whether there are loops, and every cycle is one. The loop passes leave alone a function with
    /// a cycle that has several ways in.
    pub(crate) fn require_natural_loops(&mut self, function: &Function) -> bool {
        self.require_cfg(function);
        if !self.cfg.order.iter().any(|&block| self.has_retreating_edge(block)) {
            return false;
        }
        self.require_loops(function);
        self.cfg.order.iter().all(|&block| !self.is_tangled(block))
    }

    /// The edges into a block from earlier in the order.
    #[inline]
    pub(crate) fn forward_preds(&self, block: Block) -> &[(Block, u32)] {
        let preds = self.cfg.preds(block);
        &preds[..preds.len() - self.retreating_preds(block).len()]
    }

    #[inline]
    pub(crate) fn retreating_preds(&self, block: Block) -> &[(Block, u32)] {
        let preds = self.cfg.preds(block);
        if !self.has_retreating_edge(block) {
            return &[];
        }
        &preds[preds.partition_point(|&(pred, _)| self.cfg.rank(pred) < self.cfg.rank(block))..]
    }

    #[inline]
    pub(crate) fn has_retreating_edge(&self, block: Block) -> bool {
        let last = self.cfg.preds(block).last();
        last.is_some_and(|&(pred, _)| self.cfg.rank(pred) >= self.cfg.rank(block))
    }

    /// Whether a cycle through a block can be entered elsewhere. Needs the dominators.
    pub(crate) fn is_tangled(&self, block: Block) -> bool {
        !self
            .retreating_preds(block)
            .iter()
            .all(|&(pred, _)| self.dominators.dominates(block, pred))
    }

    /// The condition that the one way into a block has settled, and its value. Coming round a loop
    /// does not count, as it cannot change the condition. Needs the dominators.
    #[inline]
    pub(crate) fn entry_condition(
        &self,
        function: &Function,
        block: Block,
    ) -> Option<(Value, bool)> {
        let &[(pred, _)] = self.forward_preds(block) else { return None };
        let branch = ending(function, pred);
        (branch.op == Opcode::Branch && !self.is_tangled(block))
            .then(|| (branch.args[0], function[pred].edges[0].target == block))
    }

    /// Whether a block may be a link in a chain of tests: it has one way in, and only compares.
    pub(crate) fn is_link(&self, function: &Function, block: Block) -> bool {
        let only_tests = |&inst: &Value| matches!(function[inst].op, Opcode::Cmp | Opcode::Branch);
        self.cfg.preds(block).len() == 1
            && function[block].params.is_empty()
            && function[block].insts.iter().all(only_tests)
    }

    /// Whether an edge of a block leads out of a loop.
    pub(crate) fn leaves(&self, function: &Function, this: Loop, block: Block) -> bool {
        function[block].edges.iter().any(|edge| !self.loops.contains(this, edge.target))
    }

    /// Whether a pass changed the graph and did not say so.
    pub(crate) fn is_stale(&self, function: &Function) -> bool {
        self.known != Known::Nothing && {
            let fresh = Cfg::new(function);
            fresh.order != self.cfg.order
                || fresh.order.iter().any(|&block| fresh.preds(block) != self.cfg.preds(block))
        }
    }
}
