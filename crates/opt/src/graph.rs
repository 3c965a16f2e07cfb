//! The analyses of one function's control flow, kept from pass to pass until an edge changes.

use lectern_ir::Function;
use lectern_ir::analysis::{Cfg, Dominators, Loops};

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

    /// Whether a pass changed the graph and did not say so.
    pub(crate) fn is_stale(&self, function: &Function) -> bool {
        self.known != Known::Nothing && {
            let fresh = Cfg::new(function);
            fresh.order != self.cfg.order
                || fresh.order.iter().any(|&block| fresh.preds(block) != self.cfg.preds(block))
        }
    }
}
