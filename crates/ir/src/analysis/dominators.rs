//! The dominator tree, by Cooper, Harvey and Kennedy's "A Simple, Fast Dominance Algorithm".

use cranelift_entity::{EntityRef, SecondaryMap};

use super::Cfg;
use crate::{Block, Function};

const UNKNOWN: u32 = u32::MAX;

#[derive(Clone, Copy, Default)]
struct Node {
    parent: Block,
    depth: u32,
    /// Its subtree is `preorder[first..first + size]`.
    first: u32,
    size: u32,
}

#[derive(Default)]
pub struct Dominators {
    /// The tree in preorder, with siblings in the order of the [`Cfg`].
    pub preorder: Vec<Block>,
    nodes: SecondaryMap<Block, Node>,
    /// By rank: the immediate dominator's rank, and the next free place in `preorder`.
    parents: Vec<u32>,
    next_free: Vec<u32>,
}

impl Dominators {
    pub fn new(cfg: &Cfg) -> Dominators {
        let mut dominators = Dominators::default();
        dominators.compute(cfg);
        dominators
    }

    pub fn compute(&mut self, cfg: &Cfg) {
        self.parents.clear();
        self.parents.resize(cfg.order.len(), UNKNOWN);
        self.parents[0] = 0;
        self.improve_parents(cfg);
        self.build_tree(cfg);
        // One round is enough unless some cycle has several ways in.
        let is_settled = |&block: &Block| {
            let preds = cfg.preds(block).iter().rev().map(|&(pred, _)| pred);
            let mut retreating = preds.take_while(|&pred| cfg.rank(pred) >= cfg.rank(block));
            retreating.all(|pred| self.dominates(block, pred))
        };
        if !cfg.order.iter().all(is_settled) {
            while self.improve_parents(cfg) {}
            self.build_tree(cfg);
        }
    }

    fn build_tree(&mut self, cfg: &Cfg) {
        self.nodes.clear();
        self.nodes.resize(cfg.order.iter().max().map_or(0, |last| last.index() + 1));
        for (&block, &parent) in cfg.order.iter().zip(&self.parents).rev() {
            let parent = cfg.order[parent as usize];
            self.nodes[block].parent = parent;
            self.nodes[block].size += 1;
            if block != Function::ENTRY {
                self.nodes[parent].size += self.nodes[block].size;
            }
        }
        self.preorder.clear();
        self.preorder.resize(cfg.order.len(), Function::ENTRY);
        self.next_free.resize(cfg.order.len(), 0);
        self.next_free[0] = 1;
        for (rank, &block) in cfg.order.iter().enumerate().skip(1) {
            let Node { parent, size, .. } = self.nodes[block];
            let first = self.next_free[cfg.rank(parent)];
            self.next_free[cfg.rank(parent)] += size;
            self.next_free[rank] = first + 1;
            self.nodes[block] = Node { parent, depth: self.nodes[parent].depth + 1, first, size };
            self.preorder[first as usize] = block;
        }
    }

    /// Whether any changed.
    fn improve_parents(&mut self, cfg: &Cfg) -> bool {
        let (parents, mut changed) = (&mut self.parents, false);
        for (rank, &block) in cfg.order.iter().enumerate().skip(1) {
            // Latest first: the arms of a long `else if` chain then meet in one step each.
            let preds = cfg.preds(block).iter().rev().map(|&(pred, _)| cfg.rank(pred) as u32);
            let known = preds.filter(|&pred| parents[pred as usize] != UNKNOWN);
            let common = known.reduce(|mut a, mut b| {
                while a != b {
                    (a, b) = (parents[a.max(b) as usize], a.min(b));
                }
                a
            });
            let common = common.expect("some predecessor comes earlier");
            changed |= std::mem::replace(&mut parents[rank], common) != common;
        }
        changed
    }

    /// The immediate dominator; none for the entry.
    pub fn parent(&self, block: Block) -> Option<Block> {
        (block != Function::ENTRY).then(|| self.nodes[block].parent)
    }

    /// The entry's depth is 0.
    pub fn depth(&self, block: Block) -> u32 {
        self.nodes[block].depth
    }

    /// Whether every path to `block` passes through `dominator`. A block dominates itself.
    #[inline]
    pub fn dominates(&self, dominator: Block, block: Block) -> bool {
        let Node { first, size, .. } = self.nodes[dominator];
        self.nodes[block].first.wrapping_sub(first) < size
    }
}
